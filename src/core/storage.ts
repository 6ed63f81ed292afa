import { accessSync, constants, existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { UsageError } from "./errors.ts";

/** Writes the whole file or nothing, creating its folder. */
export async function saveFile(path: string, content: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, content);
}

export function saveJson(path: string, value: unknown): Promise<void> {
  return saveFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Creates a folder that only this user can read and that git ignores, wherever the workspace is. */
export async function makePrivateFolder(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await mkdir(path, { recursive: true, mode: 0o700 });
  const ignore = join(path, ".gitignore");
  if (!existsSync(ignore)) await writeFileAtomic(ignore, "*\n");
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
