import { once } from "node:events";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { type Entry, packTurn } from "./entries.ts";
import { summaryOf } from "./finish.ts";
import type { Part, RawConversation } from "./format.ts";
import { readPart } from "./parts.ts";

/** Below this, a second thread takes longer to warm up than it saves. */
const SHARE_FROM_BYTES = 64e6;
/** With a low ceiling, garbage is collected sooner. */
const HELPER_HEAP = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 256 };
const BREATHE_EVERY_MS = 20;

/** The parts to read, and the position of the next one that no thread has claimed. */
export interface SharedWork {
  places: Pick<Part, "path" | "session">[];
  next: Int32Array;
}

export interface Summarised {
  /** An entry. As text, it holds on to none of the transcript that its strings were cut from. */
  json: string;
  /** False when the reading should be tried again, so that it must not be indexed. */
  settled: boolean;
}

/** FNV-1a, cut to fit a small integer. A match counts only when the requests are equal too. */
function keyNumber(key: string | undefined): number {
  if (!key) return 0;
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return hash >>> 2;
}

export function summarisePart(part: Part): Summarised {
  const entry: Entry = { conversations: [], skips: [] };
  const found = (raw: RawConversation): void => {
    const summary = summaryOf(raw);
    const turns = summary.turns.map((turn, index) => packTurn(turn, keyNumber(raw.turns[index]?.key)));
    if (turns.length > 0) entry.conversations.push({ ...summary, form: raw.form, forked: raw.forked === true, turns });
  };
  const skip = (reason: string): void => void entry.skips.push(reason);
  const settled = readPart(part, { detail: "summary", found, skip });
  return { json: JSON.stringify(entry), settled };
}

export function* claimed({ places, next }: SharedWork): Generator<number> {
  for (let index = Atomics.add(next, 0, 1); index < places.length; index = Atomics.add(next, 0, 1)) yield index;
}

/** Resolves when the helper has ended. It only saves time, so if it fails, its share is simply left unread. */
async function help(work: SharedWork, deliver: (index: number, result: Summarised) => void): Promise<void> {
  const worker = new Worker(new URL("./summary-worker.js", import.meta.url), {
    workerData: work,
    resourceLimits: HELPER_HEAP,
  });
  worker.on("message", ([index, result]: [number, Summarised]) => deliver(index, result));
  await once(worker, "exit").catch(() => {});
}

/** Reads the parts, on two threads when there is much to read, and hands over each result. */
export async function summarise<T extends { part: Part }>(
  wanted: T[],
  onEntry: (item: T, result: Summarised) => void,
  signal: AbortSignal | undefined,
): Promise<void> {
  const unread = new Map(wanted.entries());
  const places = wanted.map(({ part: { path, session } }) => ({ path, session }));
  const work: SharedWork = { places, next: new Int32Array(new SharedArrayBuffer(4)) };
  const deliver = (index: number, result?: Summarised): void => {
    const item = unread.get(index);
    unread.delete(index);
    if (item) onEntry(item, result ?? summarisePart(item.part));
  };
  const readHere = async (indexes: Iterable<number>): Promise<void> => {
    let breathed = 0;
    for (const index of indexes) {
      if (performance.now() - breathed > BREATHE_EVERY_MS || signal?.aborted) {
        // Reading is synchronous; this lets an interruption and the helper's messages through.
        await setImmediate();
        signal?.throwIfAborted();
        breathed = performance.now();
      }
      deliver(index);
    }
  };

  const bytes = wanted.reduce((sum, { part }) => sum + part.bytes, 0);
  const shares = bytes >= SHARE_FROM_BYTES && wanted.length > 1 && availableParallelism() > 1;
  const helper = shares ? help(work, deliver) : undefined;
  try {
    await readHere(claimed(work));
  } finally {
    Atomics.store(work.next, 0, places.length);
    await helper;
  }
  await readHere(unread.keys());
}
