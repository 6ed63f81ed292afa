import { UsageError } from "../core/errors.ts";
import type { Task } from "../core/task.ts";
import { fingerprint } from "../core/task-fingerprint.ts";
import { counted } from "../reports/format.ts";
import type { Skill } from "../skills/skill.ts";
import { type Amendment, amendDataset, checkAmendable } from "./amend.ts";
import type { Dataset, Pinned } from "./dataset.ts";
import { mapSplits, tasksIn } from "./splits.ts";
import { loadSaved } from "./store.ts";
import { syntheticWorkload } from "./synthetic-size.ts";
import { type PendingTasks, sizesOf, type TaskPlan } from "./task-plan.ts";

/** `true` renews only what is worn or new, so a resumed run finds nothing left to do. "always" is asked for by hand. */
export type Refresh = boolean | "always";

/** A first run uses the tasks just as a later run will load them, so that the later one is free. */
export async function readBack(path: string, pinned: Pinned): Promise<Dataset> {
  const dataset = await loadSaved(path, pinned);
  if (!dataset) throw new UsageError(`The tasks just saved in ${path} are gone.`, { hint: "Run the command again." });
  return dataset;
}

/** Only these can be written anew. Real tasks and the user's own stay. */
const replaceable = ({ splits }: Dataset): Task[] => splits.holdout.filter(({ source }) => source === "synthetic");

/** The synthetic holdout tasks that have judged a candidate. */
export function wornTasks(saved: Dataset, pinned: Pinned): Task[] {
  return replaceable(saved).filter((task) => pinned.has(fingerprint(task)));
}

export function retiringNotices(count: number, { path }: Dataset): string[] {
  const notice = `Replacing ${counted(count, "synthetic holdout task")}. The old holdout is kept in the archive folder of ${path}.`;
  return count > 0 ? [notice] : [];
}

const hasTools = ({ splits }: Dataset): boolean => tasksIn(splits).some(({ tools }) => tools?.length);

/** Ends a refresh that was paid for and then cut short. */
export function planUnfinished(saved: Dataset, amendment: Amendment, pinned: Pinned): PendingTasks {
  const sizes = sizesOf(saved);
  return {
    path: saved.path,
    sizes: mapSplits((name) => Math.max(sizes[name], amendment.added[name].length)),
    usesTools: hasTools(saved),
    workload: { calls: 0, promptTokens: 0, completionTokens: 0 },
    notices: ["An interrupted refresh of the tasks will be finished first, at no cost."],
    async build() {
      await amendDataset(saved.path, amendment);
      return readBack(saved.path, pinned);
    },
  };
}

/** A fresh holdout for a synthetic dataset, with its criteria and tools as the user left them. */
export async function planFreshHoldout(
  skill: Skill,
  saved: Dataset,
  { refresh, seed, goal, pinned }: { refresh: Refresh; seed: number; goal: string | undefined; pinned: Pinned },
): Promise<TaskPlan> {
  const worn = refresh === "always" ? replaceable(saved) : wornTasks(saved, pinned);
  if (worn.length === 0) return saved;
  await checkAmendable(saved.path, saved.splits);
  return {
    path: saved.path,
    sizes: sizesOf(saved),
    usesTools: hasTools(saved),
    workload: syntheticWorkload(skill, worn.length),
    notices: retiringNotices(worn.length, saved),
    async build(writer, emit) {
      const { writeSyntheticTasks } = await import("./synthetic.ts");
      const like = tasksIn(saved.splits);
      const written = await writeSyntheticTasks(skill, writer, { count: worn.length, seed, goal, emit, like });
      const holdout = written.filter((task) => !pinned.has(fingerprint(task)));
      // A worn task is better than none, so each stays until another is there to replace it.
      const retired = worn.slice(0, holdout.length).map(({ id }) => id);
      await amendDataset(saved.path, { added: { train: [], val: [], holdout }, retired, gained: {} });
      return readBack(saved.path, pinned);
    },
  };
}
