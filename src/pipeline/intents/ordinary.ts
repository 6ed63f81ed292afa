import type { Task } from "../../core/task.ts";
import type { OrdinaryCheck } from "../../reports/intent-record.ts";
import type { Holdout } from "../../reports/run-record.ts";
import { isScored, type Rollout, type Scored } from "../../scoring/evaluate.ts";
import { mean, pairedInterval } from "../../scoring/statistics.ts";
import { rate, tally } from "../../scoring/tally.ts";

/** A fall this large is not waved through just because too few tasks show it. */
const WORRYING_FALL = 0.1;
const USUALLY_MET = 0.75;

const metIn = ({ grades }: Scored): string[] => grades.flatMap(({ criterion, met }) => (met ? criterion : []));

/**
 * The criteria that the skill is known to meet on a task. An answer that was picked for being right makes any other look
 * worse, so they come from its other answer or, where the cap allowed only one, from the training tasks.
 */
function knownGood(answer: Scored, other: Rollout | undefined, training: Scored[]): string[] {
  if (isScored(other)) return metIn(other);
  return answer.grades.flatMap(({ criterion, met }) => {
    const seen = tally(training, [criterion]);
    return (seen.of > 0 ? rate(seen) >= USUALLY_MET : met) ? criterion : [];
  });
}

function pairOn(task: Task, { arms }: Holdout, training: Scored[]): { before: number; after: number }[] {
  const answersOf = (arm: Rollout[]): Rollout[] => arm.filter((rollout) => rollout.task === task);
  const [baseline, candidate] = [answersOf(arms.baseline), answersOf(arms.candidate)];
  const grades = baseline.flatMap((old, repeat) => {
    const changed = candidate[repeat];
    if (!isScored(old) || !isScored(changed)) return [];
    return knownGood(old, baseline[1 - repeat], training).map((criterion) => ({
      before: Number(metIn(old).includes(criterion)),
      after: Number(metIn(changed).includes(criterion)),
    }));
  });
  const [before, after] = [mean(grades.map((each) => each.before)), mean(grades.map((each) => each.after))];
  return before === null || after === null ? [] : [{ before, after }];
}

/** Compares the two versions on what the skill already did right. It reads the holdout's answers, and costs nothing. */
export function checkOrdinary(holdout: Holdout, training: Rollout[]): OrdinaryCheck | null {
  const pairs = holdout.pairs.flatMap(({ task }) => pairOn(task, holdout, training.filter(isScored)));
  const interval = pairedInterval(pairs.map(({ before, after }) => after - before));
  const baseline = mean(pairs.map(({ before }) => before));
  if (!interval || baseline === null) return null;
  // With one answer a task, part of a fall can be the picking, so it is never taken as shown.
  const isShown = interval.high < 0 && holdout.repeats > 1;
  return {
    tasks: pairs.length,
    tasks_worse: pairs.filter(({ before, after }) => after < before).length,
    baseline_score: baseline,
    evolved_score: baseline + interval.gain,
    interval,
    harm: isShown ? "shown" : interval.high < 0 || interval.gain < -WORRYING_FALL ? "likely" : "none",
  };
}
