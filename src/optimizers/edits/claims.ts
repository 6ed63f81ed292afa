import type { Task } from "../../core/task.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { rate, tally } from "../../scoring/tally.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Question } from "./effect.ts";
import { bearsOn } from "./panel.ts";

/** Edits whose claims overlap. In one candidate their effects cannot be told apart, so they are first tested as one. */
export interface Bundle {
  edits: Edit[];
  criteria: string[];
}

export function bundleByClaim(edits: Edit[]): Bundle[] {
  let bundles: Bundle[] = [];
  for (const edit of edits) {
    const joined = bundles.filter(({ criteria }) => edit.fixes.some((id) => criteria.includes(id)));
    const merged = {
      edits: [...joined.flatMap((bundle) => bundle.edits), edit],
      criteria: [...new Set([...joined.flatMap((bundle) => bundle.criteria), ...edit.fixes])],
    };
    bundles = [...bundles.filter((bundle) => !joined.includes(bundle)), merged];
  }
  return bundles;
}

/**
 * The tasks on which to test a claim. Criteria that fail nearly everywhere are tested on all their tasks, against the
 * answers already paid for. Otherwise only the failing tasks can show a gain, and they need a fresh control.
 */
export function tasksForClaim(criteria: string[], survey: Scored[]): { tasks: Task[] } & Pick<Question, "pickedBy"> {
  const bearing = survey.filter(({ task }) => bearsOn(task, criteria));
  if (bearing.length >= 3 && rate(tally(bearing, criteria)) <= 1 / 3)
    return { tasks: bearing.map(({ task }) => task), pickedBy: [] };
  const failing = bearing.filter((rollout) => rate(tally([rollout], criteria)) < 1);
  return { tasks: failing.map(({ task }) => task), pickedBy: ["from"] };
}
