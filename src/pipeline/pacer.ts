import { CapReached, ProviderError } from "../core/errors.ts";
import type { Budget } from "../models/budget.ts";
import { type Attempt, attemptKey, type Evaluate, isScored, type Rollout } from "../scoring/evaluate.ts";
import { affordableAnswers, type Spend } from "./allowance.ts";

/** A candidate is longer than the baseline, and its answers may be too. */
const COST_MARGIN = 1.2;
const LATER_SHARE = 0.15;

/**
 * Turns what is left of the cap into a number of answers, from what answers have really cost. It counts cached replies
 * as spent and is read only between batches, so a resumed run sees the same numbers as the first.
 */
export class Pacer {
  readonly rollouts: { attempt: Attempt; rollout: Rollout }[] = [];
  private readonly seen = new Set<string>();
  private readonly spent = { calls: 0, cost: 0 };
  private readonly terms: {
    budget: Budget;
    guess: Spend;
    /** How many of the answers that the cap affords are the holdout's. */
    reserve(affordable: number): number;
    evaluate: Evaluate;
  };

  constructor(terms: Pacer["terms"]) {
    this.terms = terms;
  }

  answersLeft(): number {
    const { budget, guess } = this.terms;
    const count = this.rollouts.length;
    const each =
      count === 0 ? guess : { calls: this.spent.calls / count, cost: (COST_MARGIN * this.spent.cost) / count };
    return affordableAnswers(budget.cap, budget.consumed, each);
  }

  /** The answers left once the holdout's are set aside, and up to `forLater` more if the cap is ample enough. */
  searchRoom(forLater: number): number {
    const left = this.answersLeft();
    const done = this.rollouts.length;
    const room = left - this.terms.reserve(left + done);
    return Math.max(0, room - Math.min(forLater, Math.floor((room + done) * LATER_SHARE)));
  }

  async evaluateForSearch(attempts: Attempt[], forLater: number): Promise<Rollout[]> {
    if (attempts.length > this.searchRoom(forLater))
      throw new CapReached("The rest of the cap is reserved for the holdout.");
    const { budget, evaluate } = this.terms;
    const before = budget.consumed;
    const rollouts = await evaluate(attempts);
    // Only new replies are counted, so only new attempts are.
    const fresh = attempts.flatMap((attempt, index) => {
      const rollout = rollouts[index];
      const key = attemptKey(attempt);
      if (!rollout || this.seen.has(key)) return [];
      this.seen.add(key);
      return [{ attempt, rollout }];
    });
    this.rollouts.push(...fresh);
    this.spent.calls += budget.consumed.calls - before.calls;
    this.spent.cost += budget.consumed.cost - before.cost;
    refuseIfNothingScored(this.rollouts.map(({ rollout }) => rollout));
    return rollouts;
  }
}

/** An outage is not a result: with no grade at all there is nothing to give a verdict on. */
export function refuseIfNothingScored(rollouts: Rollout[]): void {
  const [first] = rollouts;
  if (first?.kind !== "unscored" || rollouts.some(isScored)) return;
  throw new ProviderError(`None of ${rollouts.length} answers could be scored. ${first.reason}`, {
    hint: `${first.cause === "cut-off" ? "Raise --max-answer-tokens" : "Check what answers and what grades: the models, or your own agent, runner or scorer"}. What was paid for is kept.`,
  });
}
