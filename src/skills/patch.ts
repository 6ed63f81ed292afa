import { dirname, relative } from "node:path";
import { createPatch, OMIT_HEADERS } from "diff";
import { gitRoot, withSlashes } from "./paths.ts";
import type { Skill } from "./skill.ts";

/**
 * A patch that `git apply`, run in `applyIn`, turns into exactly the evolved bytes. Inside a repository git reads
 * paths from its root and silently skips any other, so the path is given from there.
 */
export function makePatch(skill: Skill, evolvedText: string): { patch: string; applyIn: string } {
  const folder = dirname(skill.path);
  const applyIn = gitRoot(folder) ?? folder;
  if (evolvedText === skill.text) return { patch: "", applyIn };

  const path = withSlashes(relative(applyIn, skill.path));
  const [from, to] = [gitName(`a/${path}`), gitName(`b/${path}`)];
  const hunks = createPatch("", skill.text, evolvedText, "", "", { context: 3, headerOptions: OMIT_HEADERS });
  return { patch: `diff --git ${from} ${to}\n--- ${from}\n+++ ${to}\n${hunks}`, applyIn };
}

/** Git reads a name with spaces, quotes or control characters as a C string. */
function gitName(path: string): string {
  if (!/[ "\\\p{Cc}]/u.test(path)) return path;
  const octal = (character: string): string =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `"${path.replace(/["\\\p{Cc}]/gu, octal)}"`;
}
