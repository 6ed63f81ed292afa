import { UsageError } from "../core/errors.ts";
import type { Workspace } from "../core/workspace.ts";
import type { Dataset, Pinned } from "../datasets/dataset.ts";
import { datasetFolder, loadSaved, saveDataset } from "../datasets/store.ts";
import type { PendingTasks, TaskPlan } from "../datasets/task-plan.ts";
import type { Skill } from "../skills/skill.ts";
import type { RunSettings } from "./options.ts";

export interface TaskContext {
  skill: Skill;
  workspace: Workspace;
  settings: RunSettings;
  pinned: Pinned;
}

async function planSynthetic({ skill, settings, pinned }: TaskContext, path: string): Promise<PendingTasks> {
  const { syntheticWorkload, usesTools } = await import("../datasets/synthetic-size.ts");
  const { tasks: count, seed, goal } = settings;
  const holdout = Math.round(count * 0.4);
  return {
    path,
    sizes: { train: holdout, val: count - 2 * holdout, holdout },
    usesTools: usesTools(skill),
    workload: syntheticWorkload(skill, count),
    notices: [],
    async build(writer, emit) {
      const { writeSyntheticTasks } = await import("../datasets/synthetic.ts");
      const { splitTasks } = await import("../datasets/split.ts");
      const tasks = await writeSyntheticTasks(skill, writer, { count, seed, goal, emit });
      await saveDataset(path, splitTasks(tasks, { seed, pinned }), { private: false });
      return readBack(path, pinned);
    },
  };
}

/** A first run uses the tasks just as a later run will load them, so that the later one is free. */
async function readBack(path: string, pinned: Pinned): Promise<Dataset> {
  const dataset = await loadSaved(path, pinned);
  if (!dataset) throw new UsageError(`The tasks just saved in ${path} are gone.`, { hint: "Run the command again." });
  return dataset;
}

export async function planTasks(context: TaskContext): Promise<TaskPlan> {
  const { skill, workspace, settings, pinned } = context;
  if (settings.evalSource === "golden") {
    const { loadGolden } = await import("../datasets/golden.ts");
    const { seed, inputColumn, answerColumn } = settings;
    return loadGolden(settings.datasetPath, { skill, workspace, seed, pinned, inputColumn, answerColumn });
  }
  const path = settings.datasetPath ?? datasetFolder(workspace, skill, settings.evalSource);
  return (await loadSaved(path, pinned)) ?? planSynthetic(context, path);
}
