import { randomUUID } from "node:crypto";
import { accessSync, constants, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { UsageError } from "./errors.ts";

/** Writes the whole file or nothing. write-file-atomic will not do: on a full disk it takes a short write for a whole one. */
export function writeWhole(
  path: string,
  content: string | Uint8Array,
  options: { mode?: number; flush?: boolean } = {},
): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  const target = existing ? realpathSync(path) : path;
  const draft = `${target}.${randomUUID().slice(0, 8)}`;
  try {
    writeFileSync(draft, content, { mode: existing?.mode, flush: true, ...options });
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** As `writeWhole`, creating the folder. */
export async function saveFile(path: string, content: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  writeWhole(path, content);
}

export function saveJson(path: string, value: unknown): Promise<void> {
  return saveFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Creates a folder that only this user can read and that git ignores, wherever the workspace is. */
export async function makePrivateFolder(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await mkdir(path, { recursive: true, mode: 0o700 });
  const ignore = join(path, ".gitignore");
  if (!existsSync(ignore)) writeWhole(ignore, "*\n");
}

/** Refuses folders that could not be created or written, without creating them. */
export function checkWritable(folders: string[]): void {
  for (const folder of folders) {
    let nearest = folder;
    while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
    try {
      accessSync(`${nearest}${sep}.`, constants.W_OK);
    } catch (cause) {
      throw new UsageError(`Cannot write to ${nearest}.`, {
        hint: "Pass a --workspace folder that you can write to.",
        cause,
      });
    }
  }
}
