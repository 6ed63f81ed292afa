import { messageOf, UsageError } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { workspaceAt } from "../../core/workspace.ts";
import { loadGolden, ownTasks } from "../../datasets/golden.ts";
import { datasetFolder } from "../../datasets/store.ts";
import { curable } from "../../health/worth.ts";
import { candidatesJudged } from "../../memory/history.ts";
import type { EvalSource } from "../../reports/run-record.ts";
import { isInside } from "../../skills/paths.ts";
import type { EvolveOptions } from "../options.ts";
import { type Plan, planFor } from "../plan.ts";
import { withGoalCriteria } from "./goal-criteria.ts";
import type { Case } from "./survey.ts";

/** A holdout that has judged this many candidates gets new tasks. */
const WORN_OUT = 2;

async function planOn({ skill, hasNamesake }: Case, source: EvalSource, options: EvolveOptions): Promise<Plan> {
  // What made the skill sick is in its newest conversations, so mined tasks always take those in.
  const settings = { ...options, evalSource: source, refreshTasks: source === "sessiondb" };
  if (source === "golden") return planFor(skill, settings);
  // Datasets go by name, which would give two skills of one name the same tasks.
  const apart = { ...skill, name: `${skill.name.slice(0, 50)}-${digest(skill.path).slice(0, 6)}` };
  if (hasNamesake) settings.datasetPath = datasetFolder(workspaceAt(options.workspace), apart, source);
  const plan = await planFor(skill, settings);
  const judged = "splits" in plan.tasks ? candidatesJudged(plan.history, plan.tasks.splits.holdout) : 0;
  if (judged < WORN_OUT || settings.refreshTasks) return plan;
  try {
    return await planFor(skill, { ...settings, refreshTasks: true });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // The user's own splits are not ours to replace. The run corrects its threshold instead.
    return { ...plan, notices: [...plan.notices, `The holdout is worn, and was not refreshed: ${error.message}`] };
  }
}

/** The user's own tasks first, then conversations where the user allowed them, then synthetic tasks. */
async function sourcesFor({ skill, uses, hasNamesake }: Case, options: EvolveOptions): Promise<EvalSource[]> {
  const { evalSource: chosen } = options;
  if (chosen === "golden" || chosen === "synthetic") return [chosen];
  const workspace = workspaceAt(options.workspace);
  const found = ownTasks(skill, workspace);
  const golden = found && !(hasNamesake && isInside(workspace.datasets, found)) ? found : undefined;
  // A file that cannot be read is a fault to report. Only one with too few tasks is passed over.
  if (golden) await loadGolden(golden, { skill, workspace, seed: 0, pinned: new Map() });
  // Mining goes by name, so it could not tell this skill's conversations from its namesake's.
  const mined = chosen === "sessiondb" && uses.length > 0 && !hasNamesake;
  return [...(golden ? (["golden"] as const) : []), ...(mined ? (["sessiondb"] as const) : []), "synthetic"];
}

/** Plans a run on the best source that will do, and says which it passed over. */
export async function planSkill(sick: Case, options: EvolveOptions): Promise<Plan> {
  const sources = await sourcesFor(sick, options);
  const notices: string[] = [];
  if (options.evalSource === "sessiondb" && sources[0] === "synthetic") {
    notices.push("No conversations can be tied to this skill alone, so its tasks are synthetic.");
  }
  const planWith = async (source: EvalSource): Promise<Plan> => {
    const plan = await withGoalCriteria(await planOn(sick, source, options), curable(sick.health.findings));
    return { ...plan, notices: [...notices, ...plan.notices] };
  };
  for (const source of sources.slice(0, -1)) {
    try {
      return await planWith(source);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      notices.push(`The ${source} tasks were passed over: ${messageOf(error)}`);
    }
  }
  return planWith(sources.at(-1) ?? "synthetic");
}
