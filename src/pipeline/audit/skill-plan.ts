import { messageOf, UsageError } from "../../core/errors.ts";
import { isFromConversation } from "../../core/task.ts";
import { workspaceAt } from "../../core/workspace.ts";
import type { Dataset } from "../../datasets/dataset.ts";
import { loadGolden, ownTasks } from "../../datasets/golden.ts";
import { nameApart } from "../../datasets/owner.ts";
import { tasksIn } from "../../datasets/splits.ts";
import { datasetFolder, loadSaved } from "../../datasets/store.ts";
import { candidatesJudged } from "../../memory/history.ts";
import type { Reason } from "../../reports/intent-record.ts";
import type { EvalSource } from "../../reports/run-record.ts";
import { isInside } from "../../skills/paths.ts";
import type { GoalName } from "../goals/names.ts";
import type { EvolveOptions } from "../options.ts";
import { type Plan, planFor } from "../plan.ts";
import type { Trouble } from "./goal.ts";
import { withGoalCriteria } from "./goal-criteria.ts";
import type { Case } from "./survey.ts";

/** A holdout that has judged this many candidates gets new tasks. */
const WORN_OUT = 2;
const TIMED: GoalName = "reduce_timeout";

/** What the audit has decided for a skill's run. */
export interface Aim extends Required<Pick<EvolveOptions, "goal" | "privateGoal" | "seed">> {
  intent: Reason;
  trouble: Trouble;
}

/** Other tools save mined tasks where golden and synthetic ones lie, and nobody has agreed to send those. */
const isMined = (tasks: Dataset | undefined): boolean =>
  tasks !== undefined && tasksIn(tasks.splits).some(isFromConversation);

async function planOn(
  { skill, hasNamesake }: Case,
  source: EvalSource,
  reason: Reason,
  options: EvolveOptions,
): Promise<Plan> {
  // What made the skill sick is in its newest conversations, so mined tasks always take those in.
  const settings = { ...options, evalSource: source, refreshTasks: source === "sessiondb" };
  if (source === "golden") return planFor(skill, settings, reason);
  // Skills of one name may run side by side here, before either has claimed the folder of that name.
  const apart = { ...skill, datasetName: nameApart(skill) };
  const workspace = workspaceAt(options.workspace);
  const isTaken =
    source === "synthetic" && isMined(await loadSaved(datasetFolder(workspace, skill, source), new Map()));
  if (hasNamesake || isTaken) settings.datasetPath = datasetFolder(workspace, apart, source);
  const plan = await planFor(skill, settings, reason);
  const judged = "splits" in plan.tasks ? candidatesJudged(plan.tests, plan.tasks.splits.holdout) : 0;
  if (judged < WORN_OUT || settings.refreshTasks) return plan;
  try {
    return await planFor(skill, { ...settings, refreshTasks: true }, reason);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // The user's own splits are not ours to replace. The run corrects its threshold instead.
    return { ...plan, notices: [...plan.notices, `The holdout is worn, and was not refreshed: ${error.message}`] };
  }
}

/** The user's own tasks first, then conversations where the user allowed them, then synthetic tasks. */
async function sourcesFor(sick: Case, options: EvolveOptions, notices: string[]): Promise<EvalSource[]> {
  const { skill, uses, hasNamesake } = sick;
  const { evalSource: chosen } = options;
  if (chosen === "golden" || chosen === "synthetic") return [chosen];
  // No task that exists asks for a capability that the skill has yet to get.
  if (options.privateGoal) return ["synthetic"];
  const workspace = workspaceAt(options.workspace);
  const found = ownTasks(skill, workspace);
  const golden = found && !(hasNamesake && isInside(workspace.datasets, found)) ? found : undefined;
  // A file that cannot be read is a fault to report. Only one with too few tasks is passed over.
  const own = golden ? await loadGolden(golden, { skill, workspace, seed: 0, pinned: new Map() }) : undefined;
  const withheld = chosen !== "sessiondb" && isMined(own);
  if (withheld)
    notices.push(`The tasks in ${golden} come from conversations, so they need --eval-source sessiondb or golden.`);
  // Mining goes by name, so it could not tell this skill's conversations from its namesake's.
  const mined = chosen === "sessiondb" && uses.length > 0 && !hasNamesake;
  return [...(own && !withheld ? (["golden"] as const) : []), ...(mined ? (["sessiondb"] as const) : []), "synthetic"];
}

/** Plans a run on the best source that will do, and says which it passed over. */
export async function planSkill(sick: Case, aim: Aim, shared: EvolveOptions): Promise<Plan> {
  const { goal, privateGoal, seed } = aim;
  const { name, signals, why } = aim.intent;
  const options = { ...shared, goal, privateGoal, seed };
  const notices: string[] = [];
  const sources = await sourcesFor(sick, options, notices);
  if (options.evalSource === "sessiondb" && sources[0] === "synthetic" && !privateGoal) {
    notices.push("No conversations can be tied to this skill alone, so its tasks are synthetic.");
  }
  const planWith = async (source: EvalSource): Promise<Plan> => {
    const planned = await planOn(sick, source, { name, signals, why }, options);
    if (goal === TIMED && !planned.outlook.provable)
      throw new UsageError("The holdout is too small to prove a saving.");
    const plan = goal === TIMED ? planned : await withGoalCriteria(planned, aim.trouble);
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

/** The plan for `reduce_timeout`, where that could prove a saving within the cap. Otherwise why not. */
async function planTimed(sick: Case, aim: Aim, options: EvolveOptions): Promise<Plan | string> {
  try {
    const plan = await planSkill(sick, { ...aim, goal: TIMED }, options);
    return plan.estimate.overCap ? "Its estimate does not fit the cap." : plan;
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}

/** As `planSkill`, but slowness alone is measured where it can be, and only otherwise left to the judge. */
export async function planBest(sick: Case, aim: Aim, options: EvolveOptions): Promise<Plan> {
  const { slow, other, deadLinks } = aim.trouble;
  if (!slow || other || deadLinks.length > 0 || aim.intent.name !== "optimize") return planSkill(sick, aim, options);
  const timed = await planTimed(sick, aim, options);
  if (typeof timed !== "string") return timed;
  const plan = await planSkill(sick, aim, options);
  return { ...plan, notices: [...plan.notices, `The goal ${TIMED} was passed over: ${timed}`] };
}
