import { criteriaOf } from "../core/task.ts";
import { isScored, type Rollout, type Scored } from "../scoring/evaluate.ts";
import { describeCriterion } from "../scoring/grade.ts";
import { tally } from "../scoring/tally.ts";
import { share } from "./format.ts";
import { bullets, plain, shown } from "./markdown.ts";
import type { Evidence, RunRecord } from "./run-record.ts";

const CRITERIA_SHOWN = 4;

/** What these criteria ask for, since their ids mean little to a reader. */
function statementsOf({ searchRollouts }: RunRecord, ids: string[]): string[] {
  const criteria = searchRollouts.flatMap(({ attempt }) => criteriaOf(attempt.task));
  return [...new Set(criteria.filter(({ id }) => ids.includes(id)).map(describeCriterion))];
}

export function evidenceBlocks(record: RunRecord, evidence: Evidence): string[] {
  const statements = statementsOf(record, evidence.criteria).map((statement) => plain(shown(statement, 200)));
  const unnamed = statements.length - CRITERIA_SHOWN;
  return [
    `Evidence: on training tasks, these criteria were met ${share(evidence.without)} times without it, and ${share(evidence.with)} with it:`,
    bullets([...statements.slice(0, CRITERIA_SHOWN), ...(unnamed > 0 ? [`and ${unnamed} more`] : [])]),
  ];
}

/**
 * A task on which the evolved file itself meets more of these criteria than the baseline does. The answers of the
 * edit's own trial are second best, since they also show the edits that were rejected later.
 */
export function exampleOf(record: RunRecord, { criteria, example }: Evidence): Evidence["example"] {
  const answersOf = (text: string, onHoldout: Rollout[] = []): Scored[] =>
    record.searchRollouts
      .flatMap(({ attempt, rollout }) => (attempt.skillText === text ? [rollout] : []))
      .concat(onHoldout)
      .filter(isScored);
  const evolved = answersOf(record.evolvedText, record.holdout?.arms.candidate);
  const final = answersOf(record.skill.text, record.holdout?.arms.baseline)
    .flatMap((before) => evolved.filter(({ task }) => task === before.task).map((after) => ({ before, after })))
    .find(({ before, after }) => tally([after], criteria).met > tally([before], criteria).met);
  return final ?? example;
}
