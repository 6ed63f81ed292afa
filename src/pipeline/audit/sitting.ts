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

const savedSitting = z.object({ startedAt: z.number(), scope: z.string(), choices: z.array(choiceSchema) });

/** One audit's choices and spend, from its start to its report, over however many processes that takes. */
export interface Sitting {
  startedAt: number;
  resumed: boolean;
  choices: Choice[];
  ledger: Ledger;
  close(): Promise<void>;
}

/** Takes up an interrupted audit, or else starts one with the choices of `choose`. The caller holds the lock. */
export async function openSitting(
  folder: string,
  options: AuditOptions,
  now: number,
  choose: () => Promise<Choice[]>,
): Promise<Sitting> {
  const base = join(folder, `audit${shardSuffix(options.shard)}`);
  const [statePath, ledgerPath] = [`${base}.json`, `${base}.ledger`];
  const found = savedSitting.safeParse(readCached(statePath)).data;
  const earlier = found && Math.abs(now - found.startedAt) < RESUMABLE_FOR ? found : undefined;
  if (!earlier) await rm(ledgerPath, { force: true });

  // Choices made for other skills, or with a consent that has since been withdrawn, are made again.
  const { skillsDirs, hermesRepo, sessions, evalSource, top, seed } = options;
  const scope = digest(skillsDirs, hermesRepo, sessions, evalSource, top, seed);
  const choices = earlier?.scope === scope ? earlier.choices : await choose();
  const startedAt = earlier?.startedAt ?? now;
  await saveJson(statePath, { startedAt, scope, choices });
  return {
    startedAt,
    resumed: earlier !== undefined,
    choices,
    ledger: new Ledger(ledgerPath, capOf(options)),
    async close() {
      for (const path of [statePath, ledgerPath]) await rm(path, { force: true });
    },
  };
}
