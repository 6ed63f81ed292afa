import { findCredentials } from "../../core/secrets.ts";
import { DAY } from "../../core/time.ts";
import { curable, worthOfFix } from "../../health/worth.ts";
import { isAbout, isDigestOf, offersChange, ownRuns } from "../../memory/proposals.ts";
import type { Case, Survey } from "./survey.ts";

/** After this many tries on one text in a quarter, more of the same is unlikely to help. */
const MOST_TRIES = 3;
const QUARTER = 91 * DAY;

export interface Candidate extends Case {
  worth: number;
  /** The finished runs on this text. Each new try takes the next seed. */
  earlierRuns: number;
}

export interface Triage {
  /** The most worth fixing first. */
  candidates: Candidate[];
  /** Why a sick skill is left alone, by its path. */
  skipped: Map<string, string>;
}

function consider(sick: Case, { journal, now }: Survey): Candidate | string {
  const { skill, health, proposals } = sick;
  const findings = curable(health.findings);
  if (findings.length === 0) return "it needs a person, not an edit";
  if (skill.ownedByHost) return `its host owns it: ${skill.ownedByHost}`;
  if (findCredentials(skill.text).length > 0) return "it holds a credential, which must not be sent";
  if (proposals.open.some(({ state }) => state === "waiting")) return "a proposal for it has not been reviewed";

  const isLive = isDigestOf(skill.text);
  const runs = ownRuns(journal, skill);
  const last = runs.at(-1);
  const unchanged = last && (isLive(last.baseline) || (offersChange(last) && isLive(last.evolved)));
  if (unchanged && !findings.some(({ uses }) => uses.some(({ at }) => at > Date.parse(last.at)))) {
    return "it has not changed since its last run, and there is no new evidence";
  }

  const onThisText = [...new Map(runs.filter((run) => isLive(run.baseline)).map((run) => [run.key, run])).values()];
  const failures = journal.filter(
    (event) => event.type === "failure" && isAbout(event, skill) && isLive(event.baseline),
  );
  const lately = ({ at }: { at: string }): boolean => now - Date.parse(at) < QUARTER;
  const tries = onThisText.filter(lately).length;
  if (tries >= MOST_TRIES)
    return `${tries} tries this quarter changed nothing; look at it yourself, or give it golden tasks`;
  return {
    ...sick,
    worth: worthOfFix(findings, tries + failures.filter(lately).length),
    earlierRuns: onThisText.length,
  };
}

export function triage(survey: Survey): Triage {
  const { candidates, skipped }: Triage = { candidates: [], skipped: new Map() };
  for (const sick of survey.cases.filter(({ health }) => health.status === "sick")) {
    const verdict = consider(sick, survey);
    if (typeof verdict === "string") skipped.set(sick.skill.path, verdict);
    else candidates.push(verdict);
  }
  return { candidates: candidates.sort((a, b) => b.worth - a.worth), skipped };
}
