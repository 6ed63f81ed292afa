import { readFrontmatter } from "../frontmatter.ts";
import { lineAt } from "../lines.ts";
import { outlineOf } from "../markdown.ts";
import type { Fault, Skill } from "../skill.ts";

/** A region that is never closed runs to the end of the file. */
export const KEPT_REGION: RegExp = /<!--\s*evolve:keep\s*-->[\s\S]*?(?:<!--\s*\/evolve:keep\s*-->|$)/g;

/** Faults that a file has in itself, whatever it was before. */
export function structuralFaults(text: string, kind: Skill["kind"]): Fault[] {
  const { bodyStart, data, problem } = readFrontmatter(text);
  const body = text.slice(bodyStart);
  const linesAbove = lineAt(text, bodyStart) - 1;
  const faults: Fault[] = [];
  if (kind === "skill" && problem)
    faults.push({ rule: "frontmatter", line: 1, message: `The frontmatter ${problem}.` });
  else if (kind === "skill" && !data.description) {
    faults.push({
      rule: "description",
      line: 1,
      message: "The frontmatter has no description, so Codex and OpenClaw skip the skill.",
    });
  }
  if (!body.trim()) faults.push({ rule: "empty", message: "The body is empty." });
  for (const { unclosedAt } of outlineOf(body).codeBlocks) {
    if (unclosedAt)
      faults.push({ rule: "fence", line: linesAbove + unclosedAt, message: "A code fence is never closed." });
  }
  for (const region of body.matchAll(KEPT_REGION)) {
    if (/\/evolve:keep\s*-->$/.test(region[0])) continue;
    faults.push({
      rule: "keep-marker",
      line: linesAbove + lineAt(body, region.index),
      message: "An evolve:keep marker is never closed.",
    });
  }
  return faults;
}
