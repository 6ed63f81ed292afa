import { diffLines } from "diff";
import { CapReached } from "../core/errors.ts";
import type { Task } from "../core/task.ts";
import { counted } from "../reports/format.ts";
import { compareArms } from "../scoring/comparison.ts";
import { type Attempt, isScored, type Rollout } from "../scoring/evaluate.ts";
import { sum } from "../scoring/statistics.ts";
import type { Candidate, Search } from "./search.ts";

type Expected = NonNullable<Candidate["expected"]>;

/** A larger diff must be this much better to be worth reading. */
const WORTH_MORE_LINES = 0.02;
const MOST_SAMPLES = 2;
/** Tasks in the first look at a finalist whose expected gain is large, and at any other. */
const FIRST_LOOK = { large: 4, small: 12 };
const LARGE_GAIN = 0.25;
/** A search that saw little gain may still have missed a small one, so it is never taken to be surer than this. */
const LEAST_ERROR = 0.08;
/** Standard errors of gain: so many that no look could undo them, enough at any look, too few to go on, and enough after the last. */
const ERRORS = { certain: 3, accept: 2, refuse: -0.2, last: 0.6 };

/** An optimizer that validates as it goes uses these same attempts, so that choosing a winner is free. */
export function validationAttempts(skillText: string, val: Task[], repeat = 0): Attempt[] {
  return val.map((task) => ({ skillText, task, sample: `val/${repeat}` }));
}

const attemptsWith = ({ text, files }: Pick<Candidate, "text" | "files">, val: Task[], repeat: number): Attempt[] =>
  validationAttempts(text, val, repeat).map((attempt) => ({ ...attempt, files }));

function changedCharacters(baseline: string, text: string): number {
  return sum(diffLines(baseline, text).map((part) => (part.added || part.removed ? part.value.length : 0)));
}

/** The validation answers of the skill as it is, and of each finalist. */
class Validation {
  readonly before: Rollout[] = [];
  readonly after: Rollout[][];
  private readonly search: Search;
  private readonly finalists: Candidate[];

  constructor(search: Search, finalists: Candidate[]) {
    this.search = search;
    this.finalists = finalists;
    this.after = finalists.map(() => []);
  }

  /** False when the cap allowed no answers on these tasks. */
  async look(tasks: Task[], repeat: number): Promise<boolean> {
    const { search } = this;
    const versions = [{ text: search.skill.text }, ...this.finalists];
    const val = tasks.slice(0, Math.floor(search.room() / versions.length));
    if (val.length === 0) return false;
    search.emit({ type: "stage", stage: "select", detail: `checking on ${counted(val.length, "validation task")}` });
    try {
      const rollouts = await search.evaluate(versions.flatMap((version) => attemptsWith(version, val, repeat)));
      for (const [index, arm] of [this.before, ...this.after].entries())
        arm.push(...rollouts.slice(index * val.length, (index + 1) * val.length));
      return true;
    } catch (error) {
      if (error instanceof CapReached) return false;
      throw error;
    }
  }

  /** Undefined for a finalist with no task to compare on. */
  gains(): (number | undefined)[] {
    return this.after.map((arm) => compareArms(this.before, arm).interval?.gain);
  }
}

/** Adds validation answers to what the search measured, a few at a time, until it is clear whether the holdout is worth its cost. */
async function isConfirmed(search: Search, finalist: Candidate, expected: Expected): Promise<boolean> {
  if (expected.gain > ERRORS.certain * expected.error) return true;
  const validation = new Validation(search, [finalist]);
  const first = expected.gain > LARGE_GAIN ? FIRST_LOOK.large : FIRST_LOOK.small;
  const looks = [
    { tasks: search.val.slice(0, first), repeat: 0 },
    { tasks: search.val.slice(first), repeat: 0 },
    ...[1, 2].map((repeat) => ({ tasks: search.val.slice(0, FIRST_LOOK.small), repeat })),
  ];
  const searchWeight = 1 / Math.max(expected.error, LEAST_ERROR) ** 2;
  let isLikely = expected.gain > ERRORS.last * expected.error;
  for (const { tasks, repeat } of looks.filter((look) => look.tasks.length > 0)) {
    const [gain] = (await validation.look(tasks, repeat)) ? validation.gains() : [];
    // Lost answers are no evidence against a finalist.
    if (gain === undefined) break;
    // The difference of two grades has a variance of at most a half.
    const weight = 2 * sum(validation.before.filter(isScored).map(({ grades }) => grades.length));
    const errors = (searchWeight * expected.gain + weight * gain) / Math.sqrt(searchWeight + weight);
    isLikely = gain > 1e-9 && errors > ERRORS.last;
    if (errors < ERRORS.refuse || (isLikely && errors > ERRORS.accept)) break;
  }
  return isLikely;
}

/**
 * The finalist that gains most on the validation tasks, the smaller diff when they are close; undefined when none gains.
 * One unlucky sample should not discard a search, so a first round without a gain gets a second.
 */
export async function chooseFinalist(search: Search, finalists: Candidate[]): Promise<Candidate | undefined> {
  const size = ({ text }: Candidate): number => changedCharacters(search.skill.text, text);
  const bySize = finalists.toSorted((a, b) => size(a) - size(b));
  const [smallest] = bySize;
  if (!smallest) return undefined;
  if (smallest.expected && bySize.length === 1)
    return (await isConfirmed(search, smallest, smallest.expected)) ? smallest : undefined;

  const validation = new Validation(search, bySize);
  for (let repeat = 0; repeat < MOST_SAMPLES; repeat++) {
    if (!(await validation.look(search.val, repeat))) return repeat === 0 ? smallest : undefined;
    const measured = validation.gains();
    // Lost answers are no evidence against a finalist, so the holdout decides.
    if (measured.every((gain) => gain === undefined)) return smallest;
    const gains = measured.map((gain) => gain ?? 0);
    const best = Math.max(...gains);
    if (best > 1e-9) return bySize[gains.findIndex((gain) => gain > 1e-9 && gain >= best - WORTH_MORE_LINES)];
  }
  return undefined;
}
