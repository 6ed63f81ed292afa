import type { Skill } from "../skill.ts";

/** The tasks that a search may see, by who wrote the text. */
export interface TaskContext {
  /** Each task's request, earlier turns and tool results. None of it may be quoted, and tool results are untrusted. */
  taskTexts: string[];
  /** The users' own requests. */
  requests: string[];
  /** The criteria and the goal: what the skill's owner asks for, in words that an edit may use. */
  ownerTexts: string[];
}

/** A candidate's body beside the baseline's. */
export interface Change {
  skill: Skill;
  before: string;
  after: string;
  context: TaskContext;
}

/** The matches that `after` has more of than `before`. */
export function newMatches(pattern: RegExp, before: string, after: string): string[] {
  const had: string[] = before.match(pattern) ?? [];
  return (after.match(pattern) ?? []).filter((match) => {
    const index = had.indexOf(match);
    if (index >= 0) had.splice(index, 1);
    return index < 0;
  });
}

/** The lines of the candidate that the baseline does not have. */
export function addedLines({ before, after }: Change): string[] {
  const had = new Set(before.split(/\r?\n/));
  return after.split(/\r?\n/).filter((line) => !had.has(line));
}

export const userTexts = ({ context }: Change): string[] => [...context.requests, ...context.ownerTexts];
