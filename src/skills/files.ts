import { isUtf8 } from "node:buffer";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, posix, relative } from "node:path";
import { redact } from "../core/secrets.ts";
import { MAX_FILE_BYTES } from "./load.ts";
import { ancestors, expandPath, isInside, isSkillFileName, pathsIn, withSlashes } from "./paths.ts";
import { absentReferences, FOLDER_VARIABLE, type Mention } from "./references.ts";
import type { Skill, SkillFiles } from "./skill.ts";
import { skillFileAmong, TOOL_FOLDERS } from "./walk.ts";

const MAX_LISTED_FILES = 500;
const MAX_VISITED_PATHS = 5000;

/** The text files beside a skill that an agent could read, as relative paths. */
export async function listSkillFiles(skill: Skill): Promise<string[]> {
  const folder = folderOf(skill);
  if (!folder) return [];
  const files: string[] = [];
  const queue = [""];
  for (const [visited, path] of queue.entries()) {
    if (files.length === MAX_LISTED_FILES || visited === MAX_VISITED_PATHS) break;
    if (path && (await servedText(skill, folder, path)) !== undefined) files.push(path);
    else if (await isOwnFolder(join(folder, path))) {
      const names = await readdir(join(folder, path)).catch(() => []);
      const children = names.map((name) => posix.join(path, name));
      for (const child of children) if (!isWithheld(skill, child)) queue.push(child);
    }
  }
  return files.sort();
}

/** The exact text of the files that a patch can change: not those behind a link, or of a skill nested in this one. */
export async function ownFiles(skill: Skill, wanted: (path: string) => boolean = () => true): Promise<SkillFiles> {
  const folder = dirname(skill.path);
  const holdsSkill = (parent: string): boolean =>
    !isInside(parent, folder) && skillFileAmong(pathsIn(parent).map((path) => basename(path))) !== undefined;
  const files: SkillFiles = {};
  for (const path of (await listSkillFiles(skill)).filter(wanted)) {
    const file = join(folder, path);
    if ((await realpath(file)) !== file || ancestors(dirname(file)).some(holdsSkill)) continue;
    const text = await servedText(skill, folder, path);
    if (text !== undefined) files[path] = text;
  }
  return files;
}

/** One of the skill's own files, redacted, by any of the ways in which a model spells its path. */
export async function readSkillFile(
  skill: Skill,
  requested: string,
  changed: SkillFiles = {},
): Promise<string | undefined> {
  const folder = folderOf(skill);
  if (!folder) return undefined;
  const versions = new Map(Object.entries(changed).map(([path, text]) => [join(folder, path), text]));
  for (const path of spellings(skill, folder, requested)) {
    // A link to a changed file gives the changed text too.
    const real = await realpath(join(folder, path)).catch(() => join(folder, path));
    const text = versions.get(real) ?? (await servedText(skill, folder, path));
    if (text !== undefined) return redact(text);
  }
  return undefined;
}

/** Files that the skill tells the agent to read or run from its folder, and that are not there. */
export async function missingReferences(skill: Skill, mentioned?: Mention[]): Promise<string[]> {
  const folder = folderOf(skill);
  return folder ? absentReferences(skill.text.slice(skill.bodyStart), folder, mentioned) : [];
}

/** An agent would be given these garbled, and a scored answer is not given them at all. */
export async function unreadableReferences(skill: Skill): Promise<string[]> {
  const folder = folderOf(skill);
  if (!folder) return [];
  const notices: string[] = [];
  for (const file of pathsIn(join(folder, "references")).filter((path) => /\.(?:md|txt)$/i.test(path))) {
    const path = withSlashes(relative(folder, file));
    if (isWithheld(skill, path) || (await servedText(skill, folder, path)) !== undefined) continue;
    notices.push(`No model can read ${path}: it has to be UTF-8 text of up to 1 MB, inside the skill's folder.`);
  }
  return notices;
}

/** Only a SKILL.md owns its folder. What lies beside any other file is none of the model's business. */
export function folderOf(skill: Skill): string | undefined {
  return skill.kind === "skill" && isSkillFileName(basename(skill.path)) ? dirname(skill.path) : undefined;
}

function spellings(skill: Skill, folder: string, requested: string): string[] {
  const path = requested
    .trim()
    .replace(/^[`"'@]+|[`"']+$|#[\w-]*$/g, "")
    .replaceAll("\\", "/")
    .replace(new RegExp(`^${FOLDER_VARIABLE.source}`), "");
  const segments = path.split("/");
  // A model guesses where the skill is installed, so whatever follows the skill's name is tried too.
  const pastName = segments.flatMap((segment, index) =>
    segment === skill.name || segment === basename(folder) ? [segments.slice(index + 1).join("/")] : [],
  );
  return [withSlashes(relative(folder, expandPath(path, folder))), ...pastName];
}

/** The evals hold the answers, and the SKILL.md on disk is the baseline, whichever version is being scored. */
export function isWithheld(skill: Skill, path: string): boolean {
  const segments = path.toLowerCase().split("/");
  return (
    segments[0] === "evals" ||
    isSkillFileName(path) ||
    (skill.withheld ?? []).some((other) => isInside(other, join(dirname(skill.path), path))) ||
    segments.some((segment) => segment.startsWith(".") || TOOL_FOLDERS.has(segment))
  );
}

async function isOwnFolder(path: string): Promise<boolean> {
  const real = await realpath(path).catch(() => undefined);
  return real === path && (await stat(path)).isDirectory();
}

async function servedText(skill: Skill, folder: string, path: string): Promise<string | undefined> {
  try {
    const real = await realpath(join(folder, path));
    if (!isInside(folder, real) || isWithheld(skill, path) || isWithheld(skill, withSlashes(relative(folder, real))))
      return undefined;
    const stats = await stat(real);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    const bytes = await readFile(real);
    return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString("utf8") : undefined;
  } catch {
    return undefined;
  }
}
