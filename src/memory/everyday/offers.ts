import { join } from "node:path";
import { digest } from "../../core/hash.ts";
import { amountOf, readCached } from "../../core/json.ts";
import { DAY } from "../../core/time.ts";
import type { Workspace } from "../../core/workspace.ts";
import { type Genome, isGenome } from "../genome/genes.ts";
import { saveToCache } from "./tally-index.ts";

// A genome earns credit only for work that was done after it was offered, so each offer is noted.

const offerPath = (workspace: Workspace, subject: string): string =>
  join(workspace.cache, "offers", `${digest(subject)}.json`);

export const noteOffer = (workspace: Workspace, subject: string, genome: Genome, at: number): Promise<void> =>
  saveToCache(workspace, offerPath(workspace, subject), JSON.stringify({ genome, at }));

/** The genome that was last offered, within a day. */
export function lastOffer(workspace: Workspace, subject: string, now: number): Genome | undefined {
  const { genome, at } = readCached(offerPath(workspace, subject));
  return isGenome(genome) && now - (amountOf(at) ?? 0) < DAY ? genome : undefined;
}
