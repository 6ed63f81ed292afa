import { estimateTokens } from "../../core/tokens.ts";
import type { Workspace } from "../../core/workspace.ts";
import { syntheticWorkload, usesTools } from "../../datasets/synthetic-size.ts";
import type { PendingTasks } from "../../datasets/task-plan.ts";
import { knownPrices } from "../../models/prices.ts";
import type { Skill } from "../../skills/skill.ts";
import { estimateComparison } from "../estimate.ts";
import { qualityGoal } from "../goals/quality.ts";
import type { RunSettings } from "../options.ts";

/** Sizing up and drafting together, besides the requests, which both read. */
const DRAFTING = { promptTokens: 2500, completionTokens: 1500 };

/** The dollars for one draft and its test; null when a price is unknown. The requests stand in for the draft's size. */
export async function estimateDraft(
  demand: Skill,
  settings: RunSettings,
  workspace: Workspace,
): Promise<number | null> {
  const prices = await knownPrices(settings, workspace.cache);
  const goal = qualityGoal(demand, settings);
  const tasks: PendingTasks = {
    path: "",
    sizes: { train: 0, val: 0, holdout: settings.tasks },
    usesTools: usesTools(demand),
    workload: syntheticWorkload(demand, settings.tasks),
    notices: [],
    build: () => Promise.reject(new Error("An estimate writes no tasks.")),
  };
  const design = goal.design(Number.POSITIVE_INFINITY, settings.tasks);
  const sized = { skill: demand, tasks, settings, goal };
  const { cost } = estimateComparison(sized, [prices, prices], design.tasks * design.repeats);
  if (cost === null || !prices.optimizer) return null;
  const read = DRAFTING.promptTokens + 2 * estimateTokens(demand.text);
  return Number(
    (cost + read * prices.optimizer.prompt + DRAFTING.completionTokens * prices.optimizer.completion).toPrecision(2),
  );
}
