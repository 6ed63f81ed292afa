import type { HealthFigures, SkillReport } from "../reports/audit-record.ts";
import { isEffective, isJudged, type Use } from "./use.ts";

/** With fewer uses of known outcome than this, there is no rate and no verdict of health. */
export const FEWEST_USES = 3;
/** A smaller move in the effective rate is steady. */
const TREND_STEP = 0.15;

/** The upper median, of the uses that were timed. */
export function medianSeconds(uses: Use[]): number | null {
  const times = uses.flatMap(({ seconds }) => seconds ?? []).sort((a, b) => a - b);
  return times[Math.floor(times.length / 2)] ?? null;
}

/** A tool failed, and the agent got there another way. */
export const fellBack = (use: Use): boolean => use.outcome === "completed" && use.tools.some(({ error }) => error);

export function figuresOf(uses: Use[]): HealthFigures {
  const judged = uses.filter(isJudged);
  const rate = (holds: (use: Use) => boolean): number | null =>
    judged.length < FEWEST_USES ? null : judged.filter(holds).length / judged.length;
  return {
    uses: uses.length,
    outages: uses.filter(({ outcome }) => outcome === "outage").length,
    failures: judged.filter(({ outcome }) => outcome === "failed").length,
    corrections: judged.filter(({ correction }) => correction).length,
    completion_rate: rate(({ outcome }) => outcome === "completed"),
    effective_rate: rate(isEffective),
    fallback_rate: rate(fellBack),
    median_seconds: medianSeconds(judged),
  };
}

export function trendOf(earlier: HealthFigures, later: HealthFigures): SkillReport["trend"] {
  if (earlier.effective_rate === null || later.effective_rate === null) return "unknown";
  const change = later.effective_rate - earlier.effective_rate;
  if (Math.abs(change) < TREND_STEP) return "steady";
  return change > 0 ? "better" : "worse";
}
