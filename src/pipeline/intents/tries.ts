import { DAY } from "../../core/time.ts";
import type { JournalEvent, RunEvent } from "../../memory/journal-events.ts";
import { isBaselineOf, ownRuns } from "../../memory/proposals.ts";
import { OUT_OF_ROOM } from "../../optimizers/search.ts";
import { NOT_REPRODUCED } from "../../reports/intent-record.ts";
import type { Skill } from "../../skills/skill.ts";
import { isNamedGoal } from "../goals/names.ts";

/** After one fruitless exploration. Each further one doubles it. */
const COOLDOWN_DAYS = 28;

/** What has been tried on a skill's present text. */
export interface Tries {
  /** Oldest first. A repeated run is one try. */
  runs: RunEvent[];
  /** Those since the last gain, but for any that the cap cut short or that had a named goal, with its own search. */
  gainless: RunEvent[];
  /** When the cooldown after a fruitless exploration ends, if one is on. */
  coolsUntil?: number;
}

/** Its tasks showed nothing to fix, so no search on them can gain. */
export const foundNoFailure = ({ verdict, why, trainScore }: RunEvent): boolean =>
  verdict === "unchanged" && (why === NOT_REPRODUCED || trainScore === 1);

export function triesOn(skill: Skill, journal: JournalEvent[], now: number): Tries {
  const byKey = new Map<string, RunEvent>();
  for (const run of ownRuns(journal, skill).filter((each) => isBaselineOf(each, skill))) {
    // A repeat must not restart a cooldown, though under a higher cap it may reach another verdict.
    byKey.set(run.key, { ...run, at: byKey.get(run.key)?.at ?? run.at });
  }
  const runs = [...byKey.values()];
  const gainless = runs
    .slice(runs.findLastIndex(({ verdict }) => verdict === "improved") + 1)
    .filter(({ why, goal }) => why !== OUT_OF_ROOM && !isNamedGoal(goal));
  const ends = gainless
    .filter(({ intent }) => intent === "explore")
    .map(({ at }, earlier) => Date.parse(at) + COOLDOWN_DAYS * DAY * 2 ** earlier);
  return { runs, gainless, coolsUntil: ends.findLast((end) => end > now) };
}

export const cooldownInWords = (until: number): string =>
  `exploring brought no gain, so it cools down until ${new Date(until).toISOString().slice(0, 10)}`;
