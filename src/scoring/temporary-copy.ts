import { constants, existsSync } from "node:fs";
import { chmod, copyFile, mkdir, mkdtemp, readdir, realpath, rm, stat, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { UsageError } from "../core/errors.ts";
import { modeOfNew } from "../skills/patch.ts";
import { isInside } from "../skills/paths.ts";
import type { SkillFiles } from "../skills/skill.ts";

const MAX_FILES = 100_000;
const MAX_BYTES = 2 ** 31;
const NEVER_COPIED = new Set([".git", "__pycache__"]);
const PREFIX = "evolve-skill-";

/** The part of a path that differs from one temporary folder to the next. */
export const TEMPORARY_NAME: RegExp = new RegExp(String.raw`(?<=[\\/]${PREFIX})\w{6}\b`, "g");

/** Gives `work` a new private folder, and removes it afterwards. */
export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), PREFIX)));
  try {
    return await work(folder);
  } finally {
    // Something left behind that cannot be removed must not cost the result.
    await rm(folder, { recursive: true, force: true, maxRetries: 2 }).catch(() => {});
  }
}

/** Writes a new file in place of whatever was there, even a read-only file or a link. */
export async function placeFile(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await rm(path, { force: true });
  await writeFile(path, text);
}

/** Puts a candidate's files in a copy of its folder, each with the mode that it has once the patch is applied. */
export async function placeFiles(folder: string, files: SkillFiles): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    const file = join(folder, path);
    const present = await stat(file).catch(() => undefined);
    await placeFile(file, text);
    await chmod(file, present?.mode ?? modeOfNew(text));
  }
}

/**
 * Copies a folder so that no write in the copy can reach the original. What a link points to is copied once, and later
 * links to it point at that copy, which also ends loops. Returns where each real path went.
 * `skip` is asked at every depth; git's data and Python's environments are always left out.
 */
export async function copyFolder(
  source: string,
  target: string,
  skip?: (path: string) => boolean,
): Promise<Map<string, string>> {
  const copies = new Map<string, string>();
  // A drafted skill has no folder yet.
  if (!existsSync(source)) return copies;
  const root = await realpath(source);
  const links: [from: string, to: string][] = [];
  let bytes = 0;

  async function copy(from: string, to: string): Promise<void> {
    const entry = await stat(from);
    const earlier = copies.get(from);
    if (earlier) return symlink(relative(dirname(to), earlier) || ".", to, entry.isDirectory() ? "junction" : "file");
    bytes += entry.size;
    if (bytes > MAX_BYTES || copies.size > MAX_FILES) {
      throw new UsageError(`${source} is too large to copy: it holds over 2 GB or ${MAX_FILES} files.`, {
        hint: "Keep the skill in a folder of its own.",
      });
    }
    if (entry.isFile()) {
      copies.set(from, to);
      await copyFile(from, to, constants.COPYFILE_FICLONE);
    } else if (entry.isDirectory() && !existsSync(join(from, "pyvenv.cfg"))) {
      copies.set(from, to);
      await mkdir(to, { recursive: true });
      for (const child of await readdir(from, { withFileTypes: true })) {
        if (NEVER_COPIED.has(child.name) || skip?.(join(from, child.name))) continue;
        const paths: [string, string] = [join(from, child.name), join(to, child.name)];
        if (child.isSymbolicLink()) links.push(paths);
        else await copy(...paths);
      }
    }
  }

  await copy(root, target);
  // Links come last, so that a file keeps its own place and its links stay links.
  for (const [link, to] of links) {
    const from = await realpath(link).catch(() => undefined);
    if (from === undefined) continue;
    const leadsAbove = from !== root && (isInside(from, root) || isInside(from, target));
    const leadsToSkipped = isInside(root, from) && !copies.has(from);
    if (!leadsAbove && !leadsToSkipped) await copy(from, to);
  }
  return copies;
}
