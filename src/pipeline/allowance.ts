/** Answers a holdout task gets in full: two an arm, and one with no skill. */
const FULL_ANSWERS = 5;
/** Holdout tasks whose cost is set aside before the search, and the most that are ever run. */
const RESERVED_TASKS = 48;
export const MOST_TASKS = 200;
/** About the smallest search that can find and test an edit. */
const SMALLEST_SEARCH = 24;
/** The pool from which a search picks the few dozen tasks that it runs. */
export const MOST_TRAIN_TASKS = 500;
/** Validation only picks among a few finalists, which more tasks would not change. */
export const MOST_VAL_TASKS = 24;

export interface HoldoutDesign {
  tasks: number;
  repeats: 1 | 2;
  noSkill: boolean;
}

/** How many of the answers that a cap affords go to the holdout. A tight cap shrinks the search first, then the holdout. */
export function holdoutReserve(affordable: number, holdoutTasks: number): number {
  const tasks = Math.min(holdoutTasks, RESERVED_TASKS);
  const least = Math.min(2 * tasks, Math.floor(affordable / 2));
  return Math.max(least, Math.min(FULL_ANSWERS * tasks, affordable - SMALLEST_SEARCH));
}

/** The best holdout that the answers left can buy: it gives up the no-skill arm, then the repeats, then tasks. */
export function designHoldout(affordable: number, holdoutTasks: number): HoldoutDesign {
  const reserved = Math.min(holdoutTasks, RESERVED_TASKS);
  const answersEach = [FULL_ANSWERS, 4, 3].find((answers) => answers * reserved <= affordable) ?? 2;
  return {
    tasks: Math.max(0, Math.min(holdoutTasks, MOST_TASKS, Math.floor(affordable / answersEach))),
    repeats: answersEach >= 4 ? 2 : 1,
    noSkill: answersEach % 2 === 1,
  };
}

export const answersIn = ({ tasks, repeats, noSkill }: HoldoutDesign): number =>
  tasks * (2 * repeats + Number(noSkill));

export interface Spend {
  calls: number;
  cost: number | null;
}

/** How many graded answers fit in what is left of a cap. */
export function affordableAnswers(cap: { calls: number; cost: number }, used: Spend, each: Spend): number {
  const byCalls = (cap.calls - used.calls) / Math.max(1, each.calls);
  const byCost = each.cost ? (cap.cost - (used.cost ?? 0)) / each.cost : Number.POSITIVE_INFINITY;
  return Math.max(0, Math.floor(Math.min(byCalls, byCost)));
}
