import { relative } from "node:path";
import type { Splits } from "../core/task.ts";
import { writeEvolutionLog } from "../memory/evolution-log.ts";
import { savePrivateFindings } from "../memory/findings.ts";
import { appendEvent } from "../memory/journal.ts";
import { type Metrics, metricsOf } from "../reports/metrics.ts";
import { type RunFiles, writeRunFolder } from "../reports/run-folder.ts";
import type { RunRecord } from "../reports/run-record.ts";
import { verdictInWords } from "../reports/verdict.ts";
import { withSlashes } from "../skills/paths.ts";
import { findingsOf, runEvent } from "./experience.ts";
import type { Plan } from "./plan.ts";

/** A finished run: its `metrics.json`, the verdict in plain words, and where its files are. */
export interface RunResult extends Metrics, RunFiles {
  summary: string;
}

export async function saveRun(plan: Plan, record: RunRecord, key: string, splits: Splits): Promise<RunResult> {
  const { workspace } = plan;
  const files = await writeRunFolder(workspace, record);
  if (record.dataset.private) await savePrivateFindings(files.folder, findingsOf(record));
  await appendEvent(
    workspace,
    runEvent(plan, record, key, withSlashes(relative(workspace.root, files.folder)), splits),
  );
  await writeEvolutionLog(workspace);
  return { ...metricsOf(record), ...files, summary: verdictInWords(record) };
}
