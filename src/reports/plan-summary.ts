import type { SplitName } from "../core/task.ts";
import type { Role } from "../models/chat.ts";
import type { Fault } from "../skills/skill.ts";
import type { IntentStatement } from "./intent-record.ts";
import type { EvalSource } from "./run-record.ts";

/** What a dry run returns: the plan that a real run would carry out. */
export interface PlanSummary {
  dry_run: true;
  skill_name: string;
  skill_path: string;
  /** Null for a comparison. */
  intent: IntentStatement | null;
  optimizer: string;
  models: Record<Role, string>;
  /** `ready` is false while a model has yet to write them. */
  tasks: { source: EvalSource; path: string; ready: boolean } & Record<SplitName, number>;
  goal: string;
  /** The holdout is large enough for the verdict `improved`. */
  provable: boolean;
  detectable_gain: number | null;
  estimate: { cost_usd: number | null; calls: number; tokens: number; over_cap: boolean };
  cap: { cost_usd: number; calls: number };
  faults: Fault[];
  notices: string[];
}
