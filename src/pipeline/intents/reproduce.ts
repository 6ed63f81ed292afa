import type { Task } from "../../core/task.ts";
import { bearsOn, choosePanel } from "../../optimizers/edits/panel.ts";
import { type Failure, failuresIn } from "../../optimizers/feedback.ts";
import type { Search } from "../../optimizers/search.ts";
import type { Reproduction } from "../../reports/intent-record.ts";
import { isScored, type Scored } from "../../scoring/evaluate.ts";

const STEP = 16;
const MOST_TASKS = 48;
const MOST_RERUNS = 8;

/** One bad answer may be chance, or the judge's slip. A failure recurs on its task, or on most of several. */
function recurs({ failed, of }: Failure): boolean {
  const tasks = new Set(failed.map(({ task }) => task)).size;
  return tasks < failed.length || (tasks > 2 && failed.length > of / 2);
}

/** Runs the skill as it is on more and more training tasks, until a failure recurs. With `targets`, only those count. */
export async function reproduce(search: Search, targets: string[] | undefined): Promise<Reproduction> {
  search.emit({ type: "stage", stage: "search", detail: "reproducing the failure" });
  const untried = new Set(search.train.filter((task) => !targets || bearsOn(task, targets)));
  const answers: Scored[] = [];
  const failures = (): Failure[] =>
    failuresIn(answers).filter(({ criterion }) => !targets || targets.includes(criterion));
  async function run(tasks: Task[], sample: string): Promise<void> {
    if (tasks.length === 0) return;
    const rollouts = await search.evaluate(tasks.map((task) => ({ skillText: search.skill.text, task, sample })));
    answers.push(...rollouts.filter(isScored));
  }

  let tasks = 0;
  while (!failures().some(recurs)) {
    const batch = choosePanel([...untried], Math.min(STEP, MOST_TASKS - tasks, Math.ceil(search.room() / 3)));
    if (batch.length === 0) break;
    for (const task of batch) untried.delete(task);
    tasks += batch.length;
    // The search asks for these same answers first, so they are paid for once.
    await run(batch, "train/0");
    if (failures().some(recurs)) break;
    const suspects = new Set(failures().flatMap(({ failed }) => failed.map(({ task }) => task)));
    const again = [...suspects].filter((task) => batch.includes(task));
    await run(again.slice(0, Math.min(MOST_RERUNS, search.room())), "reproduce");
  }
  return {
    tasks,
    failures: failures()
      .filter(recurs)
      .map(({ criterion, statement, failed, of }) => ({ criterion, statement, failed: failed.length, of })),
  };
}
