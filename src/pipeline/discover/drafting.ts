import { CallFailed, EvolveError, messageOf } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { redact } from "../../core/secrets.ts";
import { Budget } from "../../models/budget.ts";
import type { Role, Usage } from "../../models/chat.ts";
import type { Connection } from "../../models/connect.ts";
import { withConnection } from "../evolve.ts";
import type { RunContext } from "../tracker.ts";
import { type Discoveries, settingsOf, whatIsSent } from "./find.ts";
import type { FindOptions } from "./options.ts";
import type { Answer } from "./served.ts";
import { settle } from "./settle.ts";

/** What the drafts may take of a cap and of an error rate. */
export interface Allowance {
  cost: number;
  /** The drafts together get one of this many parts. */
  errorParts: number;
  /** Lets the caller enter every call in accounts of its own. */
  watch?(connection: Connection): Connection;
}

/** Kinds that turn out to need no draft cost one call each, so a run looks at this many for each that it may draft. */
const LOOKS_A_DRAFT = 3;

function failure(error: unknown): Answer {
  const hint = error instanceof EvolveError ? error.hint : undefined;
  // A provider's message can quote the request, so it stays out of the summary.
  return {
    outcome: "failed",
    summary: "its draft failed",
    error: redact([messageOf(error), hint ?? ""].join(" ").trim()),
  };
}

/** Each draft gets an equal part of what is left, and there are no more of them than that affords in full. */
function shareOf(left: number, drafts: number, estimate: number | null): number {
  return left / Math.min(drafts, estimate ? Math.max(1, Math.floor(left / estimate)) : drafts);
}

async function draftEach(
  discoveries: Discoveries,
  options: FindOptions,
  total: Budget,
  shared: RunContext,
): Promise<void> {
  const { kinds, toDraft, estimate, workspace } = discoveries;
  const open = [...kinds.keys()].filter((kind) => !kinds.get(kind));
  let drafts = toDraft.length;
  // One after another, since each kind is compared with the drafts before it.
  for (const [index, kind] of open.slice(0, LOOKS_A_DRAFT * drafts).entries()) {
    const left = total.cap.cost - total.consumed.cost;
    if (drafts === 0 || (drafts < toDraft.length && left < (estimate ?? 0))) return;
    const settings = settingsOf({ ...options, maxCost: shareOf(left, drafts, estimate) });
    const budget = new Budget({ cost: settings.maxCost, calls: settings.maxCalls }, total);
    const emit: Emit = (event) => shared.emit({ ...event, skill: `request ${index + 1}` });
    const [context, models] = [{ ...shared, emit, within: budget }, shared.connection.models(budget)];
    try {
      const answer = await settle(kind, discoveries, {
        settings,
        workspace,
        context,
        budget,
        models,
        startedAt: new Date(),
      });
      kinds.set(kind, answer);
      if (answer.folder) drafts--;
    } catch (error) {
      shared.signal.throwIfAborted();
      kinds.set(kind, failure(error));
      // Anything but one bad reply would befall the next kind too.
      if (!(error instanceof CallFailed)) return;
      drafts--;
    }
  }
}

/** Puts an answer into `discoveries.kinds` for each kind that it takes up, and returns what that cost. */
export async function draftKinds(discoveries: Discoveries, options: FindOptions, allowance: Allowance): Promise<Usage> {
  const { cost, errorParts, watch = (connection) => connection } = allowance;
  const { kinds, toDraft, workspace } = discoveries;
  const total = new Budget({ cost, calls: Number.POSITIVE_INFINITY });
  const used: Record<Role, boolean> = { optimizer: true, writer: true, eval: !options.runner, judge: !options.scorer };
  const roles = (Object.keys(used) as Role[]).filter((role) => used[role]);
  await withConnection(options, workspace, roles, (shared) => {
    shared.emit({ type: "notice", message: whatIsSent(options) });
    const context = { ...shared, connection: watch(shared.connection), skillsCompared: errorParts * toDraft.length };
    return draftEach(discoveries, options, total, context);
  }).catch((error: unknown) => {
    options.signal?.throwIfAborted();
    for (const kind of toDraft) kinds.set(kind, kinds.get(kind) ?? failure(error));
  });
  return total.paid;
}
