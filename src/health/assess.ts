import { DAY } from "../core/time.ts";
import type { HealthFigures, HealthStatus, SkillReport, TriggerName } from "../reports/audit-record.ts";
import { counted, score } from "../reports/format.ts";
import { deadSources } from "./dead-sources.ts";
import { figuresOf, trendOf } from "./figures.ts";
import type { FeatureRequest, Finding } from "./finding.ts";
import type { Thresholds } from "./thresholds.ts";
import { findingsInUse, quoted } from "./triggers.ts";
import { between, isJudged, type Use } from "./use.ts";

/** How far before the window a run of failures or silences can begin. */
const LOOK_BACK = 30 * DAY;
/** Claude Code deletes transcripts after 30 days, so its records never reach quite that far. */
const NEARLY = 0.9;
export const WELL_ENOUGH = 0.7;
/** These say nothing of how well the skill does what it is for. */
const ADVICE: TriggerName[] = ["unused", "overlap", "feature_request"];

export interface Period {
  now: number;
  /** Where the window starts. */
  from: number;
}

/** All that is known of one skill. */
export interface Facts {
  text: string;
  /** Every use on record, oldest first. */
  uses: Use[];
  /** When the oldest record that could show a use was made. */
  recordsStart: number;
  /** When a proposal was last merged. Earlier uses were of another text, and trip nothing. */
  mergedAt?: number;
  /** The latest score that the journal has for this very text. */
  scored?: { at: number; score: number };
  /** Triggers that a record tripped since the last audit, however long ago. */
  queued?: Finding[];
  /** The uses that drew a high-priority correction. */
  urgent?: Use[];
  requests?: FeatureRequest[];
  /** Structural faults and missing files. */
  faults: string[];
  /** Its near-duplicates, described. */
  twins: string[];
}

export interface Health {
  status: HealthStatus;
  figures: HealthFigures;
  trend: SkillReport["trend"];
  findings: Finding[];
}

function lowScore({ scored }: Facts, { from }: Period, bar: number): string[] {
  if (!scored || scored.at < from || scored.score >= bar) return [];
  return [`its recorded score of ${score(scored.score)} is under ${score(bar)}`];
}

function disuse({ uses, recordsStart }: Facts, { now }: Period, days: number): string[] {
  const last = uses.at(-1)?.at;
  const idleDays = (now - (last ?? recordsStart)) / DAY;
  if (idleDays < (last === undefined ? NEARLY * days : days)) return [];
  const period = counted(Math.floor(idleDays), "day");
  return [last === undefined ? `no use in the ${period} on record` : `last used ${period} ago`];
}

/** A queued trigger counts although its uses have left the window, unless a merge came after them. */
function withQueued(found: Finding[], { queued = [], mergedAt = 0 }: Facts): Finding[] {
  const open = queued.filter(({ uses }) => uses.length === 0 || uses.some(({ at }) => at >= mergedAt));
  const isAmong = (findings: Finding[], { trigger }: Finding): boolean =>
    findings.some((each) => each.trigger === trigger);
  const all = [...found, ...open.filter((each) => !isAmong(found, each))];
  return all.map((finding) => (isAmong(open, finding) ? { ...finding, queued: true } : finding));
}

function urgency({ urgent = [], mergedAt = 0 }: Facts): Finding[] {
  const uses = between(urgent, mergedAt);
  const summary = `${counted(uses.length, "high-priority correction")}, such as ${quoted(uses.at(-1)?.correction)}`;
  return uses.length > 0 ? [{ trigger: "urgent_correction", summary, uses }] : [];
}

function wishes({ requests = [] }: Facts): Finding[] {
  const summary = `${counted(requests.length, "open request")}, such as ${quoted(requests.at(-1)?.text)}`;
  return requests.length > 0 ? [{ trigger: "feature_request", summary, uses: [], requests }] : [];
}

function statusOf({ effective_rate }: HealthFigures, findings: Finding[]): HealthStatus {
  if (findings.some(({ trigger, isolated }) => !isolated && !ADVICE.includes(trigger))) return "sick";
  if (effective_rate === null) return "unknown";
  return effective_rate < WELL_ENOUGH || findings.length > 0 ? "watch" : "healthy";
}

export function assess(facts: Facts, period: Period, thresholds: Thresholds): Health {
  const { now, from } = period;
  const all = between(facts.uses, Math.max(from - LOOK_BACK, facts.mergedAt ?? 0)).filter(isJudged);
  const evidence = { all, recent: between(all, from), thresholds };
  const stated = (trigger: TriggerName, summaries: string[]): Finding[] =>
    summaries.map((summary) => ({ trigger, summary, uses: [] }));
  const inUse = [...findingsInUse(evidence), ...deadSources(facts.text, evidence)].filter(({ uses }) =>
    uses.some(({ at }) => at >= from),
  );
  const findings = [
    ...urgency(facts),
    ...withQueued(inUse, facts),
    ...wishes(facts),
    ...stated("low_quality", lowScore(facts, period, thresholds.low_quality)),
    ...stated("invalid", facts.faults),
    ...stated("unused", disuse(facts, period, thresholds.unused)),
    ...stated("overlap", facts.twins),
  ];
  const figures = figuresOf(between(facts.uses, from));
  const trend = trendOf(figuresOf(between(facts.uses, from - (now - from), from)), figures);
  return { status: statusOf(figures, findings), figures, trend, findings };
}
