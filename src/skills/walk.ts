import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { isSkillFileName } from "./paths.ts";
import type { Root } from "./roots.ts";

/** A SKILL.md as it was reached, symlinks unresolved; or, with `problem`, a folder that could not be searched. */
export interface Sighting {
  path: string;
  problem?: string;
}

const MAX_DEPTH = 8;
const MAX_FOLDERS = 50_000;
export const TOOL_FOLDERS: ReadonlySet<string> = new Set(["node_modules", "site-packages", "__pycache__", "venv"]);
const SUPPORT_FOLDERS = new Set(["references", "templates", "assets", "scripts", "evals"]);
/** Hermes, unlike the other hosts, enters dot folders, apart from these. */
const HOUSEKEEPING = /^\.(?:git|github|hub|archive|locks|venv|[nt]ox|trash|curator\w*|\w+_cache|.*backups?)$/;

/** Synchronous, because thousands of tiny reads are several times quicker without the thread pool. */
export function walkRoot(root: Root): Sighting[] {
  if (!existsSync(root.path)) return [];
  const entersDotFolders = root.host === "hermes" || root.host === "other";
  const sightings: Sighting[] = [];
  const entered = new Set<string>();
  const queue = [{ path: root.path, real: realpathSync(root.path), depth: 0 }];

  for (const { path, real, depth } of queue) {
    if (entered.size >= MAX_FOLDERS) {
      return [...sightings, { path: root.path, problem: `the search stopped after ${MAX_FOLDERS} folders` }];
    }
    const entries = entriesOf(path, sightings);
    const file = skillFileAmong(entries.map(({ name }) => name));
    if (file) sightings.push({ path: join(path, file) });
    // A folder reached again is still sighted, since a link's name is a name for the skill.
    if (entered.has(real) || depth === MAX_DEPTH) continue;
    entered.add(real);

    for (const entry of entries) {
      const { name } = entry;
      if (entry.isFile() || name === file || TOOL_FOLDERS.has(name) || (file && SUPPORT_FOLDERS.has(name))) continue;
      if (name.startsWith(".") && (!entersDotFolders || HOUSEKEEPING.test(name))) continue;
      const child = join(path, name);
      if (entry.isDirectory()) queue.push({ path: child, real: join(real, name), depth: depth + 1 });
      else if (!existsSync(child)) sightings.push({ path: child, problem: "it is a link that leads nowhere" });
      else if (statSync(child).isDirectory()) queue.push({ path: child, real: realpathSync(child), depth: depth + 1 });
    }
  }
  return sightings;
}

export function skillFileAmong(names: string[]): string | undefined {
  return names.includes("SKILL.md") ? "SKILL.md" : names.find(isSkillFileName);
}

function entriesOf(path: string, sightings: Sighting[]): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch (error) {
    sightings.push({ path, problem: messageOf(error) });
    return [];
  }
}
