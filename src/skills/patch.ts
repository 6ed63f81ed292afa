import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { createPatch, OMIT_HEADERS } from "diff";
import { findCredentials } from "../core/secrets.ts";
import { ownFiles } from "./files.ts";
import { ancestors, gitRoot, isInside, isSkillFileName, withSlashes } from "./paths.ts";
import type { Skill, SkillFiles } from "./skill.ts";

export interface Patch {
  patch: string;
  /** The folder in which `git apply` takes it. */
  applyIn: string;
}

/** One file of a skill's folder. A side is absent where the file is. */
export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

/** The files, besides the main one, that differ from those on disk. */
export function fileChanges({ editable }: Skill, files: SkillFiles): (FileChange & { after: string })[] {
  return Object.entries(files)
    .sort()
    .map(([path, after]) => ({ path, before: editable?.[path], after }))
    .filter(({ before, after }) => before !== after);
}

/** A patch that `git apply` turns into exactly the evolved bytes of every file. */
export function makePatch(skill: Skill, evolvedText: string, files: SkillFiles = {}): Patch {
  const folder = dirname(skill.path);
  const main = { path: basename(skill.path), before: skill.text, after: evolvedText };
  return patchOf(folder, folder, [main, ...fileChanges(skill, files)]);
}

/** A patch that creates a skill's folder. `files` includes its SKILL.md. */
export function creationPatch(folder: string, files: SkillFiles): Patch {
  // Git writes through no link, so the path starts from a real folder.
  const nearest = ancestors(folder).find((parent) => existsSync(parent)) ?? folder;
  const real = realpathSync.native(nearest);
  const changes = Object.entries(files).map(([path, after]) => ({ path, after }));
  return patchOf(join(real, relative(nearest, folder)), real, changes);
}

/** Links, binary, hidden and secret files stay where they are. */
async function removable(skill: Skill): Promise<SkillFiles> {
  const others = Object.entries(await ownFiles(skill)).filter(([, text]) => findCredentials(text).length === 0);
  return Object.fromEntries([[basename(skill.path), skill.text], ...others]);
}

/** A patch that deletes a skill, and that `git apply -R` undoes. */
export async function removalPatch(skill: Skill): Promise<Patch> {
  const folder = dirname(skill.path);
  const changes = Object.entries(await removable(skill)).map(([path, before]) => ({ path, before }));
  return patchOf(folder, dirname(folder), changes);
}

/** A patch that gives `kept` a new text and the files that only `removed` has, and deletes that one. */
export async function mergerPatch(kept: Skill, text: string, removed: Skill): Promise<Patch> {
  const [to, from] = [dirname(kept.path), dirname(removed.path)];
  const common = ancestors(to).find((folder) => isInside(folder, from)) ?? to;
  const under = (folder: string, path: string): string => relative(common, join(folder, path));
  const changes = Object.entries(await removable(removed)).flatMap(([path, before]) => [
    { path: under(from, path), before },
    ...(isSkillFileName(path) || existsSync(join(to, path)) ? [] : [{ path: under(to, path), after: before }]),
  ]);
  return patchOf(common, common, [{ path: relative(common, kept.path), before: kept.text, after: text }, ...changes]);
}

/** The changed lines of one file, with three lines around them. */
export function hunksOf({ before = "", after = "" }: FileChange): string {
  return createPatch("", before, after, "", "", { context: 3, headerOptions: OMIT_HEADERS });
}

/** A new file is executable if it names its interpreter. */
export const modeOfNew = (text: string): number => (text.startsWith("#!") ? 0o755 : 0o644);

/** Inside a repository git reads paths from its root and silently skips any other, so they are given from there. */
function patchOf(folder: string, outsideGit: string, changes: FileChange[]): Patch {
  const applyIn = gitRoot(folder) ?? outsideGit;
  const parts = changes
    .filter(({ before, after }) => before !== after)
    .map((change) => filePatch(join(folder, change.path), applyIn, change));
  return { patch: parts.join(""), applyIn };
}

function filePatch(file: string, applyIn: string, change: FileChange): string {
  const { before, after } = change;
  const path = withSlashes(relative(applyIn, file));
  const [from, to] = [gitName(`a/${path}`), gitName(`b/${path}`)];
  const gitMode = (mode: number): string => (mode & 0o100 ? "100755" : "100644");
  const header = [
    `diff --git ${from} ${to}\n`,
    before === undefined ? `new file mode ${gitMode(modeOfNew(after ?? ""))}\n` : "",
    after === undefined ? `deleted file mode ${gitMode(statSync(file).mode)}\n` : "",
  ].join("");
  if (!before && !after) return header;
  const [old, next] = [before === undefined ? "/dev/null" : from, after === undefined ? "/dev/null" : to];
  return `${header}--- ${old}\n+++ ${next}\n${hunksOf(change)}`;
}

/** Git reads a name with spaces, quotes or control characters as a C string. */
function gitName(path: string): string {
  if (!/[ "\\\p{Cc}]/u.test(path)) return path;
  const octal = (character: string): string =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `"${path.replace(/["\\\p{Cc}]/gu, octal)}"`;
}
