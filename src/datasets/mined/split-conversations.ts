import { seededOrder } from "../../core/hash.ts";
import { SPLIT_NAMES, type Splits, type Task } from "../../core/task.ts";
import { fingerprint } from "../../core/task-fingerprint.ts";
import type { Pinned } from "../dataset.ts";
import { protectHoldout } from "../split.ts";
import { mapSplits } from "../splits.ts";
import type { Exchange } from "./exchanges.ts";

/** A correction in the holdout teaches nothing, so this many corrected conversations go to training first. */
const TAUGHT_FIRST = 2;

/** Stands beside its task, so that one request stays in one split whatever its tools returned. */
const requestAlone = (task: Task): Task => ({ ...task, id: `${task.id}:request`, tools: undefined });

/**
 * Places new real tasks beside the saved ones. All start in the holdout, and conversations leave it one at a time,
 * each with its near-duplicates, until half of the real tasks are left.
 */
export function splitConversations(
  exchanges: Exchange[],
  saved: Splits,
  { seed, pinned }: { seed: number; pinned: Pinned },
): Splits {
  const savedIds = new Set(SPLIT_NAMES.flatMap((name) => saved[name].map(({ id }) => id)));
  const fresh = exchanges.map(({ task }) => task).filter(({ id }) => !savedIds.has(id));
  const isReal = ({ id, source }: Task): boolean => source === "sessiondb" && !id.endsWith(":request");
  const start = mapSplits((name) =>
    [...saved[name], ...(name === "holdout" ? fresh : [])].flatMap((task) =>
      isReal(task) && task.tools ? [task, requestAlone(task)] : task,
    ),
  );
  let { splits } = protectHoldout(start, pinned);

  const realIn = (tasks: Task[]): number => tasks.filter(isReal).length;
  const half = realIn(Object.values(splits).flat()) / 2;
  const settled = splits.holdout.filter((task) => savedIds.has(task.id) || pinned.has(fingerprint(task)));
  const corrected = new Set(exchanges.filter(({ complaints }) => complaints.length > 0).map(({ task }) => task.group));
  const taught = (): number => new Set(splits.train.map(({ group }) => group).filter((id) => corrected.has(id))).size;
  const groups = seededOrder([...new Set(fresh.map(({ group }) => group))], seed, String);

  const release = (group: string | undefined, mustTeach: boolean): void => {
    const leaving = splits.holdout.filter((task) => task.group === group);
    if (leaving.length === 0) return;
    const to = mustTeach || realIn(splits.train) <= 2 * realIn(splits.val) + 1 ? "train" : "val";
    const holdout = splits.holdout.filter((task) => task.group !== group);
    const next = protectHoldout({ ...splits, holdout, [to]: [...splits[to], ...leaving] }, pinned).splits;
    const isCloser = Math.abs(realIn(next.holdout) - half) < Math.abs(realIn(splits.holdout) - half);
    // With a handful of real tasks, a second lesson is not worth a holdout of one.
    const emptiesHoldout = realIn(splits.train) >= 2 && realIn(next.holdout) < 2;
    if (((mustTeach && !emptiesHoldout) || isCloser) && settled.every((task) => next.holdout.includes(task)))
      splits = next;
  };
  for (const group of groups) if (corrected.has(group) && taught() < TAUGHT_FIRST) release(group, true);
  for (const group of groups) if (realIn(splits.holdout) > half) release(group, false);
  return mapSplits((name) => splits[name].filter((task) => fresh.includes(task)));
}
