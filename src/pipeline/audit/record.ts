import { join } from "node:path";
import { redact } from "../../core/secrets.ts";
import { DAY } from "../../core/time.ts";
import type { Workspace } from "../../core/workspace.ts";
import { FOLLOW_UP_MS, observeMerge } from "../../health/follow-up.ts";
import { discoveryProposals } from "../../memory/discoveries.ts";
import { readJournal } from "../../memory/journal.ts";
import { isBaselineOf, proposalsFor } from "../../memory/proposals.ts";
import type { AuditRecord, EvolutionReport, FollowUpReport, ProposalReport } from "../../reports/audit-record.ts";
import type { Choice } from "./agenda.ts";
import { type AuditOptions, capOf } from "./options.ts";
import { DEFAULT_STRATEGY } from "./strategy.ts";
import { type Case, isInShard, reportOf, type Survey } from "./survey.ts";
import type { Triage } from "./triage.ts";

/** What an audit adds to its record by acting. */
export type Actions = Pick<
  AuditRecord,
  "assess_only" | "resumed" | "cycles" | "evolved" | "discovery" | "cost_usd" | "agent_rules"
>;

export function plannedEvolution(choice: Choice, cycle: number, options: AuditOptions): EvolutionReport {
  const { name, path, intent, goal, source, notes, estimate, share, error } = choice;
  const planned = {
    name,
    path,
    cycle,
    intent,
    goal,
    source,
    notes,
    estimate_usd: estimate,
    cap_usd: share * capOf(options),
  };
  return error === undefined ? { ...planned, outcome: "planned" } : { ...planned, outcome: "failed", error };
}

function followUp(
  { skill, uses, proposals }: Case,
  { now, windowDays, thresholds }: Survey,
  workspace: Workspace,
): FollowUpReport[] {
  const merge = proposals.merges.at(-1);
  if (!merge || isBaselineOf(merge.run, skill)) return [];
  const latest = merge.event;
  const mergedAt = Date.parse(latest.mergedAt);
  // One more window, so that some audit reports on the whole period.
  if (now - mergedAt > FOLLOW_UP_MS + windowDays * DAY) return [];
  return [
    {
      name: skill.name,
      path: skill.path,
      merged_at: latest.mergedAt,
      changes: { merged: latest.merged, proposed: latest.proposed },
      ...observeMerge(uses, mergedAt, now, thresholds.slow),
      baseline: join(workspace.root, latest.folder, "baseline.md"),
    },
  ];
}

async function openProposals(
  { cases, now, journal: atStart }: Survey,
  { evolved, assess_only }: Actions,
  { shard }: AuditOptions,
  workspace: Workspace,
): Promise<ProposalReport[]> {
  const ran = new Set(evolved.flatMap(({ path, folder }) => (folder ? path : [])));
  const journal = assess_only === "dry run" ? atStart : await readJournal(workspace);
  const current = cases.map(({ skill, proposals }) =>
    ran.has(skill.path) ? proposalsFor(skill, { workspace, journal, now }) : proposals,
  );
  const discovered = discoveryProposals(journal, workspace).filter(({ action, name }) =>
    isInShard({ name: action === "draft" ? "" : name }, shard),
  );
  return [...(await Promise.all(current)).flatMap(({ open }) => open), ...discovered];
}

export async function recordOf(
  { survey, triage, actions }: { survey: Survey; triage: Triage; actions: Actions },
  options: AuditOptions,
  workspace: Workspace,
): Promise<AuditRecord> {
  const chosen = new Set(actions.evolved.map(({ path }) => path));
  const skipped = new Map([
    ...triage.nominees.map(({ skill }) => [skill.path, "others come first; it waits for a later audit"] as const),
    ...triage.skipped,
  ]);
  const assessed = survey.cases.map(({ skill, health }) => ({
    ...reportOf(skill, health),
    skipped: chosen.has(skill.path) ? undefined : skipped.get(skill.path),
  }));
  return {
    format: 1,
    at: new Date(survey.now).toISOString(),
    window_days: survey.windowDays,
    shard: options.shard ? `${options.shard.index}/${options.shard.count}` : null,
    strategy: options.strategy ?? DEFAULT_STRATEGY,
    sense: survey.sense,
    skills: [...assessed, ...survey.unreadable],
    ...actions,
    evolved: actions.evolved.map((each) => ({ ...each, error: each.error && redact(each.error) })),
    cap_usd: capOf(options),
    proposals: await openProposals(survey, actions, options, workspace),
    follow_ups: survey.cases.flatMap((each) => followUp(each, survey, workspace)),
    notices: survey.notices,
  };
}
