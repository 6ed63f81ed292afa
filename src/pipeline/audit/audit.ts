import { join } from "node:path";
import { messageOf, UsageError } from "../../core/errors.ts";
import { redact } from "../../core/secrets.ts";
import { checkWritable, makePrivateFolder } from "../../core/storage.ts";
import { type Workspace, workspaceAt } from "../../core/workspace.ts";
import { appendEvent } from "../../memory/journal.ts";
import { hasProvider } from "../../models/settings.ts";
import { writeAuditReport } from "../../reports/audit-folder.ts";
import type { AuditRecord } from "../../reports/audit-record.ts";
import { auditSummary } from "../../reports/audit-summary.ts";
import { mergeSignals } from "../everyday/merge.ts";
import { drawUp } from "./agenda.ts";
import { whileLocked } from "./lock.ts";
import { notify } from "./notify.ts";
import { AUDIT_DEFAULTS, type AuditOptions, shardSuffix } from "./options.ts";
import { type Outcome, plannedEvolution, recordOf } from "./record.ts";
import { openSitting } from "./sitting.ts";
import { checkStrategy } from "./strategy.ts";
import { isInShard, type Survey, survey as surveyLibrary } from "./survey.ts";
import { type Triage, triage as triageOf } from "./triage.ts";

export interface AuditResult extends AuditRecord {
  /** The Markdown report. The JSON one lies beside it. Null when the workspace could not be written. */
  report: string | null;
  /** What the notifier gets. It quotes no conversation. */
  summary: string;
  notifier_error: string | null;
}

interface Findings {
  survey: Survey;
  triage: Triage;
}

async function publish(
  parts: Findings & { outcome: Outcome },
  options: AuditOptions,
  workspace: Workspace,
): Promise<AuditResult> {
  const record = await recordOf(parts, options, workspace);
  const report = await writeAuditReport(workspace, record, shardSuffix(options.shard)).catch((error: unknown) => {
    if (!options.dryRun) throw error;
    record.notices.push(`The report was not saved: ${messageOf(error)}`);
    return null;
  });
  const summary = auditSummary(record, report);
  const notifier_error = options.notifyCommand ? await notify(options.notifyCommand, summary, options.signal) : null;
  return { ...record, report, summary, notifier_error };
}

async function examine(options: AuditOptions, workspace: Workspace): Promise<Findings> {
  const survey = await surveyLibrary(options, workspace, Date.now());
  const { skills, roots } = survey.signals.sources;
  if (skills.length === 0) {
    throw new UsageError(`No skills were found. Looked in:${roots.map((root) => `\n  ${root}`).join("")}`, {
      hint: "Pass the folder that holds them to --skills-dir.",
    });
  }
  return { survey, triage: triageOf(survey, options) };
}

async function assessOnly(
  why: Outcome["assess_only"],
  { candidates }: Triage,
  options: AuditOptions,
): Promise<Outcome> {
  const evolved = (await drawUp(candidates, options)).map((choice) => plannedEvolution(choice, 1, options));
  const cycles = { most: options.cycles ?? AUDIT_DEFAULTS.cycles, run: 0, stopped: null };
  return { assess_only: why, resumed: false, cycles, evolved, cost_usd: 0, agent_rules: [] };
}

/** It comes last, since it empties the queue, and an audit that resumes has to find the same trouble. */
const mergePending = ({ signals }: Survey, { shard }: AuditOptions): Promise<string[]> =>
  mergeSignals(signals, (name) => isInShard({ name }, shard));

async function auditLocked(options: AuditOptions, workspace: Workspace, folder: string): Promise<AuditResult> {
  const canEvolve = await hasProvider(options);
  const { survey, triage } = await examine(options, workspace);
  for (const { event, noticed } of survey.cases.flatMap(({ proposals }) => proposals.merges)) {
    if (noticed) await appendEvent(workspace, event);
  }
  if (!canEvolve) {
    const outcome = {
      ...(await assessOnly("no key", triage, options)),
      agent_rules: await mergePending(survey, options),
    };
    return publish({ survey, triage, outcome }, options, workspace);
  }

  const sitting = await openSitting(folder, options, survey.now, () => drawUp(triage.candidates, options));
  const { runCycles } = await import("./cycles.ts");
  const ran = await runCycles({ sitting, survey, options, workspace });
  const agent_rules = await mergePending(survey, options);
  const outcome = { ...ran, agent_rules, assess_only: null, resumed: sitting.resumed, cost_usd: sitting.ledger.spent };
  const result = await publish({ survey, triage, outcome }, options, workspace);
  await sitting.close();
  return result;
}

async function carryOutAudit(options: AuditOptions): Promise<AuditResult> {
  checkStrategy(options);
  const workspace = workspaceAt(options.workspace);
  if (options.dryRun) {
    const findings = await examine(options, workspace);
    return publish({ ...findings, outcome: await assessOnly("dry run", findings.triage, options) }, options, workspace);
  }
  checkWritable([workspace.cache, workspace.output]);
  const folder = join(workspace.cache, "audit");
  for (const each of [workspace.cache, folder]) await makePrivateFolder(each);
  return whileLocked(folder, options.shard, () => auditLocked(options, workspace, folder));
}

/** Assesses every skill for free, evolves the few most worth it under one cap, and writes a report. No skill is written. */
export async function audit(options: AuditOptions = {}): Promise<AuditResult> {
  try {
    return await carryOutAudit(options);
  } catch (error) {
    // To someone who only reads the notifications, an audit that cannot start would look like no news.
    if (options.notifyCommand && !options.signal?.aborted) {
      const [cause = ""] = redact(messageOf(error)).split("\n");
      await notify(options.notifyCommand, `The audit could not run: ${cause}`, options.signal);
    }
    throw error;
  }
}
