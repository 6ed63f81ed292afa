import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { UsageError } from "../core/errors.ts";
import { estimateTokens } from "../core/tokens.ts";
import type { Comparison } from "./comparison.ts";
import { isScored, type Rollout } from "./evaluate.ts";
import type { Answer } from "./runner.ts";
import { confidenceFor, type Interval, mean, pairedInterval, sum } from "./statistics.ts";

/** The loss of score that a saving must be shown to stay within. */
export const QUALITY_MARGIN = 0.05;
/** A tool call's round trip takes about as long as writing this many tokens. */
export const TOKENS_A_CALL = 200;
const MOST_TASKS_ADVISED = 2000;

export type Measure = (answer: Answer) => number;

export const outputTokens: Measure = ({ text, steps }) =>
  estimateTokens(text + steps.map((step) => step.arguments).join(""));

/** What each saving goal counts in an answer. */
export const COSTS = {
  tokens: ({ tokens }) => tokens ?? Number.NaN,
  time: (answer) => outputTokens(answer) + TOKENS_A_CALL * answer.steps.length,
} satisfies Record<string, Measure>;

export type CostName = keyof typeof COSTS;

export function refuseUncounted(rollouts: Rollout[], cost: CostName): void {
  const costs = rollouts.filter(isScored).map(({ answer }) => COSTS[cost](answer));
  if (costs.length === 0 || !costs.every(Number.isNaN)) return;
  throw new UsageError("No answer came with a count of its tokens, so no saving can be measured.", {
    hint: "Use --agent hermes, claude or codex, or no --agent. In the library, have your runner return { text, tokens }.",
  });
}

export interface Arms {
  baseline: Rollout[];
  candidate: Rollout[];
}

/** A pair for each task that both arms could measure, with its repeats averaged. */
export function measuredPairs(arms: Arms, measure: Measure): Record<keyof Arms, number>[] {
  const tasks = new Set(arms.baseline.map(({ task }) => task));
  return [...tasks].flatMap((task) => {
    const meanIn = (arm: Rollout[]): number | null =>
      mean(arm.flatMap((each) => (each.task === task && isScored(each) ? [measure(each.answer)] : [])));
    const [baseline, candidate] = [meanIn(arms.baseline), meanIn(arms.candidate)];
    return baseline === null || candidate === null || Number.isNaN(baseline + candidate)
      ? []
      : [{ baseline, candidate }];
  });
}

/** Each task's saving, as a share of what a typical task costs the baseline. */
export function savingsIn(arms: Arms, measure: Measure): number[] {
  const pairs = measuredPairs(arms, measure);
  const typical = mean(pairs.map(({ baseline }) => baseline)) || 1;
  return pairs.map(({ baseline, candidate }) => (baseline - candidate) / typical);
}

/**
 * A lower bound on the mean that allows for a rare bad case which the sample missed. A t interval does not: thirty
 * equal scores look certain, though one task in twenty may fail outright. This is Gaffke's bound, the Bayesian
 * bootstrap with one more value at the floor, with its quantile taken from three moments (Wilson and Hilferty).
 */
function cautiousLow(values: number[], comparisons: number): number {
  const floor = Math.min(-1, ...values);
  const all = [...values, floor];
  const count = all.length;
  const centre = sum(all) / count;
  const moment = (power: number): number => sum(all.map((value) => (centre - value) ** power)) / count;
  const spread = Math.sqrt(moment(2) / (count + 1));
  if (spread < 1e-9) return floor;
  const bend = (2 * moment(3)) / ((count + 1) * (count + 2)) / spread ** 3 / 6;
  const normal = tQuantile((1 + confidenceFor(comparisons)) / 2, values.length) - bend;
  return Math.max(floor, centre - spread * (normal + bend * normal ** 2 + (bend ** 2 * normal ** 3) / 3));
}

/** The paired interval, reaching down as far as a rare loss could take it. */
export function cautiousInterval(differences: number[], comparisons: number): Interval | null {
  const usual = pairedInterval(differences, comparisons);
  return usual && { ...usual, low: Math.min(usual.low, cautiousLow(differences, comparisons)) };
}

/** How many tasks would show quality within the margin, if they differed as these do; null when no number would. */
export function tasksToHoldQuality(differences: number[], comparisons: number): number | null {
  const [centre, count] = [mean(differences) ?? -1, differences.length];
  for (
    let tasks = count + 1;
    centre > -QUALITY_MARGIN && tasks <= MOST_TASKS_ADVISED;
    tasks = Math.ceil(tasks * 1.005)
  ) {
    const alike = Array.from({ length: tasks }, (_, index) => differences[index % count] ?? 0);
    if (cautiousLow(alike, comparisons) > -QUALITY_MARGIN) return tasks;
  }
  return null;
}

export const savingInterval = (arms: Arms, cost: CostName, comparisons: number): Interval | null =>
  cautiousInterval(savingsIn(arms, COSTS[cost]), comparisons);

/** The same comparison, judged as a saving: `improved` when it is shown to cost less and to lose under the margin. */
export function judgeSaving<T extends Comparison & { arms: Arms }>(quality: T, cost: CostName, comparisons: number): T {
  refuseUncounted(quality.arms.baseline, cost);
  const saving = savingInterval(quality.arms, cost, comparisons);
  const differences = quality.pairs.map(({ baseline, candidate }) => candidate - baseline);
  const interval = cautiousInterval(differences, comparisons);
  const worse = quality.verdict === "regressed" || (saving !== null && saving.high < 0);
  const holds = interval !== null && interval.low > -QUALITY_MARGIN;
  const better = holds && saving !== null && saving.low > 0 && !quality.lost.tooMany;
  return {
    ...quality,
    interval,
    verdict: worse ? "regressed" : better ? "improved" : "unproven",
    tasksToProve: holds ? null : tasksToHoldQuality(differences, comparisons),
  };
}
