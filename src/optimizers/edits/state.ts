import type { Task } from "../../core/task.ts";
import type { KeptEdit, RejectedEdit } from "../../reports/run-record.ts";
import { rate } from "../../scoring/tally.ts";
import type { Edit } from "../../skills/skill.ts";
import { type Belief, fitBelief, logitsWith, ratesOf } from "./belief.ts";
import { type Credit, creditEdits, type Standings } from "./credit.ts";
import { add, average, type Draws, zeros } from "./draws.ts";
import type { Ledger } from "./ledger.ts";
import type { Pool } from "./pool.ts";

/** The chance of being wanted at which an edit is kept, and under which it is rejected. */
const KEEP = 0.6;
const REJECT = 0.2;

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
  return belief.cells.reduce(
    (total, cell) => add(total, ratesOf(belief, logitsWith(cell, edits)), cell.weight),
    zeros(),
  );
}

function whyNotKept({ harms, helps }: Credit, { without, with: having }: KeptEdit["evidence"]): string {
  if (harms.length > 0) return `it made ${harms.join(", ")} fail more often`;
  const counts = `${without.met} of ${without.of} without it, ${having.met} of ${having.of} with it`;
  return helps.length > 0 ? `it added too little to the other edits (${counts})` : `it did not help (${counts})`;
}

export function assess(tasks: Task[], pool: Pool, ledger: Ledger): State {
  const belief = fitBelief(tasks, pool.edits, ledger.trials);
  const { credits, atBest } = creditEdits(belief, pool);
  const tried = credits
    .map((credit) => {
      const { edit, helps } = credit;
      const criteria = helps.length > 0 ? helps : credit.claims;
      const rivals = credits.filter((other) => other.helps.some((id) => criteria.includes(id)));
      return { credit, edit, evidence: ledger.evidenceFor(edit, criteria, editsOf(rivals)) };
    })
    .filter(({ evidence }) => evidence.with.of > 0);

  // The model alone keeps nothing: the plain counts, which the report shows, must agree.
  const earned = tried.filter(
    ({ credit, evidence }) => credit.chance >= KEEP && rate(evidence.with) > rate(evidence.without),
  );
  const crowded = new Map<Edit, string>();
  if (earned.length > 0 && pool.objectionTo(editsOf(earned))) {
    const fitting: Edit[] = [];
    for (const { edit } of earned.toSorted((a, b) => b.credit.stake - a.credit.stake)) {
      const why = pool.objectionTo([...fitting, edit]);
      if (why) crowded.set(edit, why);
      else fitting.push(edit);
    }
  }
  const kept = earned.filter(({ edit }) => !crowded.has(edit));
  const others = tried
    .filter((entry) => !kept.includes(entry))
    .map(({ credit, edit, evidence }) => ({
      settled: credit.chance < REJECT || crowded.has(edit),
      rejection: { edit, why: crowded.get(edit) ?? whyNotKept(credit, evidence) },
    }));
  const before = scoresWith(belief, []);
  return {
    belief,
    credits,
    atBest,
    kept: kept.map(({ edit, evidence }) => ({ edit, evidence })),
    rejected: [...pool.refused, ...others.filter(({ settled }) => settled).map(({ rejection }) => rejection)],
    undecided: others.filter(({ settled }) => !settled).map(({ rejection }) => rejection),
    score: average(before),
    gain: add(scoresWith(belief, editsOf(kept)), before, -1),
  };
}
