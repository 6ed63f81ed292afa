import { diffLines } from "diff";
import { CapReached } from "../core/errors.ts";
import type { Task } from "../core/task.ts";
import { counted } from "../reports/format.ts";
import { compareArms } from "../scoring/comparison.ts";
import type { Attempt, Rollout } from "../scoring/evaluate.ts";
import { sum } from "../scoring/statistics.ts";
import type { Candidate, Search } from "./search.ts";

/** A larger diff must be this much better to be worth reading. */
const WORTH_MORE_LINES = 0.02;
const MOST_SAMPLES = 2;

/** An optimizer that validates as it goes uses these same attempts, so that choosing a winner is free. */
export function validationAttempts(skillText: string, val: Task[], repeat = 0): Attempt[] {
  return val.map((task) => ({ skillText, task, sample: `val/${repeat}` }));
}

function changedCharacters(baseline: string, text: string): number {
  return sum(diffLines(baseline, text).map((part) => (part.added || part.removed ? part.value.length : 0)));
}

/**
 * The finalist that gains most on the validation tasks, the smaller diff when they are close; undefined when none gains.
 * One unlucky sample should not discard a search, so a first round without a gain gets a second.
 */
export async function chooseFinalist(search: Search, finalists: Candidate[]): Promise<Candidate | undefined> {
  const baseline = search.skill.text;
  const bySize = finalists.toSorted(
    (a, b) => changedCharacters(baseline, a.text) - changedCharacters(baseline, b.text),
  );
  const texts = [baseline, ...bySize.map(({ text }) => text)];
  const val = search.val.slice(0, Math.floor(search.room() / texts.length));
  if (bySize.length === 0 || val.length === 0) return bySize[0];

  search.emit({ type: "stage", stage: "select", detail: `checking on ${counted(val.length, "validation task")}` });
  const arms: Rollout[][] = texts.map(() => []);
  for (let repeat = 0; repeat < MOST_SAMPLES; repeat++) {
    try {
      const rollouts = await search.evaluate(texts.flatMap((text) => validationAttempts(text, val, repeat)));
      for (const [index, arm] of arms.entries())
        arm.push(...rollouts.slice(index * val.length, (index + 1) * val.length));
    } catch (error) {
      if (!(error instanceof CapReached)) throw error;
      return repeat === 0 ? bySize[0] : undefined;
    }
    const [before = [], ...after] = arms;
    const measured = after.map((arm) => compareArms(before, arm).interval?.gain);
    // Lost answers are no evidence against a finalist, so the holdout decides.
    if (measured.every((gain) => gain === undefined)) return bySize[0];
    const gains = measured.map((gain) => gain ?? 0);
    const best = Math.max(...gains);
    if (best > 1e-9) return bySize[gains.findIndex((gain) => gain > 1e-9 && gain >= best - WORTH_MORE_LINES)];
  }
  return undefined;
}
