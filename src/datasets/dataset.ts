import type { SplitName, Splits } from "../core/task.ts";

export interface Dataset {
  splits: Splits;
  /** The file or folder that the tasks came from. */
  path: string;
  /** What the user should know: skipped lines, tasks that left the holdout, how answers are checked. */
  notices: string[];
}

/** Where earlier runs used each task, by fingerprint. */
export type Pinned = ReadonlyMap<string, SplitName>;

/** A label's criterion has this before the label in its id, so that failures group by label. */
export const LABEL_PREFIX = "answer:";
