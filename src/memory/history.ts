import { digest } from "../core/hash.ts";
import { SPLIT_NAMES, type SplitName, type Task } from "../core/task.ts";
import { fingerprint } from "../core/task-fingerprint.ts";
import type { RejectedEdit } from "../reports/run-record.ts";
import type { Skill } from "../skills/skill.ts";
import type { JournalEvent, RunEvent } from "./journal-events.ts";

/** A skill's runs, oldest first. They go by name, so that they survive a moved folder. */
export function runsOf(journal: JournalEvent[], skill: Skill): RunEvent[] {
  return journal.filter((event): event is RunEvent => event.type === "run" && event.skill === skill.name);
}

/** Where earlier runs used each task. Once a search has seen a task, it is never a holdout task again. */
export function pinnedTasks(runs: RunEvent[]): Map<string, SplitName> {
  const holdoutFirst = [...SPLIT_NAMES].reverse();
  return new Map(
    holdoutFirst.flatMap((split) => runs.flatMap((run) => run.tasks[split].map((task) => [task, split] as const))),
  );
}

/** How many different runs have had a candidate judged by much the same holdout. */
export function candidatesJudged(runs: RunEvent[], holdout: Task[]): number {
  const current = new Set(holdout.map(fingerprint));
  const sharing = runs.filter(({ tasks }) => {
    const shared = tasks.holdout.filter((task) => current.has(task)).length;
    return shared > 0 && shared >= Math.min(current.size, tasks.holdout.length) / 2;
  });
  // The same file under the same seed and model gets the same answers, so it is no further chance at a win.
  return new Set(sharing.map((run) => digest(run.baseline, run.evolved, run.seed, run.evalModel))).size;
}

/** Edits that were rejected for this very text and model. */
export function rejectedEdits(runs: RunEvent[], skill: Skill, evalModel: string): RejectedEdit[] {
  const baseline = digest(skill.text);
  return runs.filter((run) => run.baseline === baseline && run.evalModel === evalModel).flatMap((run) => run.rejected);
}
