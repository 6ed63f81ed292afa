import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";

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
