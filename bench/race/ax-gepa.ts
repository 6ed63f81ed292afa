import { CapReached } from "../../src/core/errors.ts";
import { optimizeWithGepa } from "../../src/optimizers/gepa.ts";
import { meanScore } from "../../src/scoring/comparison.ts";
import type { Evaluate } from "../../src/scoring/evaluate.ts";
import type { Entrant } from "./course.ts";
import { rival } from "./rival.ts";

/** More than any budget here pays for. */
const ITERATIONS = 100;

/** AxGEPA as `--optimizer gepa` drives it, but free of the product's constraints, like the other rivals. */
export function axGepa({ minibatch = 4 } = {}): Entrant {
  return rival(async (lane) => {
    const { skill, train, val, seed, proposer } = lane;
    let best = Number.NEGATIVE_INFINITY;
    const evaluate: Evaluate = async (attempts) => {
      if (lane.outOfBudget()) throw new CapReached("The budget is spent.");
      const rollouts = await lane.evaluate(attempts);
      const score = meanScore(rollouts) ?? 0;
      if (attempts.length === val.length && attempts.every(({ task }) => val.includes(task)) && score > best) {
        best = score;
        lane.choose(attempts[0].skillText.slice(skill.bodyStart));
      }
      return rollouts;
    };
    const noMemory = { goal: undefined, rejectedBefore: [], lessons: [], insights: [], privateTasks: false };
    const noLimits = { iterations: ITERATIONS, room: () => Number.POSITIVE_INFINITY, faultsOf: () => [] };
    await optimizeWithGepa(
      { skill, train, val, seed, proposer, evaluate, smallProposer: false, emit: () => {}, ...noMemory, ...noLimits },
      minibatch,
    );
  });
}
