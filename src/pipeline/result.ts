import { relative } from "node:path";
import { digest } from "../core/hash.ts";
import { redactDeep } from "../core/secrets.ts";
import type { Splits, Task } from "../core/task.ts";
import { fingerprint } from "../core/task-fingerprint.ts";
import type { Workspace } from "../core/workspace.ts";
import { writeEvolutionLog } from "../memory/evolution-log.ts";
import { appendEvent } from "../memory/journal.ts";
import { JOURNAL_FORMAT, type RunEvent } from "../memory/journal-events.ts";
import { type Metrics, metricsOf } from "../reports/metrics.ts";
import { type RunFiles, writeRunFolder } from "../reports/run-folder.ts";
import type { RunRecord } from "../reports/run-record.ts";
import { verdictInWords } from "../reports/verdict.ts";
import { withSlashes } from "../skills/paths.ts";

/** A finished run: its `metrics.json`, the verdict in plain words, and where its files are. */
export interface RunResult extends Metrics, RunFiles {
  summary: string;
}

function runEvent(record: RunRecord, key: string, folder: string, splits: Splits): RunEvent {
  const ran = new Set(record.searchRollouts.map(({ attempt }) => attempt.task));
  const judged = new Set(record.holdout?.arms.candidate.map(({ task }) => task));
  // A task's variants and its conversation's other turns give much of it away, so they count as used too.
  const among = (tasks: Task[], used: Set<Task>): string[] => {
    const groups = new Set([...used].flatMap(({ group }) => group ?? []));
    return tasks.filter((task) => used.has(task) || groups.has(task.group ?? "")).map(fingerprint);
  };
  // The journal may be shared. Edits can retell a private conversation, so those stay in the run folder.
  const isPrivate = record.dataset.private;
  return {
    format: JOURNAL_FORMAT,
    type: "run",
    at: new Date().toISOString(),
    key,
    skill: record.skill.name,
    path: record.skill.path,
    folder,
    verdict: record.verdict,
    source: record.dataset.source,
    optimizer: record.optimizer,
    evalModel: record.models.eval,
    seed: record.seed,
    goal: isPrivate ? undefined : record.goal,
    baseline: digest(record.skill.text),
    evolved: digest(record.evolvedText),
    baselineScore: record.holdout?.baselineScore ?? null,
    evolvedScore: record.holdout?.candidateScore ?? null,
    trainScore: record.search.trainScore,
    cost: record.usage.paid.cost,
    calls: record.usage.paid.calls,
    kept: isPrivate ? [] : record.kept.map(({ edit }) => edit),
    rejected: isPrivate ? [] : redactDeep(record.rejected),
    tasks: { train: among(splits.train, ran), val: among(splits.val, ran), holdout: among(splits.holdout, judged) },
  };
}

export async function saveRun(
  workspace: Workspace,
  record: RunRecord,
  key: string,
  splits: Splits,
): Promise<RunResult> {
  const files = await writeRunFolder(workspace, record);
  await appendEvent(workspace, runEvent(record, key, withSlashes(relative(workspace.root, files.folder)), splits));
  await writeEvolutionLog(workspace);
  return { ...metricsOf(record), ...files, summary: verdictInWords(record) };
}
