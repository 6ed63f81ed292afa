import { criteriaOf } from "../core/task.ts";
import { isScored, type Rollout, type Scored } from "../scoring/evaluate.ts";
import { describeCriterion } from "../scoring/grade.ts";
import { tally } from "../scoring/tally.ts";
import type { Evidence, RunRecord } from "./run-record.ts";

/** What these criteria ask for, since their ids mean little to a reader. */
export function statementsOf({ searchRollouts }: RunRecord, ids: string[]): string[] {
  const criteria = searchRollouts.flatMap(({ attempt }) => criteriaOf(attempt.task));
  return [...new Set(criteria.filter(({ id }) => ids.includes(id)).map(describeCriterion))];
}

/** A task on which the evolved file itself meets more of these criteria than the baseline does. */
export function finalExample(record: RunRecord, criteria: string[]): Evidence["example"] {
  const answersOf = (text: string, onHoldout: Rollout[] = []): Scored[] =>
    record.searchRollouts
      .flatMap(({ attempt, rollout }) => (attempt.skillText === text ? [rollout] : []))
      .concat(onHoldout)
      .filter(isScored);
  const evolved = answersOf(record.evolvedText, record.holdout?.arms.candidate);
  return answersOf(record.skill.text, record.holdout?.arms.baseline)
    .flatMap((before) => evolved.filter(({ task }) => task === before.task).map((after) => ({ before, after })))
    .find(({ before, after }) => tally([after], criteria).met > tally([before], criteria).met);
}
