import type { Emit } from "../core/events.ts";
import type { SplitName } from "../core/task.ts";
import type { Model } from "../models/chat.ts";
import type { Dataset } from "./dataset.ts";

export interface Workload {
  calls: number;
  promptTokens: number;
  completionTokens: number;
}

/** Tasks that a model has yet to write. Making this plan is free; `build` pays, and saves the dataset. */
export interface PendingTasks {
  path: string;
  sizes: Record<SplitName, number>;
  usesTools: boolean;
  /** Each will be graded by one code check, so no judge is needed. */
  oneCheckEach?: boolean;
  workload: Workload;
  notices: string[];
  build(writer: Model, emit: Emit): Promise<Dataset>;
}

/** Where a run's tasks come from: a dataset that is ready, or one to build. */
export type TaskPlan = Dataset | PendingTasks;

export function sizesOf(plan: TaskPlan): Record<SplitName, number> {
  if (!("splits" in plan)) return plan.sizes;
  const { train, val, holdout } = plan.splits;
  return { train: train.length, val: val.length, holdout: holdout.length };
}
