import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { digest } from "../../core/hash.ts";
import { readCached } from "../../core/json.ts";
import { saveJson } from "../../core/storage.ts";
import { DAY } from "../../core/time.ts";
import { type Choice, choiceSchema } from "./agenda.ts";
import { Ledger } from "./ledger.ts";
import { type AuditOptions, capOf, shardSuffix } from "./options.ts";

/** After this, the next audit is a new one with a new cap. It still reuses the replies that were paid for. */
const RESUMABLE_FOR = 2 * DAY;

const savedSitting = z.object({
  startedAt: z.number(),
  scope: z.string(),
  drafts: z.number(),
  cycles: z.array(z.array(choiceSchema)),
});

/** One audit's choices and spend, from its start to its report, over however many processes that takes. */
export interface Sitting {
  startedAt: number;
  resumed: boolean;
  /** Each cycle's choices, so far. */
  cycles: Choice[][];
  /** How many new skills it set out to draft. */
  drafts: number;
  ledger: Ledger;
  /** Keeps a further cycle's choices, before any of them is paid for. */
  begin(choices: Choice[]): Promise<void>;
  close(): Promise<void>;
}

/** Takes up an interrupted audit, or else starts one with the choices of `choose`. The caller holds the lock. */
export async function openSitting(
  folder: string,
  options: AuditOptions,
  now: number,
  choose: () => Promise<Pick<Sitting, "cycles" | "drafts">>,
): Promise<Sitting> {
  const base = join(folder, `audit${shardSuffix(options.shard)}`);
  const [statePath, ledgerPath] = [`${base}.json`, `${base}.ledger`];
  const found = savedSitting.safeParse(readCached(statePath)).data;
  const earlier = found && Math.abs(now - found.startedAt) < RESUMABLE_FOR ? found : undefined;
  if (!earlier) await rm(ledgerPath, { force: true });

  // Choices made for other skills, or with a consent that has since been withdrawn, are made again.
  const { skillsDirs, hermesRepo, sessions, evalSource, top, seed, intent, strategy, optimizer } = options;
  const scope = digest(
    skillsDirs,
    hermesRepo,
    sessions,
    evalSource,
    top,
    seed,
    intent,
    strategy,
    optimizer,
    options.cycles,
    options.maxDrafts,
  );
  const { cycles, drafts } = earlier?.scope === scope ? earlier : await choose();
  const startedAt = earlier?.startedAt ?? now;
  const save = (): Promise<void> => saveJson(statePath, { startedAt, scope, drafts, cycles });
  await save();
  return {
    startedAt,
    resumed: earlier !== undefined,
    cycles,
    drafts,
    ledger: new Ledger(ledgerPath, capOf(options)),
    begin(choices) {
      cycles.push(choices);
      return save();
    },
    async close() {
      for (const path of [statePath, ledgerPath]) await rm(path, { force: true });
    },
  };
}
