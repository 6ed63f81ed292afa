import type { Task } from "../../core/task.ts";
import type { Rollout } from "../../scoring/evaluate.ts";
import type { Fault, Skill } from "../../skills/skill.ts";
import type { Search } from "../search.ts";
import { blockIn, ExampleWriter, examplesIn, withBlock, withoutExamples } from "./examples.ts";

/** A run's constraints, for some baseline and tasks. */
type Constraints = (skill: Skill, tasks: Task[]) => Search["faultsOf"];

const isQuoting = ({ rule }: Fault): boolean => rule === "quotation" || rule === "task-detail";
const isDropping = ({ rule }: Fault): boolean => rule.startsWith("dropped-");

/**
 * The constraints, with the one exception to the rule against quoting tasks. It does not take the optimizer's word: the
 * block is written again from the training tasks that `ran`, and has to come out the same.
 */
export function allowingExamples(
  { skill, train, val, privateTasks }: Pick<Search, "skill" | "train" | "val" | "privateTasks">,
  ran: () => Rollout[],
  constraints: Constraints,
): Search["faultsOf"] {
  const tasks = [...train, ...val];
  const strict = constraints(skill, tasks);
  if (privateTasks) return strict;
  const writer = new ExampleWriter(skill);
  const againstBare = constraints(withoutExamples(skill), tasks);
  const againstToolResults = constraints(
    skill,
    tasks.map((task) => ({ ...task, task_input: "" })),
  );

  function isOurs(block: string): boolean {
    const shown = examplesIn(block);
    const earned = ran()
      .filter(({ task }) => train.includes(task))
      .flatMap((rollout) => writer.from(rollout));
    return block === writer.block(shown) && shown.every((text) => earned.some((example) => example.text === text));
  }

  return (text, files) => {
    const faults = strict(text, files);
    if (!faults.some((fault) => isQuoting(fault) || isDropping(fault)) || !isOurs(blockIn(skill, text))) return faults;
    return [
      ...faults.filter((fault) => !isQuoting(fault) && !isDropping(fault)),
      // The earlier block may go, with its code and links. Nothing else may.
      ...againstBare(withBlock(skill, text, ""), files).filter((fault) => isQuoting(fault) || isDropping(fault)),
      // An answer that passes on a long stretch of a tool result would plant it in the skill.
      ...againstToolResults(text, files).filter(({ rule }) => rule === "quotation"),
    ];
  };
}
