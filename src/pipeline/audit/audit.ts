import { messageOf, UsageError } from "../../core/errors.ts";
import { redact } from "../../core/secrets.ts";
import { type Workspace, workspaceAt } from "../../core/workspace.ts";
import { appendEvent } from "../../memory/journal.ts";
import { hasProvider } from "../../models/settings.ts";
import { pageBeside, writeAuditReport } from "../../reports/audit-folder.ts";
import type { AuditRecord, EvolutionReport } from "../../reports/audit-record.ts";
import { auditSummary } from "../../reports/audit-summary.ts";
import { carryOutDiscovery } from "../discover/carry-out.ts";
import { type Discoveries, plannedDiscovery } from "../discover/find.ts";
import { mergeSignals } from "../everyday/merge.ts";
import { type Choice, drawUp } from "./agenda.ts";
import { findInnovations, innovate, keptForDrafts, leftByDrafts } from "./innovation.ts";
import { whileLocked } from "./lock.ts";
import { notify } from "./notify.ts";
import { AUDIT_DEFAULTS, type AuditOptions, shardSuffix } from "./options.ts";
import { type Actions, plannedEvolution, recordOf } from "./record.ts";
import { openSitting } from "./sitting.ts";
import { checkStrategy } from "./strategy.ts";
import { isInShard, type Survey, survey as surveyLibrary } from "./survey.ts";
import { type Triage, triage as triageOf } from "./triage.ts";

export interface AuditResult extends AuditRecord {
  /** The Markdown report. The JSON one lies beside it. Null when the workspace could not be written. */
  report: string | null;
  /** The same report in HTML. */
  page: string | null;
  /** What the notifier gets. It quotes no conversation. */
  summary: string;
  notifier_error: string | null;
}

interface Examination {
  survey: Survey;
  triage: Triage;
  discoveries: Discoveries;
}

async function publish(
  parts: Examination & { actions: Actions },
  options: AuditOptions,
  workspace: Workspace,
): Promise<AuditResult> {
  const record = await recordOf(parts, options, workspace);
  const report = await writeAuditReport(workspace, record, shardSuffix(options.shard)).catch((error: unknown) => {
    if (!options.dryRun) throw error;
    record.notices.push(`The report was not saved: ${messageOf(error)}`);
    return null;
  });
  const page = report && pageBeside(report);
  const summary = auditSummary(record, page);
  const notifier_error = options.notifyCommand ? await notify(options.notifyCommand, summary, options.signal) : null;
  return { ...record, report, page, summary, notifier_error };
}

async function examine(options: AuditOptions, workspace: Workspace): Promise<Examination> {
  const survey = await surveyLibrary(options, workspace, Date.now());
  const { skills, roots } = survey.signals.sources;
  if (skills.length === 0) {
    throw new UsageError(`No skills were found. Looked in:${roots.map((root) => `\n  ${root}`).join("")}`, {
      hint: "Pass the folder that holds them to --skills-dir.",
    });
  }
  return { survey, triage: triageOf(survey, options), discoveries: await findInnovations(survey, options) };
}

const firstChoices = ({ triage, discoveries }: Examination, options: AuditOptions): Promise<Choice[]> =>
  drawUp(triage.nominees, options, leftByDrafts(discoveries, options));

async function assessOnly(why: Actions["assess_only"], examined: Examination, options: AuditOptions): Promise<Actions> {
  const evolved = (await firstChoices(examined, options)).map((choice) => plannedEvolution(choice, 1, options));
  const cycles = { most: options.cycles ?? AUDIT_DEFAULTS.cycles, run: 0, stopped: null };
  const discovery = plannedDiscovery(examined.discoveries);
  return { assess_only: why, resumed: false, cycles, evolved, discovery, cost_usd: 0, agent_rules: [] };
}

/** It comes last, since an audit that resumes has to find the same trouble. A skill with no verdict stays queued. */
function mergePending(
  { survey, triage }: Examination,
  evolved: EvolutionReport[],
  { shard }: AuditOptions,
): Promise<string[]> {
  const judged = new Set(evolved.flatMap(({ path, folder }) => (folder ? path : [])));
  const waiting = triage.nominees.flatMap(({ skill }) => (judged.has(skill.path) ? [] : skill));
  return mergeSignals(survey.signals, waiting, (name) => isInShard({ name }, shard));
}

async function auditLocked(options: AuditOptions, workspace: Workspace, folder: string): Promise<AuditResult> {
  const canEvolve = await hasProvider(options);
  const examined = await examine(options, workspace);
  const { survey, discoveries } = examined;
  for (const { event, noticed } of survey.cases.flatMap(({ proposals }) => proposals.merges)) {
    if (noticed) await appendEvent(workspace, event);
  }
  if (!canEvolve) {
    const actions = {
      ...(await assessOnly("no key", examined, options)),
      discovery: await carryOutDiscovery(discoveries, options),
      agent_rules: await mergePending(examined, [], options),
    };
    return publish({ ...examined, actions }, options, workspace);
  }

  const sitting = await openSitting(folder, options, survey.now, async () => ({
    cycles: [await firstChoices(examined, options)],
    drafts: discoveries.toDraft.length,
  }));
  const { runCycles } = await import("./cycles.ts");
  const ran = await runCycles({ sitting, survey, options, workspace, keptBack: keptForDrafts(discoveries, options) });
  const discovery = await innovate(discoveries, sitting, options);
  const agent_rules = await mergePending(examined, ran.evolved, options);
  const actions = {
    ...ran,
    discovery,
    agent_rules,
    assess_only: null,
    resumed: sitting.resumed,
    cost_usd: sitting.ledger.spent,
  };
  const result = await publish({ ...examined, actions }, options, workspace);
  await sitting.close();
  return result;
}

async function carryOutAudit(options: AuditOptions): Promise<AuditResult> {
  checkStrategy(options);
  const workspace = workspaceAt(options.workspace);
  if (options.dryRun) {
    const examined = await examine(options, workspace);
    return publish({ ...examined, actions: await assessOnly("dry run", examined, options) }, options, workspace);
  }
  return whileLocked(workspace, options.shard, (folder) => auditLocked(options, workspace, folder));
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
