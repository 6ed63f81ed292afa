import { existsSync } from "node:fs";
import { join } from "node:path";
import { saveFile } from "../core/storage.ts";
import type { Workspace } from "../core/workspace.ts";

// A workspace is often a folder of somebody's repository, where `git add .` would publish the user's words.

const IGNORED = `# These quote conversations. Remove the journal's line to share it, with the notes of its records.
journal.jsonl
LEARNINGS.md
ERRORS.md
FEATURE_REQUESTS.md
`;

export const privateFolder = ({ evolution }: Workspace): string => join(evolution, "private");

/** Has git ignore the files that quote the user, and returns the path of the list. One that is there is the user's. */
export async function keepFromGit({ evolution }: Workspace): Promise<string> {
  const path = join(evolution, ".gitignore");
  if (!existsSync(path)) await saveFile(path, IGNORED);
  return path;
}
