import type { Thresholds } from "../../health/thresholds.ts";
import type { SharedOptions } from "../options.ts";
import type { StrategyName } from "./strategy.ts";

/** Part `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** `maxCost` caps the whole audit, every shard included; `maxCalls` caps each skill. */
export interface AuditOptions extends SharedOptions {
  /** Assess and plan, and evolve nothing. */
  dryRun?: boolean;
  /** The length of the window, in milliseconds. */
  since?: number;
  /** The most skills to evolve in a cycle. */
  top?: number;
  strategy?: StrategyName;
  /** The most times to choose and evolve, all under the one cap. */
  cycles?: number;
  /** The most new skills to draft. */
  maxDrafts?: number;
  shard?: Shard;
  thresholds?: Partial<Thresholds>;
  /** Gets the summary on its standard input. */
  notifyCommand?: string;
}

export const AUDIT_DEFAULTS = { days: 7, top: 5, maxCost: 5, cycles: 1 };

/** What tells one shard's files from another's. */
export const shardSuffix = (shard: Shard | undefined): string => (shard ? `-${shard.index}of${shard.count}` : "");

export const capOf = ({ maxCost = AUDIT_DEFAULTS.maxCost, shard }: AuditOptions): number =>
  maxCost / (shard?.count ?? 1);
