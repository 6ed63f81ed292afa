import { UsageError } from "../core/errors.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { knownPrices } from "../models/prices.ts";
import type { Spend } from "./allowance.ts";
import { estimateWriting } from "./estimate.ts";
import type { EvolveOptions } from "./options.ts";
import { type Plan, planEvolve } from "./plan.ts";
import { track } from "./tracker.ts";

/** A run's plan, and what its tasks alone should cost. */
export interface DatasetPlan extends Plan {
  writing: Spend;
}

export interface DatasetResult {
  dataset: Dataset;
  paid: Spend;
  notices: string[];
}

export async function planDataset(options: EvolveOptions): Promise<DatasetPlan> {
  const plan = await planEvolve(options);
  const { tasks, settings, workspace } = plan;
  if (settings.refreshTasks && settings.evalSource === "golden") {
    throw new UsageError("Your own tasks are never rewritten, so --refresh does not apply to them.", {
      hint: "To refresh a synthetic or mined dataset, add --eval-source synthetic or --eval-source sessiondb.",
    });
  }
  return { ...plan, writing: estimateWriting(tasks, await knownPrices(settings, workspace.cache)) };
}

/** Builds the planned tasks under the cap, and stops. Tasks that are ready need no model and no key. */
export async function buildDataset(plan: Plan): Promise<DatasetResult> {
  const { tasks, settings, workspace } = plan;
  if ("splits" in tasks) return { dataset: tasks, paid: { calls: 0, cost: 0 }, notices: plan.notices };
  const [{ withConnection }, { obtainTasks }] = await Promise.all([import("./evolve.ts"), import("./prepare.ts")]);
  return withConnection(settings, workspace, ["writer"], async (context) => {
    const tracker = track(plan, context, tasks.workload.calls);
    const dataset = await obtainTasks(plan, tracker);
    return { dataset, paid: tracker.budget.paid, notices: [...tracker.notices] };
  });
}
