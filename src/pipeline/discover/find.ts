import { redact } from "../../core/secrets.ts";
import { type Workspace, workspaceAt } from "../../core/workspace.ts";
import type { JournalEvent } from "../../memory/journal-events.ts";
import { NO_USAGE } from "../../models/budget.ts";
import type { Usage } from "../../models/chat.ts";
import { endpointAt } from "../../models/endpoint.ts";
import { isAllLocal } from "../../models/settings.ts";
import type { DiscoveryRecord, TidyReport } from "../../reports/discovery-record.ts";
import { isInShard, type Survey } from "../audit/survey.ts";
import { type RunSettings, withDefaults } from "../options.ts";
import { demandOf, evidenceOf } from "./evidence.ts";
import { type Kind, kindsIn, timesOf } from "./kinds.ts";
import { DISCOVER_DEFAULTS, type FindOptions } from "./options.ts";
import { featureRequests, recordedRequests, typedRequests } from "./requests.ts";
import {
  type Answer,
  type Described,
  described,
  earlierAnswer,
  equalSkill,
  reuse,
  type Settled,
  settledKinds,
} from "./served.ts";
import { reportOf, type Surplus, surplusIn } from "./tidy.ts";

/** All that discovery learns for free. */
export interface Discoveries {
  workspace: Workspace;
  journal: JournalEvent[];
  library: Described[];
  settled: Settled[];
  /** Every kind that went unserved often enough, the most frequent first, with its answer where that is known. */
  kinds: Map<Kind, Answer | undefined>;
  /** The first of those with no answer, as many as may be drafted. */
  toDraft: Kind[];
  /** Dollars for each draft. */
  estimate: number | null;
  heldBack: string | null;
  surplus: Surplus[];
}

const NO_CONSENT =
  "Drafting sends those requests to your model provider, so it needs your choice: add --eval-source sessiondb.";

/** The settings of one draft. Those that only a search takes are left behind. */
export function settingsOf(options: FindOptions): RunSettings {
  const searchOnly = { intent: undefined, optimizer: undefined, iterations: undefined, runTests: undefined };
  return withDefaults({ ...options, ...searchOnly, tasks: options.tasks ?? DISCOVER_DEFAULTS.tasks });
}

function repeatedKinds({ signals: { sources, memory }, now }: Survey, least: number): Kind[] {
  const typed = typedRequests(sources.conversations, now);
  return kindsIn([...typed, ...featureRequests(memory, typed)], recordedRequests(memory, now), least).filter(
    ({ requests }) => timesOf(requests.filter(({ skills }) => skills.length === 0)) >= least,
  );
}

async function estimateFor([kind]: Kind[], options: FindOptions, workspace: Workspace): Promise<number | null> {
  if (!kind) return null;
  const { estimateDraft } = await import("./estimate.ts");
  return estimateDraft(demandOf("", evidenceOf(kind)), settingsOf(options), workspace);
}

/** It calls no model and writes nothing. */
export async function findDiscoveries(survey: Survey, options: FindOptions): Promise<Discoveries> {
  const { journal, thresholds } = survey;
  const workspace = workspaceAt(options.workspace);
  const least = Math.max(2, thresholds.repeated_request);
  // A kind of request belongs to no skill, so one shard takes them all.
  const found = isInShard({ name: "" }, options.shard) ? repeatedKinds(survey, least) : [];
  const [library, settled] =
    found.length > 0 ? [described(survey.library), settledKinds(journal, workspace)] : [[], []];
  const answerTo = (kind: Kind): Answer | undefined => {
    const equal = equalSkill(kind, library);
    return earlierAnswer(kind, settled, least) ?? (equal && reuse(equal.name));
  };
  const kinds = new Map(found.map((kind) => [kind, answerTo(kind)]));
  const open = found.filter((kind) => !kinds.get(kind));
  const first = open.slice(0, options.maxDrafts ?? DISCOVER_DEFAULTS.maxDrafts);
  const consents = options.evalSource === "sessiondb";
  return {
    workspace,
    journal,
    library,
    settled,
    kinds,
    toDraft: consents ? first : [],
    estimate: await estimateFor(first, options, workspace),
    heldBack: first.length > 0 && !consents ? NO_CONSENT : null,
    surplus: surplusIn(survey, workspace),
  };
}

/** Said before anything is sent, and by a dry run. */
export function whatIsSent(options: FindOptions): string {
  if (isAllLocal(options)) return "No conversation text leaves this machine: every model runs here.";
  return `For each draft, some of its requests go to ${redact(endpointAt(options.baseUrl).url)}, with their corrections, the turns before them and their tool results, and so do your skills' names and descriptions. Keys, passwords, e-mail addresses and home paths are replaced first.`;
}

export function recordOf(
  { kinds, estimate, heldBack }: Discoveries,
  tidying: TidyReport[],
  paid: Usage,
): DiscoveryRecord {
  return {
    kinds: [...kinds].map(([{ requests }, answer]) => ({
      times: timesOf(requests),
      ...(answer ?? { outcome: "waiting", summary: "no skill serves it" }),
    })),
    tidying,
    held_back: heldBack,
    estimate_usd: estimate,
    cost_usd: paid.cost,
    calls: paid.calls,
  };
}

/** What a real run would do. */
export function plannedDiscovery(discoveries: Discoveries): DiscoveryRecord {
  const kinds = new Map(discoveries.kinds);
  for (const kind of discoveries.toDraft)
    kinds.set(kind, { outcome: "planned", summary: "a skill would be drafted for it" });
  return recordOf({ ...discoveries, kinds }, discoveries.surplus.map(reportOf), NO_USAGE);
}
