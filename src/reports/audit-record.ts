import type { DiscoveryRecord } from "./discovery-record.ts";
import type { IntentStatement } from "./intent-record.ts";
import type { EvalSource, Verdict } from "./run-record.ts";

export type TriggerName =
  | "consecutive_failures"
  | "slow"
  | "low_quality"
  | "repeated_correction"
  | "urgent_correction"
  | "feature_request"
  | "repeated_error"
  | "silent"
  | "invalid"
  | "dead_source"
  | "unused"
  | "overlap";

/** `watch` has no fault that a trigger names, but is not well. `unknown` has too little evidence to say. */
export type HealthStatus = "healthy" | "watch" | "sick" | "unknown";

/** One skill's use in one period. Rates are shares of the uses whose outcome is known, and null when those are too few. */
export interface HealthFigures {
  uses: number;
  /** Uses that a model provider's trouble cut short. They count in no rate and no trigger. */
  outages: number;
  failures: number;
  corrections: number;
  completion_rate: number | null;
  effective_rate: number | null;
  fallback_rate: number | null;
  median_seconds: number | null;
}

export interface SkillReport extends HealthFigures {
  name: string;
  path: string;
  status: HealthStatus;
  triggers: TriggerName[];
  evidence: { trigger: TriggerName; summary: string }[];
  /** What loading the skill adds to a prompt, each time. */
  tokens: number;
  /** The effective rate, against the period before. */
  trend: "better" | "steady" | "worse" | "unknown";
  /** Why a skill that calls for a run was not chosen. */
  skipped?: string;
}

/** A skill that the audit chose to evolve. */
export interface EvolutionReport {
  name: string;
  path: string;
  /** From 1. */
  cycle: number;
  intent: IntentStatement;
  goal: string;
  source: EvalSource;
  notes: string[];
  estimate_usd: number | null;
  cap_usd: number;
  /** `planned` when the audit only assessed. */
  outcome: Verdict | "failed" | "planned";
  error?: string;
  /** Why it proved no gain. */
  why?: string;
  baseline_score?: number | null;
  evolved_score?: number | null;
  cost_usd?: number | null;
  folder?: string;
}

/** A run whose change nobody has merged or dismissed. It is `stale` once the skill has changed in some other way. */
export interface ProposalReport {
  name: string;
  path: string;
  /** Absent for a change to a skill. */
  action?: "draft" | "merge" | "retire";
  state: "waiting" | "stale";
  /** What its run aimed for, if not plain quality. Absent for a private goal. */
  goal?: string;
  verdict: Verdict;
  proposed_at: string;
  baseline_score: number | null;
  evolved_score: number | null;
  folder: string;
}

export type Counts = Pick<HealthFigures, "uses" | "failures" | "corrections"> & { fallbacks: number; slow: number };

/** What real use showed around a merge. It is an observation: much else changes from one week to the next. */
export interface FollowUpReport {
  name: string;
  path: string;
  merged_at: string;
  /** How many of the proposal's changes the skill held when the merge was noticed. */
  changes: { merged: number; proposed: number };
  before: Counts;
  after: Counts;
  observation: "too_few_uses" | "fell" | "unchanged" | "rose";
  /** Of the corrections made before the merge, the share that nobody made again. */
  corrections_not_recurred: number | null;
  /** The skill as it was before. */
  baseline: string;
}

/** An audit's JSON report. All text in it that comes from conversations is redacted. */
export interface AuditRecord {
  format: 1;
  at: string;
  window_days: number;
  shard: string | null;
  /** Why nothing was evolved, when the audit only assessed. */
  assess_only: "dry run" | "no key" | null;
  resumed: boolean;
  strategy: string;
  /** `stopped` is null when the audit only assessed, and so planned its first cycle alone. */
  cycles: { most: number; run: number; stopped: string | null };
  sense: { conversations: number; scheduled_runs: number; uses: number; outages: number; skipped_records: number };
  skills: SkillReport[];
  evolved: EvolutionReport[];
  discovery: DiscoveryRecord;
  cap_usd: number;
  /** All that the audit paid, before an interruption too. */
  cost_usd: number | null;
  proposals: ProposalReport[];
  /** What was proposed for AGENTS.md or CLAUDE.md, in sentences that quote nobody. */
  agent_rules: string[];
  follow_ups: FollowUpReport[];
  notices: string[];
}

/** This many in a row end an audit. It is enough for two tries and an exploration. */
export const CYCLES_WITHOUT_GAIN = 3;

/** No edit to the skill's text can be shown to cure these, so they are never paid for. */
export const NEEDS_A_PERSON: ReadonlyMap<TriggerName, string> = new Map([
  ["silent", "check the job's sources"],
  ["invalid", "repair the skill"],
  ["overlap", "merge the two, or tell them apart"],
  ["unused", "remove it if you no longer need it"],
]);
