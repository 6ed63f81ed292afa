import { realpath } from "node:fs/promises";
import { basename, relative, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { stringOf } from "../core/json.ts";
import { readTextFile } from "../core/text-file.ts";
import { isInside, withSlashes } from "../skills/paths.ts";

const MAX_INPUT_FILE_BYTES = 1_000_000;

/** Reads the files that an eval lists. A dataset may come from a stranger, so no path or link may leave the folder. */
export async function readInputFiles(paths: unknown[], skillFolder: string): Promise<Record<string, string>> {
  const root = await realpath(skillFolder);
  const files = new Map<string, string>();
  for (const path of paths.map((entry) => (stringOf(entry) || JSON.stringify(entry)).replaceAll("\\", "/"))) {
    const real = await realpath(resolve(root, path)).catch(() => undefined);
    if (!real || !isInside(root, real)) {
      throw new UsageError(`its file ${JSON.stringify(path)} is not in the skill's folder`);
    }
    // Requests call a file by its bare name.
    const name = files.has(basename(path)) ? withSlashes(relative(root, real)) : basename(path);
    files.set(name, await readTextFile(real, { maxBytes: MAX_INPUT_FILE_BYTES }));
  }
  return Object.fromEntries(files);
}
