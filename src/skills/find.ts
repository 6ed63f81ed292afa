import { existsSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, relative } from "node:path";
import { distance } from "fastest-levenshtein";
import { messageOf, UsageError } from "../core/errors.ts";
import { ownerCheck } from "./hosts.ts";
import { loadSkill, nameFromPath, readSkill } from "./load.ts";
import { expandPath, isSkillFileName, pathsIn, withSlashes } from "./paths.ts";
import { type Root, type SkillSearch, searchRoots } from "./roots.ts";
import type { Skill } from "./skill.ts";
import { walkRoot } from "./walk.ts";

export type { SkillSearch };

export interface UnreadableSkill {
  path: string;
  name: string;
  reason: string;
}

export interface SkillListing {
  skills: Skill[];
  unreadable: UnreadableSkill[];
  /** Every folder that was looked for, whether or not it exists. */
  roots: string[];
}

/** One file, with every name that leads to it. */
interface Entry {
  found: Skill | UnreadableSkill;
  names: string[];
}

const MAX_SUGGESTIONS = 3;

export async function listSkills(search: SkillSearch): Promise<SkillListing> {
  const roots = searchRoots(search);
  const found = entriesUnder(roots).map((entry) => entry.found);
  return {
    skills: found.filter((item) => "text" in item),
    unreadable: found.filter((item) => "reason" in item),
    roots: roots.map(({ path }) => path),
  };
}

/** Takes a folder's or the frontmatter's name, `category/name`, `plugin:name`, or a path to the folder or the file. */
export async function findSkill(nameOrPath: string, search: SkillSearch): Promise<Skill> {
  if (isAbsolute(nameOrPath) || /^(?:~|\.{1,2})(?:$|[\\/])/.test(nameOrPath)) return loadSkill(nameOrPath);
  const isHere = holdsSkill(expandPath(nameOrPath));
  if (isHere && /[\\/]|\.md$/i.test(nameOrPath)) return loadSkill(nameOrPath);

  const roots = searchRoots(search);
  const entries = entriesUnder(roots);
  const matches = matching(entries, nameOrPath.trim().replaceAll("\\", "/").replace(/\/$/, ""));
  if (isHere && !search.skillsDirs?.length) {
    const local = await loadSkill(nameOrPath);
    if (!matches.some(({ path }) => path === local.path)) matches.push(local);
  }

  const [match, ...others] = matches;
  if (!match) {
    if (isHere || (/[\\/]/.test(nameOrPath) && existsSync(expandPath(nameOrPath)))) return loadSkill(nameOrPath);
    throw notFound(nameOrPath, entries, roots);
  }
  if (others.length > 0) {
    throw new UsageError(
      `"${nameOrPath}" matches ${matches.length} skills:${bulleted(matches.map(({ path }) => path))}`,
      {
        hint: "Give the path of the one you mean.",
      },
    );
  }
  // Loading it again raises the error with its hint.
  return "text" in match ? match : loadSkill(match.path);
}

function holdsSkill(path: string): boolean {
  if (!existsSync(path)) return false;
  return statSync(path).isFile() ? /\.md$/i.test(path) : pathsIn(path).some((file) => isSkillFileName(basename(file)));
}

function entriesUnder(roots: Root[]): Entry[] {
  const ownerOf = ownerCheck();
  const byPath = new Map<string, Entry>();
  const read = (path: string, root: Root): Entry["found"] => {
    try {
      return readSkill(path, root.host, ownerOf);
    } catch (error) {
      return { path, name: nameFromPath(path), reason: messageOf(error) };
    }
  };
  for (const root of roots) {
    for (const { path, problem } of walkRoot(root)) {
      const found = problem ? { path, name: basename(path), reason: problem } : read(path, root);
      const entry = byPath.get(found.path) ?? { found, names: [] };
      entry.names.push(...namesOf(found.name, problem ? path : dirname(path), root));
      byPath.set(found.path, entry);
    }
  }
  return [...byPath.values()];
}

function namesOf(name: string, folder: string, root: Root): string[] {
  const category = withSlashes(relative(root.path, dirname(folder)));
  const plugin = /\/plugins\/cache\/[^/]+\/([^/]+)\//.exec(withSlashes(root.path))?.[1];
  const prefixes = ["", `${category}/`, `${basename(dirname(folder))}/`, ...(plugin ? [`${plugin}:`] : [])];
  return prefixes.flatMap((prefix) => [prefix + name, prefix + basename(folder)]);
}

/** An exact name wins over one that differs in case or in Unicode form. */
function matching(entries: Entry[], wanted: string): Entry["found"][] {
  const exact = entries.filter(({ names }) => names.includes(wanted));
  const matches = exact.length > 0 ? exact : entries.filter(({ names }) => names.map(folded).includes(folded(wanted)));
  return matches.map(({ found }) => found);
}

function notFound(wanted: string, entries: Entry[], roots: Root[]): UsageError {
  const places = roots.map(({ path }) => (existsSync(path) ? path : `${path} (no such folder)`));
  const near = nearNames(folded(wanted), entries);
  const suggestion = near.length > 0 ? `Did you mean ${near.map((name) => `"${name}"`).join(" or ")}? ` : "";
  return new UsageError(`No skill is named "${wanted}". Looked in:${bulleted(places)}`, {
    hint: `${suggestion}You can give a skill's path instead, or pass the folder that holds it to --skills-dir.`,
  });
}

function nearNames(wanted: string, entries: Entry[]): string[] {
  const tolerance = Math.max(wanted.length > 3 ? 2 : 1, wanted.length / 3);
  return [...new Set(entries.flatMap(({ names }) => names.slice(0, 2)))]
    .map((name) => ({ name, gap: distance(wanted, folded(name)) }))
    .filter(({ name, gap }) => gap <= tolerance || folded(name).includes(wanted))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ name }) => name);
}

function folded(name: string): string {
  return name.normalize("NFKC").toLowerCase();
}

function bulleted(lines: string[]): string {
  return lines.map((line) => `\n  ${line}`).join("");
}
