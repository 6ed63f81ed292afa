import type { SplitName, Task } from "../core/task.ts";

export function mapSplits<T>(make: (name: SplitName) => T): Record<SplitName, T> {
  return { train: make("train"), val: make("val"), holdout: make("holdout") };
}

export const tasksIn = ({ train, val, holdout }: Record<SplitName, Task[]>): Task[] => [...train, ...val, ...holdout];

export type SizesFor = (count: number) => Record<SplitName, number>;

/** 40 / 20 / 40 of a new dataset. */
export function splitSizes(count: number): Record<SplitName, number> {
  const holdout = Math.round(count * 0.4);
  const val = Math.round(count * 0.2);
  return { train: count - holdout - val, val, holdout };
}
