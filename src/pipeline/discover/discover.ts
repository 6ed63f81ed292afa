import { excerpt } from "../../core/excerpt.ts";
import { type Workspace, workspaceAt } from "../../core/workspace.ts";
import { hasProvider } from "../../models/settings.ts";
import type { DiscoveryRecord, KindReport } from "../../reports/discovery-record.ts";
import { whileLocked } from "../audit/lock.ts";
import { survey } from "../audit/survey.ts";
import { DEFAULTS } from "../options.ts";
import { carryOutDiscovery } from "./carry-out.ts";
import { findDiscoveries, plannedDiscovery, whatIsSent } from "./find.ts";
import type { DiscoverOptions } from "./options.ts";
import { askIn } from "./topics.ts";

export interface DiscoverResult extends DiscoveryRecord {
  format: 1;
  dry_run: boolean;
  /** The conversations that were read. */
  conversations: number;
  /** Each with its latest request, in the user's words. */
  kinds: (KindReport & { example: string })[];
  cap_usd: number;
  /** What drafting sends, and where; null when nothing is to be drafted. */
  sends: string | null;
}

const EXAMPLE_CHARACTERS = 100;

async function discoverIn(workspace: Workspace, options: DiscoverOptions): Promise<DiscoverResult> {
  const { dryRun = false, maxCost: cost = DEFAULTS.maxCost } = options;
  if (options.agent) (await import("../../scoring/command-runner.ts")).checkAgent(options.agent);
  const surveyed = await survey(options, workspace, Date.now());
  const discoveries = await findDiscoveries(surveyed, options);
  const allowance = !dryRun && (await hasProvider(options)) ? { cost, errorParts: 1 } : undefined;
  const record = dryRun ? plannedDiscovery(discoveries) : await carryOutDiscovery(discoveries, options, allowance);
  const latest = [...discoveries.kinds.keys()].map(({ requests }) => askIn(requests.at(-1)?.text ?? ""));
  return {
    format: 1,
    dry_run: dryRun,
    conversations: surveyed.signals.sources.conversations.filter(({ job }) => !job).length,
    ...record,
    kinds: record.kinds.map((kind, index) => ({ example: excerpt(latest[index] ?? "", EXAMPLE_CHARACTERS), ...kind })),
    cap_usd: cost,
    sends: discoveries.toDraft.length > 0 ? whatIsSent(options) : null,
  };
}

/** Drafts skills for requests that keep coming up, and proposes merges and retirements. No skill is written. */
export async function discover(options: DiscoverOptions = {}): Promise<DiscoverResult> {
  const workspace = workspaceAt(options.workspace);
  if (options.dryRun) return discoverIn(workspace, options);
  // It is the audit's lock, since an audit drafts too.
  return whileLocked(workspace, undefined, () => discoverIn(workspace, options));
}
