import tQuantile from "@stdlib/stats-base-dists-t-quantile";

/** The chance of calling noise a gain: one side of a 95% interval. */
const FALSE_GAIN_RATE = 0.025;
const POWER = 0.8;

export interface Interval {
  gain: number;
  low: number;
  high: number;
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: number[]): number | null => (values.length > 0 ? sum(values) / values.length : null);

function deviation(values: number[]): number {
  const centre = sum(values) / values.length;
  return Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
}

/** The confidence level when `comparisons` chances at a win share one error rate (Bonferroni). */
export const confidenceFor = (comparisons: number): number => 1 - (2 * FALSE_GAIN_RATE) / comparisons;

/** With fewer tasks than this, even a win on every one could be a run of coin flips. */
export const fewestTasksToProve = (comparisons: number): number => Math.ceil(Math.log2(comparisons / FALSE_GAIN_RATE));

/**
 * The paired t interval over one difference a task. A few equal differences have no spread and would look certain,
 * so the interval takes in zero until enough tasks differ for a sign test to pass.
 */
export function pairedInterval(differences: number[], comparisons = 1): Interval | null {
  const gain = mean(differences);
  if (gain === null) return null;
  const count = differences.length;
  if (count < 2) return { gain, low: -1, high: 1 };
  const margin = (tQuantile(1 - FALSE_GAIN_RATE / comparisons, count - 1) * deviation(differences)) / Math.sqrt(count);
  const [low, high] = [Math.max(-1, gain - margin), Math.min(1, gain + margin)];
  const differing = differences.filter((difference) => Math.abs(difference) > 1e-9).length;
  if (differing >= fewestTasksToProve(comparisons)) return { gain, low, high };
  return { gain, low: Math.min(0, low), high: Math.max(0, high) };
}

function standardErrorsNeeded(tasks: number, comparisons: number): number {
  return tQuantile(1 - FALSE_GAIN_RATE / comparisons, tasks - 1) + tQuantile(POWER, tasks - 1);
}

/** The true gain that is found in 80% of runs if every grade were a coin flip; null when no gain could be. */
export function detectableGain(tasks: number, gradesPerTask: number, comparisons = 1): number | null {
  if (tasks < fewestTasksToProve(comparisons)) return null;
  return Math.min(1, standardErrorsNeeded(tasks, comparisons) * Math.sqrt(0.5 / gradesPerTask / tasks));
}

/** How many tasks would prove a gain like the one seen in 80% of runs; null when none was seen. */
export function tasksToProve(differences: number[], comparisons = 1): number | null {
  const gain = mean(differences);
  if (gain === null || gain < 1e-9 || differences.length < 2) return null;
  const differingShare = differences.filter((difference) => Math.abs(difference) > 1e-9).length / differences.length;
  const enoughDiffer = fewestTasksToProve(comparisons) / differingShare;
  const enoughPower =
    ((standardErrorsNeeded(Math.max(30, differences.length), comparisons) * deviation(differences)) / gain) ** 2;
  return Math.ceil(Math.max(enoughDiffer, enoughPower, differences.length + 1));
}
