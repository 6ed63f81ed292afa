import type { Task } from "../../core/task.ts";
import type { KeptEdit, RejectedEdit } from "../../reports/run-record.ts";
import { mean } from "../../scoring/statistics.ts";
import { rate } from "../../scoring/tally.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Candidate } from "../search.ts";
import { type Belief, fitBelief, logitsWith, passRates } from "./belief.ts";
import { type Credit, chooseEdits, creditEdits, type Standings } from "./credit.ts";
import { add, average, type Draws, deviation, zeros } from "./draws.ts";
import type { Ledger } from "./ledger.ts";
import type { Pool } from "./pool.ts";

/** The chance of being wanted under which an edit is rejected. */
const REJECT = 0.2;
/** How far a gain on one task may be from the gain on another, as a share of it. */
const TRANSFER = 0.5;

/** Where the search stands. */
export interface State extends Standings {
  belief: Belief;
  kept: KeptEdit[];
  rejected: RejectedEdit[];
  /** Tried, and neither kept nor rejected. */
  undecided: RejectedEdit[];
  /** The score of the skill as it is, and what the kept edits add to it. */
  score: number;
  gain: Draws;
}

export const editsOf = (entries: { edit: Edit }[]): Edit[] => entries.map(({ edit }) => edit);

function scoresWith(belief: Belief, edits: Edit[]): Draws {
  return belief.places.reduce(
    (total, { cells, weight }) =>
      add(
        total,
        passRates(belief, cells, (cell) => logitsWith(cell, edits)),
        weight,
      ),
    zeros(),
  );
}

const criteriaBehind = (belief: Belief, causes: string[]): string[] => [
  ...new Set(causes.flatMap((id) => belief.causes.get(id) ?? []).map(({ criterion }) => criterion)),
];

function whyNotKept(harms: string[], { without, with: having }: KeptEdit["evidence"]): string {
  if (harms.length > 0) return `it made ${harms.join(", ")} fail more often`;
  const counts = `${without.met} of ${without.of} without it, ${having.met} of ${having.of} with it`;
  const rose = rate(having) > rate(without);
  return `${rose ? "it was not shown to add to the other edits" : "it did not help"} (${counts})`;
}

/** Why each of the chosen edits that must go does, when together they break a constraint such as the size limit. */
function crowdedOut(chosen: Credit[], pool: Pool): Map<Edit, string> {
  const crowded = new Map<Edit, string>();
  if (chosen.length === 0 || !pool.objectionTo(editsOf(chosen))) return crowded;
  let fitting: Edit[] = [];
  for (const { edit } of chosen.toSorted((a, b) => b.stake - a.stake)) {
    const why = pool.objectionTo(pool.including(fitting, edit));
    if (why) crowded.set(edit, why);
    else fitting = pool.including(fitting, edit);
  }
  for (const edit of fitting) crowded.delete(edit);
  return crowded;
}

export function assess(tasks: Task[], pool: Pool, ledger: Ledger): State {
  const belief = fitBelief(tasks, pool.edits, ledger.trials, pool.causes);
  const { credits, atBest } = creditEdits(
    belief,
    pool,
    (edit) => pool.overtaken.has(edit) || ledger.losesAnswers(edit),
  );
  const entries = credits.map((credit) => {
    const causes = credit.helps.length > 0 ? credit.helps : credit.claims;
    const rivals = credits.filter(({ chance, claims, helps }) =>
      [...helps, ...(chance > REJECT ? claims : [])].some((id) => causes.includes(id)),
    );
    return { ...credit, evidence: ledger.evidenceFor(credit.edit, criteriaBehind(belief, causes), editsOf(rivals)) };
  });
  // The model alone keeps nothing: the plain counts, which the report shows, must agree.
  const backed = entries.filter(({ evidence }) => rate(evidence.with) > rate(evidence.without));
  const chosenEdits = chooseEdits(belief, backed, pool);
  const chosen = entries.filter(({ edit }) => chosenEdits.includes(edit));
  const crowded = crowdedOut(chosen, pool);
  const kept = chosen.filter(({ edit }) => !crowded.has(edit));

  const others = entries.filter((entry) => !kept.includes(entry) && entry.evidence.with.of > 0);
  const rejections = (settled: boolean): RejectedEdit[] =>
    others
      .filter(({ edit, chance }) => settled === (chance < REJECT || crowded.has(edit)))
      .map((entry) => ({
        edit: entry.edit,
        why: crowded.get(entry.edit) ?? whyNotKept(criteriaBehind(belief, entry.harms), entry.evidence),
      }));
  const before = scoresWith(belief, []);
  return {
    belief,
    credits,
    atBest,
    kept: kept.map(({ edit, evidence }) => ({ edit, evidence })),
    rejected: rejections(true),
    undecided: rejections(false),
    score: average(before),
    gain: add(scoresWith(belief, editsOf(kept)), before, -1),
  };
}

/** What the kept edits should gain on new tasks. The fewer tasks share the criteria that they fix, the less sure that is. */
export function expectedGain({ belief, kept, gain }: State): Candidate["expected"] {
  const fixed = kept.flatMap(({ evidence }) => evidence.criteria);
  const tasksEach = mean(fixed.map((id) => belief.places.filter(({ criterion }) => criterion === id).length)) ?? 1;
  const transfer = (TRANSFER * average(gain)) / Math.sqrt(tasksEach);
  return { gain: average(gain), error: Math.hypot(deviation(gain), transfer) };
}
