import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { shellWord } from "../core/shell.ts";

/** A quoted string, or a whole word that could be a relative path. */
const QUOTED_OR_PATH = /'[^']*'|"(?:\\.|[^"\\])*"|(?<=^|[\s;&|(])(?:~\/)?[\p{L}\p{N}_./-]+(?=$|[\s;&|)])/gu;

/**
 * A user's command runs in a temporary folder, but they typed `./check.sh` or `~/agent.py` from where they stood.
 * Makes absolute each word that has a dot or a slash and names a file there, unless `leave` objects.
 */
export function withStartPaths(command: string, leave?: (word: string, realPath: string) => boolean): string {
  return command.replace(QUOTED_OR_PATH, (typed) => {
    const word = typed.replace(/^(['"])([^$`\\]*)\1$/, "$2");
    if (/^['"/-]/.test(word) || !/[./]/.test(word)) return typed;
    const path = fromStartFolder(word);
    if (!path || leave?.(word, realpathSync.native(path))) return typed;
    return shellWord(path);
  });
}

/** The file that a path names from the folder where this process started, if there is one. */
export function fromStartFolder(word: string): string | undefined {
  const path = word.startsWith("~/") ? resolve(homedir(), word.slice(2)) : resolve(word);
  return existsSync(path) && statSync(path).isFile() ? path : undefined;
}
