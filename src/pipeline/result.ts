import { relative } from "node:path";
import type { Splits } from "../core/task.ts";
import { tasksIn } from "../datasets/splits.ts";
import { sizesOf } from "../datasets/task-plan.ts";
import { writeEvolutionLog } from "../memory/evolution-log.ts";
import { savePrivateFindings } from "../memory/findings.ts";
import { appendEvent } from "../memory/journal.ts";
import { metricsOf } from "../reports/metrics.ts";
import { type RunFiles, writeRunFolder } from "../reports/run-folder.ts";
import type { RunRecord } from "../reports/run-record.ts";
import type { RunResult } from "../reports/run-result.ts";
import { verdictInWords } from "../reports/verdict.ts";
import { needsJudge } from "../scoring/grade.ts";
import { withSlashes } from "../skills/paths.ts";
import { findingsOf, runEvent } from "./experience.ts";
import { namesOf, type Plan } from "./plan.ts";
import type { Prepared } from "./prepare.ts";
import { isPrivate } from "./task-source.ts";
import type { Tracker } from "./tracker.ts";

type Found =
  | "evolvedText"
  | "evolvedFiles"
  | "verdict"
  | "intent"
  | "optimizer"
  | "search"
  | "kept"
  | "rejected"
  | "faults"
  | "holdout";

/** The part of a record that says how the run was made, rather than what it found. */
export function recordBasics(
  plan: Plan,
  { dataset, pacer }: Prepared,
  { budget, notices, trace }: Tracker,
  startedAt: Date,
): Omit<RunRecord, Found> {
  const { skill, settings, baselineFaults } = plan;
  return {
    skill,
    startedAt,
    seconds: (Date.now() - startedAt.getTime()) / 1000,
    seed: settings.seed,
    goal: settings.goal,
    runner: settings.runner ? "custom" : (settings.agent ?? "chat"),
    models: namesOf(plan),
    dataset: {
      source: settings.evalSource,
      path: dataset.path,
      sizes: sizesOf(dataset),
      private: isPrivate(settings, dataset),
      judged: tasksIn(dataset.splits).some(needsJudge),
    },
    baselineFaults,
    searchRollouts: pacer.rollouts,
    usage: { used: budget.used, paid: budget.paid },
    trace,
    notices: [...notices],
  };
}

export const resultOf = (record: RunRecord, files: RunFiles): RunResult => ({
  ...metricsOf(record),
  ...files,
  summary: verdictInWords(record),
});

export async function saveRun(plan: Plan, record: RunRecord, key: string, splits: Splits): Promise<RunResult> {
  const { workspace } = plan;
  const files = await writeRunFolder(workspace, record);
  if (record.dataset.private) await savePrivateFindings(files.folder, findingsOf(record));
  await appendEvent(
    workspace,
    runEvent(plan, record, key, withSlashes(relative(workspace.root, files.folder)), splits),
  );
  await writeEvolutionLog(workspace);
  return resultOf(record, files);
}
