import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../core/hash.ts";
import { makePrivateFolder, saveFile } from "../core/storage.ts";
import type { Skipped } from "./conversation.ts";
import type { Found } from "./copies.ts";
import { type Entry, foundIn } from "./entries.ts";
import type { Part } from "./format.ts";

/** Raise this when a reader, the correction rules or the redaction would summarise the same bytes differently. */
const VERSION = 1;
/** The index is many small files, so that a change rewrites little and no step holds all of it as text. */
const SHARDS = 32;
/** A shard is a line with the checksum of the rest, then a line for each part: its key, and its entry as JSON. */
const HEADER_BYTES = 41;
const KEY_LENGTH = 20;
const NEWLINE = 0x0a;

const sha1 = (data: string | Buffer): string => createHash("sha1").update(`${VERSION}`).update(data).digest("hex");

/** Each entry's JSON by its key. A shard that is missing, damaged or of another version is empty, and so is rebuilt. */
function loadShard(path: string | undefined): Map<string, Buffer> {
  const entries = new Map<string, Buffer>();
  let bytes: Buffer;
  try {
    bytes = path ? readFileSync(path) : Buffer.alloc(0);
  } catch {
    return entries;
  }
  if (bytes.toString("latin1", 0, HEADER_BYTES) !== `${sha1(bytes.subarray(HEADER_BYTES))}\n`) return entries;
  for (let start = HEADER_BYTES, end = 0; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(NEWLINE, start);
    if (end < 0) break;
    entries.set(bytes.toString("latin1", start, start + KEY_LENGTH), bytes.subarray(start + KEY_LENGTH, end));
  }
  return entries;
}

/** The parts whose keys fall in one file of the index, and what was read of them in this scan. */
class Shard {
  readonly parts = new Map<string, Part>();
  private readonly path: string | undefined;
  private readonly fresh = new Map<string, string>();
  private waitingFor = 0;

  constructor(path: string | undefined) {
    this.path = path;
  }

  /** Hands over the entries that are still good, and returns the parts that must be read. */
  load(use: (entry: Entry, part: Part) => void): { stale: [string, Part][]; shrank: boolean } {
    const known = loadShard(this.path);
    const stale = [...this.parts].filter(([key, part]) => {
      const entry: Entry | undefined = JSON.parse(known.get(key)?.toString() ?? "null") ?? undefined;
      if (entry?.stamp !== part.stamp) return true;
      use(entry, part);
      return false;
    });
    this.waitingFor = stale.length;
    return { stale, shrank: [...known.keys()].some((key) => !this.parts.has(key)) };
  }

  /** True when this was the last part that the shard waited for. */
  add(key: string, text: string): boolean {
    if (this.path) this.fresh.set(key, text);
    return --this.waitingFor === 0;
  }

  async save(folderReady: () => Promise<void>): Promise<void> {
    if (!this.path) return;
    const known = loadShard(this.path);
    const lines = [...this.parts.keys()].map((key) => `${key}${this.fresh.get(key) ?? known.get(key) ?? "null"}\n`);
    const body = lines.join("");
    this.fresh.clear();
    try {
      await folderReady();
      await saveFile(this.path, `${sha1(body)}\n${body}`);
    } catch {
      // The index only saves time: a workspace that cannot be written still gets its answer.
    }
  }
}

/** The folder of the index for one choice of paths, so that scanning other paths does not empty it. */
export const indexFolder = (cacheFolder: string, paths: string[]): string =>
  join(cacheFolder, `sessions-${digest(paths).slice(0, 8)}`);

function inShards(parts: Part[], folder: string | undefined): Shard[] {
  const shards = Array.from({ length: SHARDS }, (_, number) => new Shard(folder && join(folder, `${number}.index`)));
  for (const part of parts) {
    const key = sha1(`${part.path}\0${part.session}`).slice(0, KEY_LENGTH);
    shards[Number.parseInt(key.slice(0, 4), 16) % SHARDS]?.parts.set(key, part);
  }
  return shards;
}

/** Summarises every part, reading only those that changed since the index in `folder` was written. */
export async function summariseParts(
  parts: Part[],
  folder: string | undefined,
  signal: AbortSignal | undefined,
): Promise<{ found: Found[]; skipped: Skipped[] }> {
  const found: Found[] = [];
  const skipped: Skipped[] = [];
  const use = (entry: Entry, part: Part): void => {
    for (const each of foundIn(entry, part)) found.push(each);
    for (const reason of entry.skips) skipped.push({ path: part.path, reason });
  };
  let madeFolder: Promise<void> | undefined;
  const folderReady = (): Promise<void> => {
    madeFolder ??= makePrivateFolder(dirname(folder ?? "")).then(() => makePrivateFolder(folder ?? ""));
    return madeFolder;
  };
  const saves: Promise<void>[] = [];
  const wanted = inShards(parts, folder).flatMap((shard) => {
    const { stale, shrank } = shard.load(use);
    if (shrank && stale.length === 0) saves.push(shard.save(folderReady));
    return stale.map(([key, part]) => ({ shard, key, part }));
  });
  const onEntry = ({ shard, key, part }: (typeof wanted)[number], text: string): void => {
    use(JSON.parse(text), part);
    if (shard.add(key, text)) saves.push(shard.save(folderReady));
  };
  try {
    if (wanted.length > 0) await (await import("./summarise.ts")).summarise(wanted, onEntry, signal);
  } finally {
    await Promise.all(saves);
  }
  return { found, skipped };
}
