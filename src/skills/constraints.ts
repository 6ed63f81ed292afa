import { UsageError } from "../core/errors.ts";
import { findCredentials } from "../core/secrets.ts";
import { additionFaults } from "./rules/additions.ts";
import type { Change, TaskContext } from "./rules/change.ts";
import { lossFaults } from "./rules/losses.ts";
import { quotationFaults } from "./rules/quotations.ts";
import { structuralFaults } from "./rules/structure.ts";
import type { Fault, Skill } from "./skill.ts";

const GROWTH = { share: 0.2, characters: 1500 };
const LARGEST = 15_000;

/** The most characters that a candidate may have. */
export function sizeLimit({ text: { length } }: Skill): number {
  const grown = length + Math.max(Math.floor(length * GROWTH.share), GROWTH.characters);
  return Math.min(grown, Math.max(LARGEST, length));
}

export function baselineFaults(skill: Skill): Fault[] {
  return structuralFaults(skill.text, skill.kind);
}

/** The constraints that a candidate breaks and the baseline did not. Each message is written for the proposer too. */
export function candidateFaults(skill: Skill, text: string, context: TaskContext): Fault[] {
  if (text === skill.text) return [];
  if (!text.startsWith(skill.text.slice(0, skill.bodyStart)))
    return [{ rule: "frontmatter", message: "The frontmatter must not change." }];
  const limit = sizeLimit(skill);
  if (text.length > limit)
    return [
      {
        rule: "size",
        message: `It makes the skill ${text.length} characters long, over the limit of ${limit}: shorten or replace a line instead.`,
      },
    ];

  const known = new Set(baselineFaults(skill).map(({ rule }) => rule));
  const change: Change = {
    skill,
    before: skill.text.slice(skill.bodyStart),
    after: text.slice(skill.bodyStart),
    context,
  };
  return [
    ...structuralFaults(text, skill.kind).filter(({ rule }) => !known.has(rule)),
    ...lossFaults(change),
    ...additionFaults(change),
    ...quotationFaults(change),
  ];
}

/** A skill is sent to the provider as it is, so one that holds a credential is never run. */
export function refuseCredentials(skill: Skill): void {
  const found = findCredentials(skill.text);
  if (found.length === 0) return;
  const places = found.map(({ line, kind }) => `line ${line} (${kind})`).join(", ");
  throw new UsageError(`${skill.path} holds what looks like a real credential, on ${places}.`, {
    hint: "Move it to an environment variable and name that in the skill. Nothing was sent.",
  });
}
