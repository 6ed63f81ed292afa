import { groupsOf } from "../../core/groups.ts";
import type { Task } from "../../core/task.ts";
import { isScored, type Rollout } from "../../scoring/evaluate.ts";
import type { Arms } from "../../scoring/saving.ts";
import { rate, tally } from "../../scoring/tally.ts";
import type { Cut } from "./cut.ts";
import type { Trials } from "./trials.ts";

/** A criterion that seems to have fallen, and the tasks that show it. */
export interface Symptom {
  criterion: string;
  tasks: Task[];
}

/** Draws 0 and 1 pick the suspects, so they would overstate a fall. */
const FIRST_FRESH_DRAW = 2;
/** How many answers read a symptom, and the fall in its pass rate that counts: on one task, and over several. */
const READING = { alone: { answers: 3, fall: 0.6 }, pooled: { answers: 10, fall: 0.25 } };

/** Undefined when the task got no score. */
const isMet = (arm: Rollout[], task: Task, criterion: string): boolean | undefined =>
  arm
    .filter(isScored)
    .find((rollout) => rollout.task === task)
    ?.grades.find((grade) => grade.criterion === criterion)?.met;

/** The grades that the first arm met and the second failed. */
function flips(from: Rollout[], to: Rollout[]): { criterion: string; task: Task }[] {
  return from
    .filter(isScored)
    .flatMap(({ task, grades }) =>
      grades
        .filter(({ criterion, met }) => met && isMet(to, task, criterion) === false)
        .map(({ criterion }) => ({ criterion, task })),
    );
}

/** Criteria that fell on many tasks, by McNemar's test. */
export function widespreadSymptoms({ baseline, candidate }: Arms): Symptom[] {
  const won = flips(candidate, baseline);
  return [...groupsOf(flips(baseline, candidate), ({ criterion }) => criterion)].flatMap(([criterion, falls]) => {
    const rises = won.filter((flip) => flip.criterion === criterion).length;
    const isClear = falls.length - rises >= 2 * Math.sqrt(falls.length + rises);
    return isClear ? [{ criterion, tasks: falls.slice(0, READING.pooled.answers).map(({ task }) => task) }] : [];
  });
}

/** A rule that few tasks need shows its loss on one of them: met twice without the cuts, and failed twice with them. */
export async function straySymptoms(trials: Trials, cuts: Cut[], arms: Arms): Promise<Symptom[]> {
  const known = widespreadSymptoms(arms).map(({ criterion }) => criterion);
  let suspects = flips(arms.baseline, arms.candidate).filter(({ criterion }) => !known.includes(criterion));
  for (const version of [cuts, []]) {
    const [again = []] = await trials.run([version], [...new Set(suspects.map(({ task }) => task))], [1]);
    suspects = suspects.filter(({ criterion, task }) => isMet(again, task, criterion) === (version !== cuts));
  }
  return suspects.map(({ criterion, task }) => ({ criterion, tasks: [task] }));
}

/**
 * The cut that brings a symptom on; undefined when fresh answers do not show it. Bisecting by prefix also finds the
 * second of two cuts that are harmless apart, such as both copies of a repeated rule.
 */
export async function culpritOf(trials: Trials, cuts: Cut[], { criterion, tasks }: Symptom): Promise<Cut | undefined> {
  const { answers, fall } = tasks.length === 1 ? READING.alone : READING.pooled;
  const repeats = Math.ceil(answers / tasks.length);
  const passRates = async (lengths: number[], reading: number): Promise<number[]> => {
    const draws = Array.from({ length: repeats }, (_, index) => FIRST_FRESH_DRAW + reading * repeats + index);
    const prefixes = lengths.map((length) => cuts.slice(0, length));
    return (await trials.run(prefixes, tasks, draws)).map((arm) => rate(tally(arm.filter(isScored), [criterion])));
  };

  const [sick = 1] = await passRates([cuts.length], 0);
  if (sick > 1 - fall) return undefined;
  const [healthy = 0] = await passRates([0], 0);
  if (healthy - sick < fall) return undefined;
  let [good, bad] = [0, cuts.length];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    const [passing = 0] = await passRates([middle], 0);
    if (passing > (healthy + sick) / 2) good = middle;
    else bad = middle;
  }
  // A bisection ends somewhere even on noise, so its answer is tested on draws of its own.
  const [without = 0, withIt = 0] = await passRates([good, bad], 1);
  return without - withIt >= fall ? cuts[good] : undefined;
}
