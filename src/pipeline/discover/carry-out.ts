import { noticeMerges } from "../../memory/discoveries.ts";
import { NO_USAGE } from "../../models/budget.ts";
import type { DiscoveryRecord, TidyReport } from "../../reports/discovery-record.ts";
import type { Allowance } from "./drafting.ts";
import { type Discoveries, recordOf } from "./find.ts";
import type { FindOptions } from "./options.ts";

const NO_KEY = "There is no API key. To draft, pass --key-file or --base-url.";
const NO_ROOM = "What is left of the cap affords no draft. Raise --max-cost, or run evolve-skill discover by itself.";
/** With less of its estimate than this, a draft would use up its one try on a test that can prove nothing. */
const LEAST_OF_ESTIMATE = 0.5;

/** Writes the free proposals, and drafts within the allowance. There is none without a provider. The caller holds the lock. */
export async function carryOutDiscovery(
  discoveries: Discoveries,
  options: FindOptions,
  allowance?: Allowance,
): Promise<DiscoveryRecord> {
  const { workspace, journal, toDraft, estimate } = discoveries;
  await noticeMerges(journal, workspace);
  const tidying: TidyReport[] = [];
  for (const surplus of discoveries.surplus) {
    tidying.push(await (await import("./tidy-folder.ts")).proposeTidying(surplus, workspace));
  }
  if (toDraft.length === 0) return recordOf(discoveries, tidying, NO_USAGE);
  if (!allowance || allowance.cost <= LEAST_OF_ESTIMATE * (estimate ?? 0)) {
    return recordOf({ ...discoveries, heldBack: allowance ? NO_ROOM : NO_KEY }, tidying, NO_USAGE);
  }
  const { draftKinds } = await import("./drafting.ts");
  return recordOf(discoveries, tidying, await draftKinds(discoveries, options, allowance));
}
