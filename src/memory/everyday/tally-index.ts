import { rm } from "node:fs/promises";
import { join } from "node:path";
import { digest } from "../../core/hash.ts";
import { amountOf, isFields, listOf, readCached } from "../../core/json.ts";
import { makePrivateFolder, saveFile } from "../../core/storage.ts";
import type { Workspace } from "../../core/workspace.ts";
import { journalPath } from "../journal-file.ts";
import { bytesFrom, NEWLINE } from "../line-file.ts";
import { everydayEventsIn } from "./events.ts";
import { addEvent, emptyTally, type Tally } from "./tally.ts";

/** Raise it when a tally's shape or meaning changes. */
const VERSION = 1;
/** How much of the journal, up to the offset, must be as it was. */
const CHECKED_BYTES = 4096;
/** Less than this is read again sooner than an index is saved. */
const SAVE_FROM_BYTES = 32_768;

const indexFolder = (workspace: Workspace): string => join(workspace.cache, "everyday");

/** Nothing in the cache is needed, so a workspace that cannot be written still gives advice. */
export const saveToCache = (workspace: Workspace, path: string, text: string): Promise<void> =>
  makePrivateFolder(workspace.cache)
    .then(() => saveFile(path, text))
    .catch(() => {});

/** A tally, and the journal's bytes from a little before those that it has yet to take. */
interface Start {
  tally: Tally;
  bytes: Buffer;
  /** Where `bytes` begins in the journal. */
  base: number;
  /** How many of `bytes` the tally holds. */
  taken: number;
}

const sealOf = (tally: unknown, bytes: Buffer, end: number): string =>
  digest(VERSION, tally, bytes.toString("latin1", Math.max(0, end - CHECKED_BYTES), end));

const packed = (tally: Tally): string =>
  JSON.stringify(tally, (_, value) => (value instanceof Map ? { entries: [...value] } : value));

const unpacked = (text: string): Tally =>
  JSON.parse(text, (_, value) =>
    isFields(value) && value.entries ? new Map(listOf(value.entries) as [unknown, unknown][]) : value,
  );

/** The seal fails when the index is damaged, or the journal was cut, rewritten or replaced. */
function savedStart(path: string, journal: string): Start | undefined {
  const { tally, seal, offset } = readCached(path);
  const end = amountOf(offset);
  if (typeof tally !== "string" || !end) return undefined;
  const base = Math.max(0, end - CHECKED_BYTES);
  const bytes = bytesFrom(journal, base);
  const taken = end - base;
  return seal === sealOf(tally, bytes, taken) ? { tally: unpacked(tally), bytes, base, taken } : undefined;
}

/**
 * One subject's tally. Each subject has its own index, which is true of the journal up to its offset, so it needs
 * no lock: whichever of two writers wins, the next reader catches up from there.
 */
export async function tallyOf(workspace: Workspace, subject: string): Promise<Tally> {
  const [path, journal] = [join(indexFolder(workspace), `${digest(subject)}.json`), journalPath(workspace)];
  const fresh = (): Start => ({ tally: emptyTally(), bytes: bytesFrom(journal, 0), base: 0, taken: 0 });
  const { tally, bytes, base, taken } = savedStart(path, journal) ?? fresh();
  const take = (start: number, end: number): void => {
    for (const event of everydayEventsIn(bytes.subarray(start, end), workspace, subject)) addEvent(tally, event);
  };
  // A last line with no end may still be being written, so it stays out of the index.
  const whole = bytes.lastIndexOf(NEWLINE) + 1;
  take(taken, whole);
  if (whole - taken >= SAVE_FROM_BYTES) {
    const text = packed(tally);
    const index = JSON.stringify({ offset: base + whole, seal: sealOf(text, bytes, whole), tally: text });
    await saveToCache(workspace, path, index);
  }
  take(whole, bytes.length);
  return tally;
}

export const dropIndex = (workspace: Workspace): Promise<void> =>
  rm(indexFolder(workspace), { recursive: true, force: true });
