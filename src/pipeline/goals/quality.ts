import { OPTIMIZERS } from "../../optimizers/registry.ts";
import { score } from "../../reports/format.ts";
import { detectableGain, fewestTasksToProve } from "../../scoring/statistics.ts";
import type { Skill } from "../../skills/skill.ts";
import { designHoldout, type HoldoutDesign, holdoutReserve } from "../allowance.ts";
import { constraintsFor } from "../candidate-checks.ts";
import type { RunSettings } from "../options.ts";
import { planTasks } from "../task-source.ts";
import type { Goal, Outlook } from "./goal.ts";

function outlook({ tasks, repeats }: HoldoutDesign, criteria: number, comparisons: number): Outlook {
  const gain = detectableGain(tasks, repeats * criteria, comparisons);
  const statement =
    gain === null
      ? `Too few holdout tasks: ${tasks} cannot prove any gain, which takes at least ${fewestTasksToProve(comparisons)}. The best verdict is "unproven".`
      : `should detect a true gain of ${score(gain)} or more`;
  return { provable: gain !== null, detectableGain: gain, statement };
}

/** Better answers: the default, and what a goal in the user's own words steers. The named goals start from it. */
export function qualityGoal(skill: Skill, settings: RunSettings): Goal {
  return {
    planTasks,
    optimize: async (search) => (await OPTIMIZERS[settings.optimizer]())(search),
    choose: async (search, finalists) => (await import("../../optimizers/select.ts")).chooseFinalist(search, finalists),
    constraints: (tasks) => constraintsFor(skill, tasks, settings.goal),
    reserve: holdoutReserve,
    design: designHoldout,
    outlook,
    conclude: (holdout) => holdout,
    account: () => null,
  };
}
