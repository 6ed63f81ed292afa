import type { DiscoveryRecord } from "../../reports/discovery-record.ts";
import { carryOutDiscovery } from "../discover/carry-out.ts";
import { type Discoveries, findDiscoveries } from "../discover/find.ts";
import { type Remainder, runnable } from "./agenda.ts";
import { type AuditOptions, capOf } from "./options.ts";
import type { Sitting } from "./sitting.ts";
import { rankOf } from "./strategy.ts";
import type { Survey } from "./survey.ts";

// Drafting new skills is an audit's `innovate` work too. It shares the cap and the error rate with the runs.

const LEFT_OUT = "This audit's strategy or intent drafts no skill: run evolve-skill discover for that.";

export async function findInnovations(survey: Survey, options: AuditOptions): Promise<Discoveries> {
  const drafts = (options.intent ?? "innovate") === "innovate" && rankOf("innovate", options) !== undefined;
  if (drafts) return findDiscoveries(survey, options);
  return { ...(await findDiscoveries(survey, { ...options, maxDrafts: 0 })), heldBack: LEFT_OUT };
}

/** Drafts come after the runs, and take what those leave, unless innovation is put first: then this is kept for them. */
export function keptForDrafts({ toDraft, estimate }: Discoveries, options: AuditOptions): number {
  if (toDraft.length === 0 || (options.strategy !== "innovate" && options.intent !== "innovate")) return 0;
  return Math.min(capOf(options), estimate === null ? capOf(options) / 2 : toDraft.length * estimate);
}

/** What the first cycle may divide, where that is less than the whole cap. */
export function leftByDrafts(discoveries: Discoveries, options: AuditOptions): Remainder | undefined {
  const kept = keptForDrafts(discoveries, options);
  return kept > 0 ? { cost: capOf(options) - kept, usualCost: 0, calls: new Map() } : undefined;
}

/** Into how many parts the error rate is cut before any run or draft takes its own: a half for each, in every shard. */
export function errorRateSides({ drafts, cycles: [first = []] }: Sitting, { shard }: AuditOptions): number {
  // A shard cannot see what the others chose, so each takes an equal part.
  return (shard?.count ?? 1) * (drafts > 0 && runnable(first).length > 0 ? 2 : 1);
}

export function innovate(found: Discoveries, sitting: Sitting, options: AuditOptions): Promise<DiscoveryRecord> {
  const { drafts, ledger } = sitting;
  // An audit that resumes has fewer drafts left, and each still gets only the part that it had at the start.
  const toDraft = found.toDraft.slice(0, drafts);
  return carryOutDiscovery({ ...found, toDraft }, options, {
    cost: Math.max(0, capOf(options) - (ledger.spent ?? 0)),
    errorParts: (errorRateSides(sitting, options) * drafts) / Math.max(1, toDraft.length),
    watch: (connection) => ledger.watching(connection),
  });
}
