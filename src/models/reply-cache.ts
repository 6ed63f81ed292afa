import { opendir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { CapReached } from "../core/errors.ts";
import { amountOf, fieldsOf, readCached } from "../core/json.ts";
import { findCredentials, redactDeep } from "../core/secrets.ts";
import { makePrivateFolder, saveFile, writeWhole } from "../core/storage.ts";
import { DAY } from "../core/time.ts";
import type { Call, Outcome, Source } from "./source.ts";

const KEEP_UNUSED = 60 * DAY;

/** One file a reply, each written whole, so a killed process or a second one can do no harm. */
export class ReplyCache {
  readonly #folder: string;
  readonly #onUnsaved: (error: unknown) => void;
  readonly #inFlight = new Map<string, Promise<Outcome>>();

  private constructor(folder: string, onUnsaved: (error: unknown) => void) {
    this.#folder = folder;
    this.#onUnsaved = onUnsaved;
  }

  /** `onUnsaved` must stop further calls: on a full disk, each would be paid for and lost. */
  static async open(cacheFolder: string, onUnsaved: (error: unknown) => void): Promise<ReplyCache> {
    const folder = join(cacheFolder, "replies");
    await makePrivateFolder(cacheFolder);
    await makePrivateFolder(folder);
    return new ReplyCache(folder, onUnsaved);
  }

  /** The reply from disk, from an equal call in flight, or else from the source. */
  async draw(source: Source, call: Call): Promise<Outcome> {
    const shared = this.#inFlight.get(call.key);
    if (shared) return this.#share(shared, source, call);
    const path = join(this.#folder, `${call.key}.json`);
    // Read at once, so that cached replies meet the cap in the order in which they were asked for.
    const saved = readCached(path);
    if (isOutcome(saved) && source.reuse(call.request, saved)) {
      await Promise.all([call.budget.replay(call.key, saved.usage), markUsed(path)]);
      return saved;
    }
    const keep = (outcome: Outcome): Promise<Outcome> =>
      save(outcome, path).catch((error: unknown) => {
        this.#onUnsaved(error);
        throw error;
      });
    const fresh = source.draw(call, keep).finally(() => this.#inFlight.delete(call.key));
    this.#inFlight.set(call.key, fresh);
    return fresh;
  }

  /** Resolves when every call in flight has been saved or has failed. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#inFlight.values());
  }

  /** Deletes replies that no run has read for a long time. Looks once a day at most. */
  async prune(): Promise<void> {
    const stamp = join(this.#folder, "pruned");
    if ((await ageOf(stamp)) < DAY) return;
    await saveFile(stamp, "");
    for await (const { name } of await opendir(this.#folder)) {
      const path = join(this.#folder, name);
      // The pattern also takes in the temporary files that a killed process left.
      if (/^[0-9a-f]{24}\.json/.test(name) && (await ageOf(path)) > KEEP_UNUSED) await rm(path, { force: true });
    }
  }

  async #share(shared: Promise<Outcome>, source: Source, call: Call): Promise<Outcome> {
    const outcome = await shared.catch((error: unknown) => {
      if (!(error instanceof CapReached)) throw error;
    });
    // The cap that stopped the other caller may not be this caller's.
    if (!outcome) return this.draw(source, call);
    await call.budget.replay(call.key, outcome.usage);
    return outcome;
  }
}

async function save(drawn: Outcome, path: string): Promise<Outcome> {
  const outcome = withoutCredentials(drawn);
  // A reply lost to a power cut is only asked for again, so it is not worth a flush to disk for each.
  writeWhole(path, JSON.stringify(outcome), { flush: false });
  return outcome;
}

/** The caller gets the redacted reply too, or a repeat would score other text than the first run did. */
function withoutCredentials(outcome: Outcome): Outcome {
  const texts = [outcome.text, ...outcome.toolCalls.map((call) => call.arguments)];
  return texts.some((text) => findCredentials(text).length > 0) ? redactDeep(outcome) : outcome;
}

function isOutcome(value: unknown): value is Outcome {
  const { text, toolCalls, usage } = fieldsOf(value);
  return typeof text === "string" && Array.isArray(toolCalls) && amountOf(fieldsOf(usage).calls) !== undefined;
}

async function markUsed(path: string): Promise<void> {
  const now = new Date();
  // Another process may just have pruned it; the reply in hand is still good.
  await utimes(path, now, now).catch(() => undefined);
}

function ageOf(path: string): Promise<number> {
  return stat(path).then(
    ({ mtimeMs }) => Date.now() - mtimeMs,
    () => Number.POSITIVE_INFINITY,
  );
}
