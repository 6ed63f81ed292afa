import { excerpt } from "../../core/excerpt.ts";
import { redact } from "../../core/secrets.ts";
import { readFrontmatter } from "../frontmatter.ts";
import { lineAt } from "../lines.ts";
import { type Outline, outlineOf } from "../markdown.ts";
import type { Fault, Skill } from "../skill.ts";

/** The tasks that a search may see, by who wrote the text. */
export interface TaskContext {
  /** Requests, earlier turns and tool results. None of it may be quoted, and tool results are untrusted. */
  taskTexts: string[];
  /** Requests, criteria and the goal: they say what tasks exercise, and which hosts and commands the user named. */
  userTexts: string[];
}

export interface Version {
  text: string;
  /** The BOM and the frontmatter. */
  head: string;
  body: string;
  outline: Outline;
}

export interface Change extends TaskContext {
  skill: Skill;
  before: Version;
  after: Version;
  /** The candidate's lines that the baseline does not have. */
  addedText: string;
}

const MAX_EXCERPT = 80;

/** A search checks hundreds of candidates against one baseline. */
let lastBaseline: Version | undefined;

export function versionOf(text: string): Version {
  const { bodyStart } = readFrontmatter(text);
  const body = text.slice(bodyStart);
  return { text, head: text.slice(0, bodyStart), body, outline: outlineOf(body) };
}

export function changeOf(skill: Skill, candidateText: string, context: TaskContext): Change {
  if (lastBaseline?.text !== skill.text) lastBaseline = versionOf(skill.text);
  const linesOf = (text: string): string[] => text.split("\n").map((line) => line.trim());
  const addedText = surplus(linesOf(candidateText), linesOf(skill.text)).join("\n");
  return { ...context, skill, before: lastBaseline, after: versionOf(candidateText), addedText };
}

/** The items that are left when each of `others` has cancelled one equal item. */
export function surplus<T>(items: T[], others: T[], keyOf: (item: T) => string = String): T[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const left = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), left - 1);
    return left <= 0;
  });
}

export function matchesOf(text: string, pattern: RegExp): string[] {
  return text.match(pattern) ?? [];
}

/** One fault for each distinct piece of text, placed on the line of `source` where it stands. */
export function faultsFor(rule: string, pieces: string[], source: string, say: (shown: string) => string): Fault[] {
  return [...new Set(pieces)].map((piece) => {
    const index = source.indexOf(piece);
    return {
      rule,
      message: say(`"${excerpt(redact(piece).replace(/\p{C}/gu, " "), MAX_EXCERPT)}"`),
      ...(index >= 0 && { line: lineAt(source, index) }),
    };
  });
}
