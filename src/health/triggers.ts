import { excerpt } from "../core/excerpt.ts";
import { groupsOf } from "../core/groups.ts";
import { counted, score } from "../reports/format.ts";
import { sameTopic, topicOf } from "./complaints.ts";
import { FEWEST_USES, medianSeconds } from "./figures.ts";
import { type Evidence, type Finding, largest, lastRun } from "./finding.ts";
import { isOutageText } from "./results.ts";
import type { Use } from "./use.ts";

const CORRECTIONS_COMPARED = 100;
/** Corrections in different words also count, once there are more of them and they hit this share of uses. */
const OFTEN_CORRECTED = 0.5;
const OFTEN_SLOW = 1 / 3;

export const quoted = (text = ""): string => `"${excerpt(text.replace(/\s+/g, " "), 140)}"`;

function consecutiveFailures({ all, thresholds }: Evidence): Finding[] {
  const uses = lastRun(all, ({ outcome }) => outcome === "failed");
  if (uses.length < thresholds.consecutive_failures) return [];
  const summary = `its last ${counted(uses.length, "use")} failed, most recently with ${quoted(uses.at(-1)?.error)}`;
  return [{ trigger: "consecutive_failures", summary, uses }];
}

function slow({ recent, all, thresholds }: Evidence): Finding[] {
  const uses = recent.filter(({ seconds = 0 }) => seconds > thresholds.slow);
  if (uses.length === 0) return [];
  // In a week of one or two uses a single long one would be the median, so earlier uses make up the number.
  const median = medianSeconds(all.slice(-Math.max(recent.length, FEWEST_USES))) ?? 0;
  const usual = median > thresholds.slow || (uses.length > 1 && uses.length >= OFTEN_SLOW * recent.length);
  const summary = `${uses.length} of ${counted(recent.length, "use")} took over ${thresholds.slow} s; the median is ${Math.round(median)} s`;
  return [{ trigger: "slow", summary, uses, isolated: !usual }];
}

function flawedResults({ recent }: Evidence): Finding[] {
  return [...groupsOf(recent, ({ flaw }) => flaw)].map(([flaw, uses]) => ({
    trigger: "low_quality",
    summary: `${counted(uses.length, `${flaw} result`)} in ${counted(recent.length, "use")}`,
    uses,
  }));
}

function lowScores({ recent, thresholds }: Evidence): Finding[] {
  const scored = recent.filter((use) => use.score !== undefined).slice(-FEWEST_USES);
  const mean = scored.reduce((sum, use) => sum + (use.score ?? 0), 0) / scored.length;
  const uses = scored.filter((use) => (use.score ?? 0) < thresholds.low_quality);
  if (uses.length === 0 || mean >= thresholds.low_quality) return [];
  const summary = `the mean of its last ${counted(scored.length, "recorded score")} is ${score(mean)}`;
  return [{ trigger: "low_quality", summary, uses }];
}

function repeatedCorrection({ recent, thresholds }: Evidence): Finding[] {
  const corrected = recent.filter(({ correction }) => correction);
  const topics = corrected.slice(-CORRECTIONS_COMPARED).map((use) => ({ use, topic: topicOf(use.correction ?? "") }));
  const alike = largest(topics.map((one) => topics.filter((other) => sameTopic(one.topic, other.topic))));
  const often =
    corrected.length > thresholds.repeated_correction && corrected.length >= OFTEN_CORRECTED * recent.length;
  if (!often && alike.length < thresholds.repeated_correction) return [];
  const uses = often ? corrected : alike.map(({ use }) => use);
  const summary = `${uses.length} of ${counted(recent.length, "use")} drew a correction such as ${quoted(alike.at(-1)?.use.correction)}`;
  return [{ trigger: "repeated_correction", summary, uses }];
}

/** The same for an error that differs only in times, ids and counts. Status codes tell errors apart, so they stay. */
export function signatureOf(error: string): string | undefined {
  // A bare exit code, such as grep's for no match, does not say that two failures are one error.
  if (/^(?:exit code \d+:?|failed)\s*$/i.test(error) || isOutageText(error)) return undefined;
  return error
    .toLowerCase()
    .replace(/\b(?=[a-f-]*\d)[\da-f-]{6,}\b|[\d.:]*\d(?: ?m?s\b)?/g, (number) =>
      /^[45]\d\d$/.test(number) ? number : "#",
    )
    .replace(/\s+/g, " ");
}

function errorsOfUse(use: Use): { use: Use; error: string }[] {
  const errors = use.tools.flatMap(({ error }) => error ?? []);
  if (use.error && !errors.includes(use.error)) errors.push(use.error);
  return errors.map((error) => ({ use, error }));
}

function repeatedError({ recent, thresholds }: Evidence): Finding[] {
  const seen = largest([...groupsOf(recent.flatMap(errorsOfUse), ({ error }) => signatureOf(error)).values()]);
  if (seen.length < thresholds.repeated_error) return [];
  const uses = [...new Set(seen.map(({ use }) => use))];
  const summary = `${quoted(seen.at(-1)?.error)} was seen ${counted(seen.length, "time")} in ${counted(uses.length, "use")}`;
  return [{ trigger: "repeated_error", summary, uses }];
}

function silent({ all, thresholds }: Evidence): Finding[] {
  return [...groupsOf(all, ({ job }) => job)].flatMap(([job, runs]) => {
    const uses = lastRun(runs, (run) => run.silent === true);
    const days = new Set(uses.map(({ at }) => new Date(at).toDateString())).size;
    if (days < thresholds.silent) return [];
    return { trigger: "silent", summary: `job ${job} answered [SILENT] ${counted(days, "day")} running`, uses };
  });
}

export function findingsInUse(evidence: Evidence): Finding[] {
  const triggers = [consecutiveFailures, slow, flawedResults, lowScores, repeatedCorrection, repeatedError, silent];
  return triggers.flatMap((trigger) => trigger(evidence));
}
