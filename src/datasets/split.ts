import { digest, seededOrder } from "../core/hash.ts";
import { nearDuplicateGroups } from "../core/similarity.ts";
import { SPLIT_NAMES, type SplitName, type Splits, type Task } from "../core/task.ts";
import { fingerprint, materialOf } from "../core/task-fingerprint.ts";
import { LABEL_PREFIX, type Pinned } from "./dataset.ts";
import { type SizesFor, splitSizes } from "./splits.ts";

/** Tasks that must share a split. */
interface Family {
  tasks: Task[];
  prints: string[];
}

/**
 * Splits 40 / 20 / 40 by default. Families are lined up in a seeded order in which every label is evenly spread, and the line
 * is cut twice, so a new task moves only those next to a cut. Pinned tasks do not move at all.
 */
export function splitTasks(tasks: Task[], options: { seed: number; pinned: Pinned; sizesFor?: SizesFor }): Splits {
  const { seed, pinned, sizesFor = splitSizes } = options;
  const quota = sizesFor(tasks.length);
  const splits: Splits = { train: [], val: [], holdout: [] };
  const room = (name: SplitName): number => quota[name] - splits[name].length;
  const place = (family: Family, name: SplitName): void => {
    for (const task of family.tasks) splits[name].push(task);
  };

  const free: Family[] = [];
  for (const family of familiesOf(tasks)) {
    const pin = earliest(family.prints.map((print) => pinned.get(print)));
    if (pin) place(family, pin);
    else free.push(family);
  }
  // A family too big for the smallest split goes first, while there is still room for it.
  const isBig = (family: Family): number => Number(family.tasks.length > Math.max(1, quota.val));
  for (const family of lineUp(free, seed).sort((a, b) => isBig(b) - isBig(a))) {
    const fitting = SPLIT_NAMES.find((name) => room(name) >= family.tasks.length);
    place(family, fitting ?? SPLIT_NAMES.reduce((best, name) => (room(name) > room(best) ? name : best)));
  }
  for (const name of SPLIT_NAMES) splits[name] = seededOrder(splits[name], seed, (task) => task.id);
  return splits;
}

/** Keeps a given split, except that a holdout task which the search has seen or will see joins the split that shows it. */
export function protectHoldout(given: Splits, pinned: Pinned): { splits: Splits; notices: string[] } {
  const homes = new Map(SPLIT_NAMES.flatMap((name) => given[name].map((task) => [task, name] as const)));
  const splits: Splits = { train: [...given.train], val: [...given.val], holdout: [] };
  const moved = new Set<Task>();
  const notices: string[] = [];
  for (const { tasks, prints } of familiesOf([...homes.keys()])) {
    const twin = tasks.find((task) => homes.get(task) !== "holdout");
    const home = twin ? homes.get(twin) : earliest(prints.map((print) => pinned.get(print)));
    if (!home || home === "holdout") continue;
    for (const task of tasks.filter((member) => homes.get(member) === "holdout")) {
      const why = twin
        ? `it is a near-duplicate of ${twin.id} or in its group`
        : "an earlier search saw it or its like";
      notices.push(`Task ${task.id} moved from holdout to ${home}: ${why}`);
      splits[home].push(task);
      moved.add(task);
    }
  }
  splits.holdout = given.holdout.filter((task) => !moved.has(task));
  return { splits, notices };
}

/** Where pins disagree, the split that the search sees most of wins: leaking into the holdout is the worse fault. */
function earliest(names: (SplitName | undefined)[]): SplitName | undefined {
  return SPLIT_NAMES.find((name) => names.includes(name));
}

/** Joins near-duplicates, tasks with one fingerprint, and tasks of one `group`. */
function familiesOf(tasks: Task[]): Family[] {
  const familyOf = new Map<Task, Family>();
  const firstWith = new Map<string, Task>();
  const join = (task: Task, key: string): void => {
    if (!firstWith.has(key)) firstWith.set(key, task);
    let [small, large] = [familyOf.get(task), familyOf.get(firstWith.get(key) ?? task)];
    if (!small || !large || small === large) return;
    if (small.tasks.length > large.tasks.length) [small, large] = [large, small];
    for (const print of small.prints) large.prints.push(print);
    for (const member of small.tasks) {
      large.tasks.push(member);
      familyOf.set(member, large);
    }
  };

  nearDuplicateGroups(tasks.map(materialOf)).forEach((indexes, number) => {
    for (const task of indexes.flatMap((index) => tasks[index] ?? [])) {
      const print = fingerprint(task);
      familyOf.set(task, { tasks: [task], prints: [print] });
      join(task, `alike ${number}`);
      join(task, `print ${print}`);
      if (task.group) join(task, `group ${task.group}`);
    }
  });
  return [...new Set(familyOf.values())];
}

/** Gives each family a position from 0 to 1 within its label, and merges the labels by position. */
function lineUp(families: Family[], seed: number): Family[] {
  const strata = new Map<string, Family[]>();
  for (const family of seededOrder(families, seed, ({ prints }) => least(prints))) {
    const label = least(family.tasks.map(labelOf));
    const stratum = strata.get(label) ?? [];
    stratum.push(family);
    strata.set(label, stratum);
  }
  return [...strata]
    .flatMap(([label, stratum]) => {
      const size = stratum.reduce((sum, { tasks }) => sum + tasks.length, 0);
      // Without an offset, every label with a single task would land in the same split.
      const offset = Number.parseInt(digest(seed, label).slice(0, 8), 16) / 2 ** 32;
      let before = 0;
      return stratum.map((family) => {
        const position = (before + offset * family.tasks.length) / size;
        before += family.tasks.length;
        return { family, position };
      });
    })
    .sort((a, b) => a.position - b.position)
    .map(({ family }) => family);
}

function labelOf(task: Task): string {
  return task.criteria?.find(({ id }) => id.startsWith(LABEL_PREFIX))?.id ?? task.category ?? "";
}

function least(values: string[]): string {
  return values.toSorted()[0] ?? "";
}
