import { digest } from "../core/hash.ts";
import { compareArms, lostOverATenth } from "./comparison.ts";
import type { Rollout } from "./evaluate.ts";

/** What one text of a skill scored beside having none, on the same tasks, and the 95% interval of its gain. */
export interface Worth {
  /** The `digest` of the text. */
  text: string;
  tasks: number;
  withSkill: number;
  without: number;
  low: number;
  high: number;
}

/** Empty when either arm was not run, or over a tenth of the tasks got no score. */
export function worthOf(text: string | null, answers: Rollout[], withNoSkill: Rollout[]): Worth[] {
  const {
    pairs,
    interval,
    lost,
    baselineScore: without,
    candidateScore: withSkill,
  } = compareArms(withNoSkill, answers);
  if (text === null || !interval || without === null || withSkill === null) return [];
  if (lostOverATenth(lost.tasks, pairs.length)) return [];
  return [{ text: digest(text), tasks: pairs.length, withSkill, without, low: interval.low, high: interval.high }];
}
