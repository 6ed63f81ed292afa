import type { Task } from "../core/task.ts";
import { isScored, type Rollout } from "./evaluate.ts";
import { confidenceFor, type Interval, mean, pairedInterval, tasksToProve } from "./statistics.ts";

export interface TaskPair {
  task: Task;
  baseline: number;
  candidate: number;
}

/** Two arms on the same tasks. The task is the unit: its repeats are averaged first. */
export interface Comparison {
  verdict: "improved" | "unproven" | "regressed";
  pairs: TaskPair[];
  baselineScore: number | null;
  candidateScore: number | null;
  interval: Interval | null;
  confidence: number;
  /** Tasks left out of both arms because one had no score, and how many of those only the candidate lost. */
  lost: { tasks: number; byCandidate: number; tooMany: boolean };
  tasksToProve: number | null;
}

export function meanScore(rollouts: Rollout[]): number | null {
  return mean(rollouts.filter(isScored).map((rollout) => rollout.score));
}

/** Those that remain would be no fair sample. */
export const lostOverATenth = (lost: number, compared: number): boolean => lost > (lost + compared) / 10;

const differencesOf = (pairs: TaskPair[]): number[] => pairs.map((pair) => pair.candidate - pair.baseline);

/** `comparisons` is the number of chances at a win that share one error rate, this one included. */
export function compareArms(baseline: Rollout[], candidate: Rollout[], comparisons = 1): Comparison {
  const tasks = [...new Set([...baseline, ...candidate].map((rollout) => rollout.task))];
  const scores = tasks.map((task) => ({
    task,
    baseline: meanScore(baseline.filter((rollout) => rollout.task === task)),
    candidate: meanScore(candidate.filter((rollout) => rollout.task === task)),
  }));
  const pairs = scores.filter((pair): pair is TaskPair => pair.baseline !== null && pair.candidate !== null);
  const lostTasks = tasks.length - pairs.length;
  const byCandidate = scores.filter((pair) => pair.baseline !== null && pair.candidate === null).length;
  // The tasks that a candidate loses may be just those it would have failed.
  const tooMany = lostOverATenth(lostTasks, pairs.length) || byCandidate > lostTasks / 2;
  const interval = pairedInterval(differencesOf(pairs), comparisons);
  const better = interval !== null && interval.low > 0 && !tooMany;
  const worse = interval !== null && interval.high < 0;
  return {
    verdict: better ? "improved" : worse ? "regressed" : "unproven",
    pairs,
    baselineScore: mean(pairs.map((pair) => pair.baseline)),
    candidateScore: mean(pairs.map((pair) => pair.candidate)),
    interval,
    confidence: confidenceFor(comparisons),
    lost: { tasks: lostTasks, byCandidate, tooMany },
    tasksToProve: tasksToProve(differencesOf(pairs), comparisons),
  };
}
