import { DAY } from "../../core/time.ts";
import type { Finding } from "../../health/finding.ts";
import type { Thresholds } from "../../health/thresholds.ts";
import type { Use } from "../../health/use.ts";
import type { Outcome, TriggerEvent } from "../../memory/everyday/events.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import { AUDIT_DEFAULTS } from "../audit/options.ts";
import { SAME_MOMENT_MS } from "./from-scan.ts";
import { findingsSince, oldestFirst, useOfOutcome } from "./uses.ts";

/** A record that was made during a scanned turn is that same use, of which the agent knows best how it went. */
export function withOutcomes(scanned: Use[], outcomes: Outcome[]): Use[] {
  const uses = [...scanned];
  const recorded = new Set<number>();
  let during = -1;
  for (const own of oldestFirst(outcomes.map(useOfOutcome))) {
    while ((scanned[during + 1]?.at ?? Number.POSITIVE_INFINITY) <= own.at) during++;
    const turn = scanned[during];
    if (turn && !recorded.has(during) && own.at <= turn.at + (turn.seconds ?? 0) * 1000 + SAME_MOMENT_MS) {
      recorded.add(during);
      uses[during] = {
        ...turn,
        outcome: own.outcome,
        error: own.error,
        score: own.score,
        seconds: own.seconds ?? turn.seconds,
      };
    } else uses.push(own);
  }
  return uses;
}

/** The findings as they stood when each trigger was queued. */
export function queuedFindings(queue: TriggerEvent[], recorded: Use[], thresholds: Thresholds): Finding[] {
  return queue.flatMap(({ trigger, at }) => {
    const then = oldestFirst(recorded.filter((use) => use.at <= at));
    return findingsSince(then, at - AUDIT_DEFAULTS.days * DAY, thresholds).filter((each) => each.trigger === trigger);
  });
}

/** What has repeated since the first signal that no audit has seen, even when that was before the audit's window. */
export function pendingFindings(pending: Signal[], uses: Use[], thresholds: Thresholds): Finding[] {
  if (pending.length === 0) return [];
  // A correction is dated a little after the use that drew it.
  const from = pending.reduce((first, { at }) => Math.min(first, at), Number.POSITIVE_INFINITY) - DAY;
  return findingsSince(uses, from, thresholds).filter(
    ({ trigger }) => trigger === "repeated_correction" || trigger === "repeated_error",
  );
}
