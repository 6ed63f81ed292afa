import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import { isFromConversation } from "../core/task.ts";
import type { Workspace } from "../core/workspace.ts";
import { pendingAmendment } from "../datasets/amend.ts";
import type { Dataset, Pinned } from "../datasets/dataset.ts";
import { planFreshHoldout, planUnfinished, readBack } from "../datasets/refresh.ts";
import { type SizesFor, splitSizes, tasksIn } from "../datasets/splits.ts";
import { datasetFolder, loadSaved, saveDataset } from "../datasets/store.ts";
import { syntheticWorkload, usesTools } from "../datasets/synthetic-size.ts";
import type { PendingTasks, TaskPlan } from "../datasets/task-plan.ts";
import { endpointAt } from "../models/endpoint.ts";
import { isAllLocal } from "../models/settings.ts";
import type { Skill } from "../skills/skill.ts";
import type { RunSettings } from "./options.ts";

export interface TaskContext {
  skill: Skill;
  workspace: Workspace;
  settings: RunSettings;
  pinned: Pinned;
  /** Splits the user's own tasks, in place of the run's seed. */
  splitSeed?: number;
  /** For a goal that needs other splits than usual: their sizes, and the subfolder of its synthetic tasks. */
  layout?: { folder: string; sizesFor: SizesFor };
}

/** Mined tasks stay private even when they are passed back in as a golden set. */
export const isPrivate = (
  { evalSource, privateGoal = false }: RunSettings,
  { splits }: Pick<Dataset, "splits">,
): boolean => privateGoal || evalSource === "sessiondb" || tasksIn(splits).some(isFromConversation);

function planSynthetic({ skill, settings, pinned, layout }: TaskContext, path: string): PendingTasks {
  const sizesFor = layout?.sizesFor ?? splitSizes;
  const { tasks: count, seed, goal } = settings;
  return {
    path,
    sizes: sizesFor(count),
    usesTools: usesTools(skill),
    workload: syntheticWorkload(skill, count),
    notices: [],
    async build(writer, emit) {
      const writtenMeanwhile = await loadSaved(path, pinned);
      if (writtenMeanwhile) return writtenMeanwhile;
      const { writeSyntheticTasks } = await import("../datasets/synthetic.ts");
      const { splitTasks } = await import("../datasets/split.ts");
      const tasks = await writeSyntheticTasks(skill, writer, { count, seed, goal, emit });
      await saveDataset(path, splitTasks(tasks, { seed, pinned, sizesFor }), {
        private: settings.privateGoal ?? false,
      });
      return readBack(path, pinned);
    },
  };
}

async function planFromSessions(context: TaskContext, path: string, saved: Dataset | undefined): Promise<TaskPlan> {
  const { skill, workspace, settings, pinned } = context;
  const { sessions: paths, signal, tasks: size, seed, goal, refreshTasks: refresh = false } = settings;
  // Planning creates no workspace, and a dry run leaves one as it is.
  const cacheFolder = !settings.dryRun && existsSync(workspace.cache) ? workspace.cache : undefined;
  const recipient = isAllLocal(settings) ? undefined : endpointAt(settings.baseUrl).url;
  const { planMined } = await import("../datasets/mined/plan.ts");
  const stores = { paths, cacheFolder, signal, search: settings };
  return planMined(skill, { path, saved, stores, size, seed, goal, pinned, refresh, recipient });
}

export async function planTasks(context: TaskContext): Promise<TaskPlan> {
  const { skill, workspace, settings, pinned } = context;
  if (settings.evalSource === "golden") {
    const { loadGolden } = await import("../datasets/golden.ts");
    const { inputColumn, answerColumn } = settings;
    const seed = context.splitSeed ?? settings.seed;
    const sizesFor = context.layout?.sizesFor;
    return loadGolden(settings.datasetPath, { skill, workspace, seed, pinned, sizesFor, inputColumn, answerColumn });
  }
  const subfolder = (settings.evalSource === "synthetic" && context.layout?.folder) || "";
  const path = settings.datasetPath ?? join(datasetFolder(workspace, skill, settings.evalSource), subfolder);
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw new UsageError(`${path} is a file, and --eval-source ${settings.evalSource} keeps its tasks in a folder.`, {
      hint: "To use the tasks in that file, pass --eval-source golden.",
    });
  }
  const saved = await loadSaved(path, pinned);
  const unfinished = saved && (await pendingAmendment(path));
  if (saved && unfinished) return planUnfinished(saved, unfinished, pinned);
  if (settings.evalSource === "sessiondb") return planFromSessions(context, path, saved);
  if (!saved) return planSynthetic(context, path);
  if (tasksIn(saved.splits).some(isFromConversation)) {
    throw new UsageError(`${path} holds tasks from your conversations, which a synthetic run does not send.`, {
      hint: "To use them, pass --eval-source golden. For synthetic tasks, move them away or name a new --dataset-path.",
    });
  }
  const { refreshTasks: refresh, seed, goal } = settings;
  return refresh ? planFreshHoldout(skill, saved, { refresh, seed, goal, pinned }) : saved;
}
