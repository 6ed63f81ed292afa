import { DAY } from "../../core/time.ts";
import type { Workspace } from "../../core/workspace.ts";
import { assess, type Facts } from "../../health/assess.ts";
import type { Finding } from "../../health/finding.ts";
import { THRESHOLDS, type Thresholds } from "../../health/thresholds.ts";
import { curable } from "../../health/worth.ts";
import type { JournalEvent } from "../../memory/journal-events.ts";
import { type Proposals, proposalsFor } from "../../memory/proposals.ts";
import type { Skill } from "../../skills/skill.ts";
import { AUDIT_DEFAULTS } from "../audit/options.ts";
import { type Gathered, gatherSignals } from "../everyday/signals.ts";

type Remembered = Pick<Facts, "uses" | "queued" | "urgent" | "requests" | "mergedAt">;

/** What the memory holds on a skill. Merging an `innovate` run answers the requests that came before it. */
export function rememberedOf(
  { path }: Pick<Skill, "path">,
  gathered: Gathered,
  merges: Proposals["merges"],
): Remembered {
  const answeredAt = Math.max(0, ...merges.map(({ run }) => (run.intent === "innovate" ? Date.parse(run.at) : 0)));
  return {
    uses: gathered.uses.get(path) ?? [],
    queued: gathered.queued.get(path),
    urgent: gathered.urgent.get(path),
    requests: gathered.requests.get(path)?.filter(({ at }) => at > answeredAt),
    mergedAt: Math.max(0, ...merges.map(({ event }) => Date.parse(event.mergedAt))),
  };
}

/** The curable findings in what was recorded of a skill. A single run has no time to read conversations for this. */
export async function recordedFindings(
  skill: Skill,
  known: { workspace: Workspace; journal: JournalEvent[]; now: number },
  set: Partial<Thresholds> | undefined,
): Promise<Finding[]> {
  const { workspace, now } = known;
  const thresholds = { ...THRESHOLDS, ...set };
  const period = { now, from: now - AUDIT_DEFAULTS.days * DAY };
  const nothingScanned = { roots: [], conversations: [], scanned: new Map() };
  const gathered = await gatherSignals({ workspace, skills: [skill], thresholds, period, ...nothingScanned });
  const remembered = rememberedOf(skill, gathered, (await proposalsFor(skill, known)).merges);
  const facts = { ...remembered, text: skill.text, recordsStart: now, faults: [], twins: [] };
  return curable(assess(facts, period, thresholds).findings);
}
