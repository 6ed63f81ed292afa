import { UsageError } from "../core/errors.ts";
import { findCredentials } from "../core/secrets.ts";
import { additionFaults } from "./rules/additions.ts";
import { type Change, changeOf, type TaskContext, versionOf } from "./rules/change.ts";
import { commandFaults } from "./rules/commands.ts";
import { lossFaults } from "./rules/losses.ts";
import { quotationFaults } from "./rules/quotations.ts";
import { ownFaults, shapeFaults, sizeFaults } from "./rules/shape.ts";
import type { Fault, Skill } from "./skill.ts";

export { sizeLimit } from "./rules/shape.ts";
export type { TaskContext };

const RULES: ((change: Change) => Fault[])[] = [
  shapeFaults,
  lossFaults,
  additionFaults,
  commandFaults,
  quotationFaults,
];

/** What is wrong with the file as it stands. These are reported, and never held against a candidate. */
export function baselineFaults(skill: Skill): Fault[] {
  return ownFaults(skill, versionOf(skill.text));
}

/** The constraints that the candidate breaks and the baseline did not. */
export function candidateFaults(skill: Skill, candidateText: string, context: TaskContext): Fault[] {
  if (candidateText === skill.text) return [];
  const tooLarge = sizeFaults(skill, candidateText);
  // A runaway reply is turned away before any time goes into reading it.
  if (tooLarge.length > 0 && candidateText.length > skill.text.length + 100_000) return tooLarge;
  const change = changeOf(skill, candidateText, context);
  return [...tooLarge, ...RULES.flatMap((rule) => rule(change))];
}

/** The whole skill goes to the provider, so one that holds a real credential is not used at all. */
export function refuseCredentials(skill: Skill): void {
  const found = findCredentials(skill.text).map(({ kind, line }) => `a ${kind} on line ${line}`);
  if (found.length === 0) return;
  throw new UsageError(`${skill.path} seems to hold a real credential: ${found.slice(0, 5).join(", ")}`, {
    hint: "Nothing was sent. Put it in an environment variable, or write a placeholder such as YOUR_API_KEY.",
  });
}
