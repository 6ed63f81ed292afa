import { findCredentials } from "../../core/secrets.ts";
import { DAY } from "../../core/time.ts";
import { WELL_ENOUGH } from "../../health/assess.ts";
import type { Finding } from "../../health/finding.ts";
import { between, isEffective, isJudged } from "../../health/use.ts";
import { curable, worthOfFix } from "../../health/worth.ts";
import type { RunEvent } from "../../memory/journal-events.ts";
import { isAbout, isBaselineOf, isCandidateOf, isTextOf, offersChange, ownRuns } from "../../memory/proposals.ts";
import { percent } from "../../reports/format.ts";
import type { Reason } from "../../reports/intent-record.ts";
import { askedFor, type Grounds, reasonsFrom } from "../intents/choose.ts";
import { cooldownInWords, foundNoFailure, type Tries, triesOn } from "../intents/tries.ts";
import type { AuditOptions } from "./options.ts";
import { rankOf } from "./strategy.ts";
import type { Case, Survey } from "./survey.ts";

/** After this many tries on one text in a quarter, more of the same is unlikely to help. */
const MOST_TRIES = 3;
const QUARTER = 91 * DAY;

/** A skill that calls for a run, and that nothing bars from one. */
export interface Nominee extends Case, Grounds {
  reason: Reason;
  worth: number;
}

export interface Triage {
  /** The most pressing first. */
  nominees: Nominee[];
  /** Why a skill that calls for something is left alone, by its path. */
  skipped: Map<string, string>;
}

const isUrgent = ({ trigger }: Finding): boolean => trigger === "urgent_correction";

/** To harden is to act before a trigger trips, on a skill that is only watched. */
function weakSpots({ health, uses }: Case, { now, windowDays }: Survey): Finding[] {
  const rate = health.figures.effective_rate ?? 1;
  const spoiled = between(uses, now - windowDays * DAY).filter((use) => isJudged(use) && !isEffective(use));
  const weak: Finding = { trigger: "low_quality", summary: `its effective rate is ${percent(rate)}`, uses: spoiled };
  return [...(rate < WELL_ENOUGH ? [weak] : []), ...health.findings.filter(({ isolated }) => isolated)];
}

function whyBarred({ skill, proposals }: Case): string | undefined {
  if (skill.ownedByHost) return `its host owns it: ${skill.ownedByHost}`;
  if (findCredentials(skill.text).length > 0) return "it holds a credential, which must not be sent";
  if (proposals.open.some(({ state }) => state === "waiting")) return "a proposal for it has not been reviewed";
  return undefined;
}

function reasonFor(signals: Grounds, options: AuditOptions): Reason | string {
  if (options.intent) return askedFor(options.intent, signals);
  const called = reasonsFrom(signals);
  const rank = ({ name }: Reason): number | undefined => rankOf(name, options);
  const allowed = called.filter((reason) => rank(reason) !== undefined);
  const [plain] = allowed.filter(({ name }) => name !== "explore").sort((a, b) => (rank(a) ?? 0) - (rank(b) ?? 0));
  if (!plain) return `it calls for ${called.at(-1)?.name}, which the strategy ${options.strategy} leaves out`;
  return allowed.find(({ name }) => name === "explore") ?? plain;
}

const hasNewsSince = (findings: Finding[], { at }: RunEvent): boolean =>
  findings.some(({ uses, requests = [] }) => [...uses, ...requests].some((each) => each.at > Date.parse(at)));

/** A run of this audit that gained nothing is followed up in its next cycle, unless its tasks must stay and show nothing. */
const invitesAnother = (last: RunEvent, { gainless }: Tries, startedAt: number): boolean =>
  Date.parse(last.at) >= startedAt &&
  gainless.at(-1)?.key === last.key &&
  !(foundNoFailure(last) && last.source !== "synthetic");

function consider(sick: Case, findings: Finding[], survey: Survey, terms: Terms): Nominee | string {
  const { skill } = sick;
  const { journal, now } = survey;
  const barred = whyBarred(sick);
  if (barred) return barred;
  const tries = triesOn(skill, journal, now);
  const reason = reasonFor({ findings, tries }, terms.options);
  if (typeof reason === "string") return reason;

  const last = ownRuns(journal, skill).at(-1);
  const unchanged = last && (isBaselineOf(last, skill) || (offersChange(last) && isCandidateOf(last, skill)));
  // Someone who marks a correction as urgent has asked for one more try.
  const isPressed = last !== undefined && hasNewsSince(findings.filter(isUrgent), last);
  if (tries.coolsUntil && !isPressed) return cooldownInWords(tries.coolsUntil);
  if (unchanged && !hasNewsSince(findings, last) && !invitesAnother(last, tries, terms.startedAt)) {
    return "it has not changed since its last run, and there is no new evidence";
  }
  const lately = ({ at }: { at: string }): boolean => now - Date.parse(at) < QUARTER;
  const recent = tries.runs.filter(lately).length;
  if (recent >= MOST_TRIES && reason.name !== "explore" && !isPressed) {
    return `${recent} tries this quarter changed nothing; look at it yourself, or give it golden tasks`;
  }
  const failures = journal.filter(
    (event) =>
      event.type === "unfinished" && event.baseline && isAbout(event, skill) && isTextOf(skill, event.baseline),
  );
  return { ...sick, findings, tries, reason, worth: worthOfFix(findings, recent + failures.filter(lately).length) };
}

interface Terms {
  options: AuditOptions;
  /** When this audit began. */
  startedAt: number;
}

/** The findings that a run would act on, or why there are none. Undefined for a skill that calls for nothing. */
function troubleOf(each: Case, survey: Survey, { strategy, evalSource }: AuditOptions): Finding[] | string | undefined {
  const { status, findings } = each.health;
  const all = [...curable(findings), ...(strategy === "harden" && status === "watch" ? weakSpots(each, survey) : [])];
  // A feature request is nothing without its words, and those are the user's.
  const usable = all.filter(({ requests }) => !requests || evalSource === "sessiondb");
  if (usable.length > 0) return usable;
  if (all.length === 0) return status === "sick" ? "it needs a person, not an edit" : undefined;
  return "a feature request is sent only with --eval-source sessiondb; or run the skill with --intent innovate and a --goal";
}

export function triage(survey: Survey, options: AuditOptions, startedAt: number = survey.now): Triage {
  const { nominees, skipped }: Triage = { nominees: [], skipped: new Map() };
  for (const each of survey.cases) {
    const trouble = troubleOf(each, survey, options);
    const verdict = Array.isArray(trouble) ? consider(each, trouble, survey, { options, startedAt }) : trouble;
    if (typeof verdict === "string") skipped.set(each.skill.path, verdict);
    else if (verdict) nominees.push(verdict);
  }
  const haste = ({ findings }: Nominee): number =>
    findings.some(isUrgent) ? 2 : Number(findings.some(({ queued }) => queued));
  const rank = ({ reason }: Nominee): number => rankOf(reason.name, options) ?? 0;
  nominees.sort((a, b) => haste(b) - haste(a) || rank(a) - rank(b) || b.worth - a.worth);
  return { nominees, skipped };
}
