import { digest } from "../core/hash.ts";
import { SPLIT_NAMES, type SplitName, type Task } from "../core/task.ts";
import { fingerprint } from "../core/task-fingerprint.ts";
import type { RejectedEdit } from "../reports/run-record.ts";
import type { Skill } from "../skills/skill.ts";
import type { JournalEvent, RunEvent, TestEvent } from "./journal-events.ts";

/** A skill's runs, oldest first. They go by name, so that they survive a moved folder. */
export function runsOf(journal: JournalEvent[], skill: Skill): RunEvent[] {
  return journal.filter((event): event is RunEvent => event.type === "run" && event.skill === skill.name);
}

/** A skill's runs and comparisons. They go by name, as its saved tasks do. */
export function testsOf(journal: JournalEvent[], skill: Skill): TestEvent[] {
  return journal.filter(
    (event): event is TestEvent => (event.type === "run" || event.type === "comparison") && event.skill === skill.name,
  );
}

/** Where earlier runs used each task. Once a search has seen a task, it is never a holdout task again. */
export function pinnedTasks(runs: TestEvent[]): Map<string, SplitName> {
  const holdoutFirst = [...SPLIT_NAMES].reverse();
  return new Map(
    holdoutFirst.flatMap((split) => runs.flatMap((run) => run.tasks[split].map((task) => [task, split] as const))),
  );
}

/** The same file under the same seed and model gets the same answers, so it is no further chance at a win. */
const TRIAL = ["baseline", "evolved", "seed", "evalModel"] as const;
export type Trial = Partial<Pick<RunEvent, (typeof TRIAL)[number]>>;

/** How many different candidates much the same holdout has judged; with `trial`, before it first judged that one. */
export function candidatesJudged(runs: TestEvent[], holdout: Task[], trial?: Trial): number {
  const current = new Set(holdout.map(fingerprint));
  const sharing = runs.filter(({ tasks }) => {
    const shared = tasks.holdout.filter((task) => current.has(task)).length;
    return shared > 0 && shared >= Math.min(current.size, tasks.holdout.length) / 2;
  });
  const first = sharing.findIndex((run) => trial && TRIAL.every((key) => (trial[key] ?? run[key]) === run[key]));
  const earlier = first < 0 ? sharing : sharing.slice(0, first);
  return new Set(earlier.map((run) => digest(TRIAL.map((key) => run[key])))).size;
}

/** Edits that were rejected for this very text and model. */
export function rejectedEdits(runs: RunEvent[], skill: Skill, evalModel: string): RejectedEdit[] {
  const baseline = digest(skill.text);
  return runs.filter((run) => run.baseline === baseline && run.evalModel === evalModel).flatMap((run) => run.rejected);
}
