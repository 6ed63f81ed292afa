import { excerpt } from "../../core/excerpt.ts";
import type { Finding } from "../../health/finding.ts";
import { counted } from "../../reports/format.ts";
import type { IntentName, Reason } from "../../reports/intent-record.ts";
import { cooldownInWords, type Tries } from "./tries.ts";

/** This many runs without gain on one text call for another approach. */
const STUCK_AFTER = 2;
const REQUESTS_TAKEN = 3;

export interface Grounds {
  /** Those that an edit could cure. */
  findings: Finding[];
  tries: Tries;
}

/** Slowness, a wish, or a low score on test tasks, is no failure in use. */
const isFailure = ({ trigger, uses }: Finding): boolean =>
  trigger === "low_quality" ? uses.length > 0 : trigger !== "slow" && trigger !== "feature_request";

const triggersOf = (findings: Finding[]): string[] => [...new Set(findings.map(({ trigger }) => trigger))];

/** What users asked the skill to do and it cannot, in their own words. */
export const requestedIn = (findings: Finding[]): string =>
  findings
    .flatMap(({ requests = [] }) => requests.map(({ text }) => excerpt(text, 300)))
    .slice(-REQUESTS_TAKEN)
    .join(" ")
    .trim();

const signalNames = ({ findings, tries }: Grounds): string[] => [
  ...triggersOf(findings),
  ...(tries.gainless.length >= STUCK_AFTER ? ["no_gain"] : []),
];

/** Every intent that the signals call for, the most pressing first. */
export function reasonsFrom(signals: Grounds): Reason[] {
  const { findings, tries } = signals;
  const requests = findings.flatMap((finding) => finding.requests ?? []);
  const failures = triggersOf(findings.filter(isFailure));
  const others = triggersOf(findings.filter((finding) => !isFailure(finding) && !finding.requests));
  const isStuck = tries.gainless.length >= STUCK_AFTER && !tries.coolsUntil;
  const calls: [IntentName, string | false][] = [
    ["explore", isStuck && `${counted(tries.gainless.length, "run")} on this text proved no gain`],
    ["repair", failures.length > 0 && `it fails in use (${failures.join(", ")})`],
    ["innovate", requests.length > 0 && `it has ${counted(requests.length, "open feature request")}`],
    ["optimize", others.length > 0 && `it works, but not well enough (${others.join(", ")})`],
  ];
  return calls.flatMap(([name, why]) => (why ? { name, why, signals: signalNames(signals) } : []));
}

export const askedFor = (name: IntentName, signals: Grounds): Reason => ({
  name,
  why: "you asked for it",
  signals: signalNames(signals),
});

/** A single run always runs, so with no signal it optimizes. */
export function reasonForRun(signals: Grounds, { intent, goal }: { intent?: IntentName; goal?: string }): Reason {
  if (intent) return askedFor(intent, signals);
  const optimize = (why: string): Reason => ({ name: "optimize", why, signals: signalNames(signals) });
  if (goal) return optimize("you gave a goal");
  const { coolsUntil } = signals.tries;
  const reason = reasonsFrom(signals)[0] ?? optimize("no failure or feature request is on record");
  return coolsUntil ? { ...reason, why: `${reason.why}; ${cooldownInWords(coolsUntil)}` } : reason;
}
