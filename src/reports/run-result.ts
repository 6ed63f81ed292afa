import type { Metrics } from "./metrics.ts";
import type { RunFiles } from "./run-folder.ts";

/** A finished run: its `metrics.json`, the verdict in plain words, and where its files are. */
export interface RunResult extends Metrics, RunFiles {
  summary: string;
}

export interface ComparisonResult extends RunResult {
  /** False when it is unproven for want of scores, so that a loss could have gone unseen. */
  conclusive: boolean;
}
