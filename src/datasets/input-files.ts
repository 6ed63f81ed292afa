import { realpath } from "node:fs/promises";
import { basename, isAbsolute, relative, resolve, sep } from "node:path";
import { UsageError } from "../core/errors.ts";
import { readTextFile } from "../core/text-file.ts";

const MAX_INPUT_FILE_BYTES = 1_000_000;

/** Reads the files that an eval lists. A dataset may come from a stranger, so no path or link may leave the folder. */
export async function readInputFiles(paths: unknown[], skillFolder: string): Promise<Record<string, string>> {
  const root = await realpath(skillFolder);
  const files = new Map<string, string>();
  for (const path of paths.map((entry) => String(entry).replaceAll("\\", "/"))) {
    const real = await realpath(resolve(root, path)).catch(() => undefined);
    const inside = relative(root, real ?? root);
    if (!real || isAbsolute(inside) || inside.split(sep)[0] === "..") {
      throw new UsageError(`its file ${JSON.stringify(path)} is not in the skill's folder`);
    }
    // Requests call a file by its bare name.
    const name = files.has(basename(path)) ? inside.replaceAll(sep, "/") : basename(path);
    files.set(name, await readTextFile(real, { maxBytes: MAX_INPUT_FILE_BYTES }));
  }
  return Object.fromEntries(files);
}
