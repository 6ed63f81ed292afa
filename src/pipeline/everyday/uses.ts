import type { Finding } from "../../health/finding.ts";
import { isOutageText } from "../../health/results.ts";
import type { Thresholds } from "../../health/thresholds.ts";
import { findingsInUse } from "../../health/triggers.ts";
import { between, isJudged, type Use } from "../../health/use.ts";
import type { Outcome } from "../../memory/everyday/events.ts";
import { isComplaint, type Signal } from "../../memory/everyday/signals.ts";

/** An entry that says it recurred a thousand times weighs no more than this. */
const MOST_REPEATS = 10;

export function useOfOutcome({ at, result, note, seconds, score }: Outcome): Use {
  const measured = { at, seconds, score, tools: [] };
  if (result === "success") return { ...measured, outcome: "completed" };
  return isOutageText(note ?? "")
    ? { ...measured, outcome: "outage" }
    : { ...measured, outcome: "failed", error: note ?? "failed" };
}

export function usesOfSignal(signal: Signal): Use[] {
  const { at, kind, text, cause, times } = signal;
  if (!isComplaint(signal)) return [];
  const words = text || cause;
  return Array.from({ length: Math.min(times, MOST_REPEATS) }, () =>
    kind === "error"
      ? { at, outcome: "failed", error: words, tools: [] }
      : { at, outcome: "completed", correction: words, tools: [] },
  );
}

export const oldestFirst = (uses: Use[]): Use[] => uses.toSorted((a, b) => a.at - b.at);

/** What the audit's own triggers find in the uses since `from`. */
export function findingsSince(uses: Use[], from: number, thresholds: Thresholds): Finding[] {
  const all = uses.filter(isJudged);
  return findingsInUse({ all, recent: between(all, from), thresholds });
}
