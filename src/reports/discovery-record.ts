import type { ProposalReport } from "./audit-record.ts";
import { counted, score } from "./format.ts";
import type { Verdict } from "./run-record.ts";

/** A kind of request that keeps coming up. */
export interface KindReport {
  /** The conversations and records that it came up in. */
  times: number;
  /**
   * `planned` would be drafted by a real run, and `waiting` by a later one or with consent. `reuse` has its skill.
   * `settled` was decided on earlier, and `declined` calls for no skill.
   */
  outcome: Verdict | "planned" | "waiting" | "reuse" | "settled" | "declined" | "failed";
  /** The outcome in fixed words, which quote nobody. */
  summary: string;
  skill?: string;
  /** A new skill, or a section of one that exists. */
  action?: "draft" | "merge";
  folder?: string;
  error?: string;
}

/** A skill to retire, or to merge into another. */
export interface TidyReport {
  action: "merge" | "retire";
  name: string;
  path: string;
  why: string;
  /** Tasks showed it, rather than conversations or wording. */
  measured: boolean;
  /** Absent in a dry run. */
  folder?: string;
}

export interface DiscoveryRecord {
  kinds: KindReport[];
  tidying: TidyReport[];
  /** Why no kind could be drafted, and how to go on. */
  held_back: string | null;
  /** For each draft; null when a price is unknown or nothing is to be drafted. */
  estimate_usd: number | null;
  cost_usd: number | null;
  calls: number;
}

const SUBJECTS = { draft: "new skill", merge: "merge", retire: "retirement" };

export function proposalInWords({ action, verdict, baseline_score, evolved_score }: ProposalReport): string {
  const result = evolved_score === null ? verdict : `${verdict} ${score(baseline_score)} to ${score(evolved_score)}`;
  if (!action) return result;
  if (evolved_score === null) return `${SUBJECTS[action]}, not measured`;
  if (action !== "retire") return `${SUBJECTS[action]}, ${result}`;
  return `${SUBJECTS[action]}, measured: ${score(baseline_score)} with the skill and ${score(evolved_score)} without`;
}

export const tidyingInWords = ({ action, name, why, measured, folder }: TidyReport): string =>
  `${folder ? "Proposed" : "Would propose"} to ${action} ${name} (${measured ? "measured" : "not measured"}): ${why}`;

/** For an audit's report and notification, so they quote nothing. What was settled earlier is no news. */
export function discoveryLines({ kinds, tidying, held_back }: DiscoveryRecord): string[] {
  const waiting = kinds.filter(({ outcome }) => outcome === "waiting").length;
  const next = held_back ?? "They wait for a later run.";
  return [
    ...kinds
      .filter(({ outcome }) => outcome !== "waiting" && outcome !== "settled")
      .map(({ times, summary }) => `A request seen ${counted(times, "time")}: ${summary}`),
    ...(waiting > 0
      ? [`No skill serves ${counted(waiting, "repeated request")}, which evolve-skill discover lists. ${next}`]
      : []),
    ...tidying.map(tidyingInWords),
  ];
}
