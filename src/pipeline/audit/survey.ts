import { statSync } from "node:fs";
import { groupsOf } from "../../core/groups.ts";
import { digest } from "../../core/hash.ts";
import { DAY } from "../../core/time.ts";
import { estimateTokens } from "../../core/tokens.ts";
import type { Workspace } from "../../core/workspace.ts";
import { assess, type Facts, type Health } from "../../health/assess.ts";
import { type Named, recordsStart, usesBySkill } from "../../health/attribution.ts";
import { THRESHOLDS, type Thresholds } from "../../health/thresholds.ts";
import { between, type Use } from "../../health/use.ts";
import { readJournal } from "../../memory/journal.ts";
import type { JournalEvent, RunEvent } from "../../memory/journal-events.ts";
import { isBaselineOf, isCandidateOf, ownRuns, type Proposals, proposalsFor } from "../../memory/proposals.ts";
import type { AuditRecord, SkillReport } from "../../reports/audit-record.ts";
import { type Scan, scanSessions } from "../../sessions/scan.ts";
import { listSkills } from "../../skills/find.ts";
import { hostAt } from "../../skills/hosts.ts";
import type { Skill } from "../../skills/skill.ts";
import { type Gathered, gatherSignals } from "../everyday/signals.ts";
import { rememberedOf } from "../intents/signals.ts";
import { checkLibrary, type Twins } from "./library-checks.ts";
import { AUDIT_DEFAULTS, type AuditOptions, type Shard } from "./options.ts";

/** One skill, with all that the audit learned of it for free. */
export interface Case {
  skill: Skill;
  uses: Use[];
  health: Health;
  proposals: Proposals;
  /** Another skill in the library has its name. */
  hasNamesake: boolean;
}

export interface Survey {
  now: number;
  windowDays: number;
  thresholds: Thresholds;
  journal: JournalEvent[];
  /** What records, hooks and `.learnings/` added, which a real audit merges. */
  signals: Gathered;
  /** Every readable skill, whatever the shard. */
  library: Skill[];
  overlaps: Twins[];
  cases: Case[];
  unreadable: SkillReport[];
  sense: AuditRecord["sense"];
  notices: string[];
}

/** By name, which is the same on every machine and whatever else the library gains or loses. */
export const isInShard = ({ name }: { name: string }, shard: Shard | undefined): boolean =>
  !shard || Number.parseInt(digest(name).slice(0, 8), 16) % shard.count === shard.index - 1;

function latestScore(runs: RunEvent[], skill: Skill): Facts["scored"] {
  // That goal scores which skill is picked, not its answers.
  return runs
    .filter(({ goal }) => goal !== "triggering")
    .flatMap((run) => {
      const asBaseline = isBaselineOf(run, skill) ? (run.baselineScore ?? run.trainScore) : null;
      const score = asBaseline ?? (isCandidateOf(run, skill) ? run.evolvedScore : null);
      return score === null ? [] : { at: Date.parse(run.at), score };
    })
    .at(-1);
}

export function reportOf({ name, path, text }: Pick<Skill, "name" | "path" | "text">, health: Health): SkillReport {
  return {
    name,
    path,
    status: health.status,
    ...health.figures,
    triggers: [...new Set(health.findings.map(({ trigger }) => trigger))],
    evidence: health.findings.map(({ trigger, summary }) => ({ trigger, summary })),
    tokens: estimateTokens(text),
    trend: health.trend,
  };
}

function senseOf({ conversations, skipped }: Scan, uses: Use[], from: number): AuditRecord["sense"] {
  const active = conversations.filter(({ turns }) => turns.some(({ at = from }) => at >= from));
  const scheduled = active.filter(({ job }) => job).length;
  return {
    conversations: active.length - scheduled,
    scheduled_runs: scheduled,
    uses: uses.length,
    outages: uses.filter(({ outcome }) => outcome === "outage").length,
    skipped_records: skipped.length,
  };
}

/** Sense and assess: it calls no model, and writes only to the cache. */
export async function survey(options: AuditOptions, workspace: Workspace, now: number): Promise<Survey> {
  const { since = AUDIT_DEFAULTS.days * DAY, shard, sessions, signal } = options;
  const thresholds = { ...THRESHOLDS, ...options.thresholds };
  const period = { now, from: now - since };
  const listing = await listSkills(options);
  const journal = await readJournal(workspace);
  const scan = await scanSessions({ paths: sessions, cacheFolder: workspace.cache, signal });

  const broken = listing.unreadable.map((each) => ({ ...each, host: hostAt(each.path), text: "" }));
  const writtenAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const skills = [...listing.skills, ...broken];
  const { conversations } = scan;
  const scanned = usesBySkill(conversations, skills, { now, writtenAt });
  const { roots } = listing;
  const signals = await gatherSignals({ workspace, skills, roots, conversations, scanned, thresholds, period });
  const startFor = recordsStart(conversations);
  const { faults, twins, overlaps } = await checkLibrary(listing.skills, thresholds.overlap, workspace.cache);
  const named = groupsOf(listing.skills, ({ name }) => name.toLowerCase());
  const basics = (
    { path, host, text }: Named & { text: string },
    merges: Proposals["merges"],
  ): Omit<Facts, "faults"> => ({
    text,
    ...rememberedOf({ path }, signals, merges),
    recordsStart: startFor(host),
    twins: twins.get(path) ?? [],
  });

  const cases: Case[] = [];
  for (const skill of listing.skills.filter((each) => isInShard(each, shard))) {
    const proposals = await proposalsFor(skill, { workspace, journal, now });
    const facts = {
      ...basics(skill, proposals.merges),
      scored: latestScore(ownRuns(journal, skill), skill),
      faults: faults.get(skill.path) ?? [],
    };
    const hasNamesake = named.get(skill.name.toLowerCase())?.length !== 1;
    cases.push({ skill, uses: facts.uses, health: assess(facts, period, thresholds), proposals, hasNamesake });
  }
  const unreadable = broken
    .filter((each) => isInShard(each, shard))
    .map((each) => reportOf(each, assess({ ...basics(each, []), faults: [each.reason] }, period, thresholds)));

  const recent = cases.flatMap((each) => between(each.uses, period.from));
  const unseen =
    "No conversations were found, so only the skills' files and records were checked. --sessions names other stores.";
  const notices = [...(conversations.length === 0 ? [unseen] : []), ...signals.notices];
  return {
    now,
    windowDays: since / DAY,
    thresholds,
    journal,
    signals,
    library: listing.skills,
    overlaps,
    cases,
    unreadable,
    sense: senseOf(scan, recent, period.from),
    notices,
  };
}
