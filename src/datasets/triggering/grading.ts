import { UsageError } from "../../core/errors.ts";
import { excerpt } from "../../core/excerpt.ts";
import { literally } from "../../core/pattern.ts";
import type { Criterion, Task } from "../../core/task.ts";
import { isOwnRequest, NEAR_MISS, OWN_REQUEST } from "../../scoring/pick-runner.ts";
import type { Skill } from "../../skills/skill.ts";
import { type Dataset, LABEL_PREFIX } from "../dataset.ts";
import { mapSplits } from "../splits.ts";

const YES = /^(?:true|yes|y|1|是)$/i;
const NO = /^(?:false|no|n|0|否)$/i;

/** The task reader turns a column of short answers into criteria. */
const labelOf = ({ expected_behavior, criteria: [first] = [] }: Task): string =>
  (first?.id.startsWith(LABEL_PREFIX) ? first.id.slice(LABEL_PREFIX.length) : expected_behavior) ?? "";

/** Which other skill takes a near miss is not this description's doing, so any pick but this one passes. */
function criterionFor(task: Task, { name }: Skill, path: string): Criterion {
  const label = labelOf(task).normalize("NFKC");
  if (YES.test(label))
    return { id: OWN_REQUEST, text: "The skill is picked for its own request", check: { op: "equals", arg: name } };
  if (NO.test(label)) {
    const arg = `^(?!${literally(name)}$)`;
    return { id: NEAR_MISS, text: "The skill is not picked for another's request", check: { op: "regex", arg } };
  }
  throw new UsageError(`In ${path}, "${excerpt(task.task_input, 60)}" is marked neither true nor false.`, {
    hint: 'A trigger test says whether the skill should be picked, as in {"query": "...", "should_trigger": true}.',
  });
}

/** Gives each request, marked true or false, the check that grades a pick. */
export function withPickChecks(dataset: Dataset, skill: Skill): Dataset {
  const checked = (task: Task): Task => ({ ...task, criteria: [criterionFor(task, skill, dataset.path)] });
  const splits = mapSplits((name) => dataset.splits[name].map(checked));
  const kinds = new Set(splits.holdout.map(isOwnRequest));
  const oneSided = `The holdout has only one kind of request, so a description that is always or never picked would pass. Give both true and false ones.`;
  return { ...dataset, splits, notices: [...dataset.notices, ...(kinds.size === 1 ? [oneSided] : [])] };
}
