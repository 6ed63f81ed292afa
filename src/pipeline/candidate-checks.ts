import { criteriaOf, type Task } from "../core/task.ts";
import type { Candidate, Search } from "../optimizers/search.ts";
import { describeCriterion } from "../scoring/grade.ts";
import { candidateFaults } from "../skills/constraints.ts";
import type { Fault, Skill } from "../skills/skill.ts";
import type { RunSettings } from "./options.ts";

/** The constraints for one run. `tasks` are those the search may see: a holdout task must not steer it, even by a refusal. */
export function constraintsFor(skill: Skill, tasks: Task[], goal: string | undefined): Search["faultsOf"] {
  const requests = tasks.map((task) => task.task_input);
  const material = tasks.map((task) =>
    [
      ...(task.context ?? []).map((turn) => turn.content),
      ...Object.values(task.files ?? {}),
      ...(task.tools ?? []).flatMap((tool) => tool.calls.map((call) => call.result)),
    ].join("\n"),
  );
  const criteria = new Set(tasks.flatMap(criteriaOf).map(describeCriterion));
  const context = { taskTexts: [...requests, ...material], userTexts: [...requests, ...criteria, goal ?? ""] };
  return (text, files) => candidateFaults(skill, text, context, files);
}

export async function gateFaults(
  skill: Skill,
  { text, files }: Pick<Candidate, "text" | "files">,
  settings: RunSettings,
  signal: AbortSignal,
): Promise<Fault[]> {
  const { runGate } = await import("../scoring/gate.ts");
  const results = await runGate(skill, text, { ...settings, signal }, files);
  return results
    .filter(({ passed }) => !passed)
    .map(({ command, output }) => ({ rule: "gate", message: `${command} failed:\n${output}` }));
}
