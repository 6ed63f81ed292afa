import { DAY } from "../core/time.ts";
import type { Counts, FollowUpReport } from "../reports/audit-record.ts";
import { sameTopic, type Topic, topicOf } from "./complaints.ts";
import { FEWEST_USES, fellBack, figuresOf } from "./figures.ts";
import { between, isEffective, isJudged, type Use } from "./use.ts";
import { harmOf } from "./worth.ts";

/** How much real use is compared, on each side of a merge. */
export const FOLLOW_UP_MS = 28 * DAY;
/** A smaller move in the harm of an average use is no change. */
const NOTICEABLE = 0.1;

type Observed = Pick<FollowUpReport, "before" | "after" | "observation" | "corrections_not_recurred">;

type IsSlow = (use: Use) => boolean;

function countsOf(uses: Use[], isSlow: IsSlow): Counts {
  const { failures, corrections } = figuresOf(uses);
  return {
    uses: uses.length,
    failures,
    corrections,
    fallbacks: uses.filter(fellBack).length,
    slow: uses.filter(isSlow).length,
  };
}

/** A dead source or slowness spoils no result, so its cure shows only in the detours and the time. */
function meanHarm(uses: Use[], isSlow: IsSlow): number {
  const troubled = uses.filter((use) => !isEffective(use) || fellBack(use) || isSlow(use));
  return troubled.reduce((sum, use) => sum + harmOf(use), 0) / uses.length;
}

const topicsOf = (uses: Use[]): Topic[] => uses.flatMap(({ correction }) => (correction ? [topicOf(correction)] : []));

function notRecurred(before: Use[], after: Use[]): number | null {
  const [earlier, later] = [topicsOf(before), topicsOf(after)];
  if (earlier.length === 0) return null;
  return earlier.filter((topic) => !later.some((other) => sameTopic(topic, other))).length / earlier.length;
}

/** Compares real use since a merge with the same length of time before it, a week at least. */
export function observeMerge(uses: Use[], mergedAt: number, now: number, slowSeconds: number): Observed {
  const isSlow: IsSlow = ({ seconds = 0 }) => seconds > slowSeconds;
  const judged = uses.filter(isJudged);
  const span = Math.min(FOLLOW_UP_MS, Math.max(now - mergedAt, 0));
  const after = between(judged, mergedAt, mergedAt + FOLLOW_UP_MS);
  const justBefore = between(judged, mergedAt - Math.max(span, 7 * DAY), mergedAt);
  const before = justBefore.length >= FEWEST_USES ? justBefore : between(judged, mergedAt - FOLLOW_UP_MS, mergedAt);
  const counts = { before: countsOf(before, isSlow), after: countsOf(after, isSlow) };
  if (after.length < FEWEST_USES || before.length === 0) {
    return { ...counts, observation: "too_few_uses", corrections_not_recurred: null };
  }
  const change = meanHarm(after, isSlow) - meanHarm(before, isSlow);
  const observation = Math.abs(change) < NOTICEABLE ? "unchanged" : change < 0 ? "fell" : "rose";
  return { ...counts, observation, corrections_not_recurred: notRecurred(before, after) };
}
