import { distance } from "fastest-levenshtein";
import { UsageError } from "../../core/errors.ts";

/** Showing that quality holds takes far more tasks than showing a gain, and so more calls. */
const SAVING_DEFAULTS = { tasks: 250, maxCalls: 3000 };

/** The goals that have a measurement of their own, each with the defaults that it changes. */
export const NAMED_GOALS = {
  improve_token_efficiency: SAVING_DEFAULTS,
  reduce_timeout: SAVING_DEFAULTS,
  // A pick is one grade, where an answer gets several.
  triggering: { tasks: 120 },
};

export type GoalName = keyof typeof NAMED_GOALS;

export const isNamedGoal = (goal: string | undefined): goal is GoalName => Object.hasOwn(NAMED_GOALS, goal ?? "");

type Asked = Partial<Record<"goal" | "optimizer" | "intent", string>>;

/** Taken as the user's own words, half a name or a misspelt one would pay for a run toward another goal. */
function refuseNearName(typed: string): void {
  const meant = Object.keys(NAMED_GOALS).find(
    (name) => distance(typed, name) <= 3 || (typed.length >= 5 && name.includes(typed)),
  );
  if (!meant) return;
  throw new UsageError(`There is no goal named "${typed}".`, {
    hint: `Did you mean ${meant}? For a goal of your own, write a few more words.`,
  });
}

/** A name in its one spelling, the user's own words as they are, and undefined for plain quality. */
export function readGoal({ goal, optimizer = "edits", intent = "optimize" }: Asked): string | undefined {
  const name = goal
    ?.trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
  if (!name || name === "quality") return undefined;
  if (!isNamedGoal(name)) {
    refuseNearName(name);
    return goal;
  }
  if (optimizer !== "edits") {
    throw new UsageError(
      `The optimizer ${optimizer} looks only for better answers, so it cannot work toward ${name}.`,
      {
        hint: "Pass --optimizer edits, which has a search for this goal; or leave out --goal.",
      },
    );
  }
  if (intent !== "optimize") {
    throw new UsageError(`The intent ${intent} is about better answers, and the goal ${name} is not.`, {
      hint: "Leave out one of the two.",
    });
  }
  return name;
}
