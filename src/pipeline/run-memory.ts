import { criteriaOf, type Splits, type Task } from "../core/task.ts";
import { tallyOf } from "../memory/everyday/tally-index.ts";
import { withPrivateFindings } from "../memory/findings.ts";
import type { Population } from "../memory/genome/population.ts";
import { rejectedEdits, runsOf } from "../memory/history.ts";
import type { JournalEvent } from "../memory/journal-events.ts";
import { lessonsIn } from "../memory/lessons/lesson.ts";
import { lessonsFor } from "../memory/lessons/relevant.ts";
import type { RejectedEdit } from "../reports/run-record.ts";
import { describeCriterion } from "../scoring/grade.ts";
import { comparableName } from "../sessions/skill-signals.ts";
import type { Edit } from "../skills/skill.ts";
import { MOST_TRAIN_TASKS } from "./allowance.ts";
import { insightsFor } from "./everyday/advise.ts";
import { namesOf, type Plan } from "./plan.ts";
import { isPrivate } from "./task-source.ts";

/** All that a search takes from the journal. It is plain JSON, since a run saves it at its first start. */
export interface RunMemory {
  rejected: RejectedEdit[];
  lessons: Edit[];
  insights: string[];
  population?: Population;
}

/** What each criterion of the tasks asks for, by id. */
export const criteriaIn = (tasks: Task[]): Map<string, string> =>
  new Map(tasks.flatMap(criteriaOf).map((criterion) => [criterion.id, describeCriterion(criterion)]));

export async function recall(
  { skill, settings, workspace, models }: Plan,
  events: JournalEvent[],
  splits: Splits,
): Promise<RunMemory> {
  const privateTasks = isPrivate(settings, { splits });
  // What was learned from conversations goes only into a run for which the user chose conversations too.
  const journal = privateTasks ? withPrivateFindings(events, workspace) : events;
  return {
    rejected: rejectedEdits(runsOf(journal, skill), skill, namesOf({ models, settings }).eval),
    lessons: lessonsFor(lessonsIn(journal), skill, criteriaIn(splits.train.slice(0, MOST_TRAIN_TASKS))),
    insights: await insightsFor(workspace, skill.name, { privateTasks }),
    population:
      settings.optimizer === "genome" ? (await tallyOf(workspace, comparableName(skill.name))).population : undefined,
  };
}
