import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { messageOf, UsageError } from "../core/errors.ts";
import { readFrontmatter } from "./frontmatter.ts";
import { hostAt, type OwnerCheck, ownerCheck } from "./hosts.ts";
import { expandPath, isSkillFileName } from "./paths.ts";
import type { Skill, SkillHost } from "./skill.ts";
import { skillFileAmong } from "./walk.ts";

/** Four times what the most generous host with a limit will load. */
export const MAX_FILE_BYTES = 1_000_000;

/** Loads the skill at a path to its folder or its file. */
export async function loadSkill(path: string): Promise<Skill> {
  const given = expandPath(path);
  const file = reading(given, () => statSync(given)).isDirectory() ? skillFileIn(given) : given;
  return readSkill(file, hostAt(file), ownerCheck());
}

export async function loadPromptFile(path: string): Promise<Skill> {
  const given = expandPath(path);
  const file = readPrompt(given);
  return { ...file, kind: "file", name: basename(given), host: hostAt(given) };
}

/** `path` is the file as it was reached: where that is through a link, the link's folder names the skill. */
export function readSkill(path: string, host: SkillHost, ownerOf: OwnerCheck): Skill {
  const file = readPrompt(path);
  const name = oneLine(file.frontmatter.name) || nameFromPath(path);
  const ownedByHost = ownerOf(file.path, name);
  const description = file.description || firstProseLine(file.text.slice(file.bodyStart));
  return { ...file, kind: "skill", name, description, host, ...(ownedByHost && { ownedByHost }) };
}

export function nameFromPath(path: string): string {
  return isSkillFileName(basename(path)) ? basename(dirname(path)) : parse(path).name;
}

function skillFileIn(folder: string): string {
  const name = skillFileAmong(reading(folder, () => readdirSync(folder)));
  if (name) return join(folder, name);
  throw new UsageError(`${folder} has no SKILL.md`, {
    hint: "Give a skill's own folder. For a folder of skills, use --skills-dir with the skill's name.",
  });
}

function readPrompt(given: string): Omit<Skill, "kind" | "name" | "host"> {
  const path = reading(given, () => realpathSync.native(given));
  const text = readExactText(path);
  if (text.includes("\r") && !text.includes("\n")) {
    throw new UsageError(`${path} ends its lines with CR alone`, { hint: "Save it again with LF or CRLF line ends." });
  }
  const { bodyStart, data } = readFrontmatter(text);
  return { path, text, bodyStart, frontmatter: data, description: oneLine(data.description) };
}

/** Only UTF-8, with its BOM kept: the text has to give the same bytes back, and hosts read nothing else. */
function readExactText(path: string): string {
  const stats = reading(path, () => statSync(path));
  if (!stats.isFile()) throw new UsageError(`${path} is not a file`, { hint: "Give the path of a text file." });
  if (stats.size > MAX_FILE_BYTES) {
    throw new UsageError(`${path} is larger than the limit of ${MAX_FILE_BYTES / 1e6} MB`, {
      hint: "Move reference material into files beside it.",
    });
  }
  const bytes = reading(path, () => readFileSync(path));
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString("utf8");
  throw new UsageError(`${path} is not UTF-8 text: it is in an encoding such as UTF-16, GBK, Big5 or Windows-1252`, {
    hint: "Save it again as UTF-8, which is what agents read.",
  });
}

function reading<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new UsageError(`Cannot read ${path}: ${missing ? "there is no such file" : messageOf(error)}`, {
      hint: "Check the path.",
      cause: error,
    });
  }
}

function oneLine(value: unknown): string {
  return typeof value === "string" ? value.replace(/[\s\p{Cc}]+/gu, " ").trim() : "";
}

function firstProseLine(body: string): string {
  return oneLine(/^[^#\s].{0,1023}/m.exec(body)?.[0]);
}
