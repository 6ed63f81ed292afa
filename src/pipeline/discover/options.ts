import type { Thresholds } from "../../health/thresholds.ts";
import type { Shard } from "../audit/options.ts";
import type { SharedOptions } from "../options.ts";

/** `maxCost` caps all the drafts together, and `maxCalls` each. `tasks` is how many a draft is tested on. */
export interface DiscoverOptions extends Omit<SharedOptions, "intent" | "optimizer" | "iterations" | "runTests"> {
  /** List and estimate, and propose nothing. */
  dryRun?: boolean;
  maxDrafts?: number;
  thresholds?: Partial<Thresholds>;
}

/** Of an audit's shards one drafts, and each tidies its own skills. */
export type FindOptions = DiscoverOptions & { shard?: Shard };

export const DISCOVER_DEFAULTS = { maxDrafts: 3, tasks: 24 };
