import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../core/hash.ts";
import { withLf } from "../skills/lines.ts";
import { fileChanges } from "../skills/patch.ts";
import type { Skill, SkillFiles } from "../skills/skill.ts";

/** The other files that a run changed, each with the digest of its text before: of "" for a new one. */
export type ProposedFiles = Record<string, string>;

const digestOf = (text = ""): string => digest(withLf(text));

export function proposedFiles(skill: Skill, files: SkillFiles): ProposedFiles {
  return Object.fromEntries(fileChanges(skill, files).map(({ path, before }) => [path, digestOf(before)]));
}

/** Tells candidates apart in the journal. For one that changes no other file, it is the digest of its text. */
export function candidateDigest(text: string, files: SkillFiles = {}): string {
  return digest(
    text,
    ...Object.entries(files)
      .map(([path, content]) => [path, digestOf(content)])
      .sort(),
  );
}

/** Those files as they are now. One that is absent is empty. */
export function liveFiles(
  skill: Skill,
  proposed: ProposedFiles = {},
): { path: string; text: string; changed: boolean; modifiedAt: number }[] {
  return Object.entries(proposed).map(([path, before]) => {
    const file = join(dirname(skill.path), path);
    const { text, modifiedAt } = readIfPresent(file);
    return { path, text, modifiedAt, changed: digestOf(text) !== before };
  });
}

/** Whether the skill now is exactly the candidate of a run that changed other files. */
export function holdsCandidate(skill: Skill, run: { evolved: string; files?: ProposedFiles }): boolean {
  if (Object.keys(run.files ?? {}).length === 0) return false;
  const files = Object.fromEntries(liveFiles(skill, run.files).map(({ path, text }) => [path, text]));
  return candidateDigest(skill.text, files) === run.evolved;
}

function readIfPresent(file: string): { text: string; modifiedAt: number } {
  try {
    return { text: readFileSync(file, "utf8"), modifiedAt: statSync(file).mtimeMs };
  } catch {
    return { text: "", modifiedAt: 0 };
  }
}
