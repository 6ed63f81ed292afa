import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../core/hash.ts";
import { makePrivateFolder, writeWhole } from "../core/storage.ts";
import type { Skipped } from "./conversation.ts";
import type { Found } from "./copies.ts";
import { type Entry, foundIn } from "./entries.ts";
import type { Part } from "./format.ts";
import type { Summarised } from "./summarise.ts";

/** Raise this when a reader, the correction rules or the redaction would summarise the same bytes differently. */
const VERSION = 3;
/** The index is many small files, so that a change rewrites little and no step holds all of it as text. */
const SHARDS = 32;
/** A shard is a line with the checksum of the rest, then a line for each part: its key and stamp, a tab, and its entry. */
const HEADER_BYTES = 41;
const KEY_LENGTH = 20;
const TAB = 0x09;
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
    const tab = bytes.indexOf(TAB, start);
    entries.set(bytes.toString("utf8", start, tab), bytes.subarray(tab + 1, end));
  }
  return entries;
}

type Use = (json: string, part: Part) => void;

interface Wanted {
  shard: Shard;
  key: string;
  part: Part;
}

/** The parts whose keys fall in one file of the index. */
class Shard {
  readonly parts = new Map<string, Part>();
  private readonly path: string | undefined;
  /** What was read in this scan and is not on disk. As bytes, it does not make the heap grow. */
  private readonly unsaved = new Map<string, { json: Buffer; settled: boolean }>();
  private waitingFor = 0;

  constructor(path: string | undefined) {
    this.path = path;
  }

  /** Hands over every entry if all are there. Otherwise it returns the parts to read first. */
  useOrWant(use: Use): { wanted: Wanted[]; shrank: boolean } {
    const saved = loadShard(this.path);
    const wanted = [...this.parts]
      .filter(([key]) => !saved.has(key) && !this.unsaved.has(key))
      .map(([key, part]) => ({ shard: this, key, part }));
    this.waitingFor = wanted.length;
    if (wanted.length > 0) return { wanted, shrank: false };
    for (const [key, part] of this.parts) use(String(this.unsaved.get(key)?.json ?? saved.get(key)), part);
    return { wanted, shrank: saved.size > this.parts.size };
  }

  /** True when this was the last part that the shard waited for. */
  add(key: string, { json, settled }: Summarised): boolean {
    this.unsaved.set(key, { json: Buffer.from(json), settled });
    return --this.waitingFor === 0;
  }

  async save(folderReady: () => Promise<void>): Promise<void> {
    if (!this.path) return;
    const saved = loadShard(this.path);
    const lines = [...this.parts.keys()].flatMap((key) => {
      const read = this.unsaved.get(key);
      const json = read?.settled ? read.json : saved.get(key);
      return json ? [Buffer.from(`${key}\t`), json, Buffer.of(NEWLINE)] : [];
    });
    const body = Buffer.concat(lines);
    try {
      await folderReady();
      // A shard cut short by a power failure fails its checksum, so it need not be flushed.
      writeWhole(this.path, Buffer.concat([Buffer.from(`${sha1(body)}\n`), body]), { flush: false });
      for (const [key, { settled }] of this.unsaved) if (settled) this.unsaved.delete(key);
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
    const shard = shards[Number.parseInt(key.slice(0, 4), 16) % SHARDS];
    shard?.parts.set(`${key} ${part.stamp}`, part);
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
  const use: Use = (json, part) => {
    const entry: Entry = JSON.parse(json);
    for (const each of foundIn(entry, part)) found.push(each);
    for (const reason of entry.skips) skipped.push({ path: part.path, reason });
  };
  let madeFolder: Promise<void> | undefined;
  const folderReady = (): Promise<void> => {
    madeFolder ??= makePrivateFolder(dirname(folder ?? "")).then(() => makePrivateFolder(folder ?? ""));
    return madeFolder;
  };

  // What is read goes to disk and is loaded afterwards, so that the summaries and the reading never need memory at
  // once. Should another scan replace a shard in between, a later round reads its parts again and saves nothing.
  for (let shards = inShards(parts, folder), saving = true; shards.length > 0; saving = false) {
    const saves: Promise<void>[] = [];
    const wanted = shards.flatMap((shard) => {
      const { wanted, shrank } = shard.useOrWant(use);
      if (shrank && saving) saves.push(shard.save(folderReady));
      return wanted;
    });
    const onResult = ({ shard, key }: Wanted, result: Summarised): void => {
      if (shard.add(key, result) && saving) saves.push(shard.save(folderReady));
    };
    try {
      if (wanted.length > 0) await (await import("./summarise.ts")).summarise(wanted, onResult, signal);
    } finally {
      await Promise.all(saves);
    }
    shards = [...new Set(wanted.map(({ shard }) => shard))];
  }
  return { found, skipped };
}
