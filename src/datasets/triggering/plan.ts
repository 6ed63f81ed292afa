import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import type { Library } from "../../skills/library.ts";
import type { Skill } from "../../skills/skill.ts";
import type { ColumnFlags } from "../columns.ts";
import type { Dataset, Pinned } from "../dataset.ts";
import { readBack } from "../refresh.ts";
import { splitTasks } from "../split.ts";
import { splitSizes } from "../splits.ts";
import { loadSaved, saveDataset } from "../store.ts";
import { hasSplitFiles, readSplitFolder, readTaskFiles } from "../task-files.ts";
import type { TaskPlan } from "../task-plan.ts";
import { withPickChecks } from "./grading.ts";
import { triggerWorkload, writeTriggerTasks } from "./write.ts";

const OWN_FILE = join("evals", "triggers.json");

interface Splitting {
  seed: number;
  pinned: Pinned;
}

/** The user's own trigger tests: a file of `query` and `should_trigger`, or a folder of splits. */
export async function loadTriggerTests(
  skill: Skill,
  given: string | undefined,
  options: Splitting & ColumnFlags,
): Promise<Dataset> {
  const path = given === undefined ? join(dirname(skill.path), OWN_FILE) : resolve(given);
  if (hasSplitFiles(path)) return withPickChecks(await readSplitFolder(path, options.pinned), skill);
  if (!existsSync(path) || statSync(path).isDirectory()) {
    throw new UsageError(`There are no trigger tests at ${path}`, {
      hint: 'Pass --dataset-path a file of {"query": "...", "should_trigger": true}, or have them written with --eval-source synthetic.',
    });
  }
  const { inputColumn, answerColumn = "should_trigger" } = options;
  const { lists, notices } = await readTaskFiles([path], { inputColumn, answerColumn });
  // The reader's note that it found labels is about grading answers, which this goal does not do.
  const relevant = notices.filter((notice) => !notice.startsWith("The answers are"));
  return withPickChecks({ splits: splitTasks(lists.flat(), options), path, notices: relevant }, skill);
}

/** The requests saved in `path`; or new ones, if there are none or `renew` is set. */
export async function planTriggerTasks(
  library: Library,
  path: string,
  { count, renew, seed, pinned }: Splitting & { count: number; renew: boolean },
): Promise<TaskPlan> {
  const saved = await loadSaved(path, pinned);
  if (saved && !renew) return withPickChecks(saved, library.skill);
  return {
    path,
    sizes: splitSizes(count),
    usesTools: false,
    oneCheckEach: true,
    workload: triggerWorkload(count),
    notices: [],
    async build(writer, emit) {
      const tasks = await writeTriggerTasks(library, writer, { count, draw: digest(seed, saved?.splits), emit });
      await saveDataset(path, splitTasks(tasks, { seed, pinned }), { private: false });
      return withPickChecks(await readBack(path, pinned), library.skill);
    },
  };
}
