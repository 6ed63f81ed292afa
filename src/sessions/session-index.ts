import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { digest } from "../core/hash.ts";
import { makePrivateFolder, saveFile } from "../core/storage.ts";
import type { ConversationSummary, Skipped, ToolSummary } from "./conversation.ts";
import type { Found } from "./copies.ts";
import { summaryOf } from "./finish.ts";
import type { Part, RawConversation } from "./format.ts";
import { readPart } from "./parts.ts";

/** Raise this when a reader, the correction rules or the redaction would summarise the same bytes differently. */
const VERSION = 1;
/** The index is many small files, so that a change rewrites little and no step holds all of it as text. */
const SHARDS = 64;
const HEADER_BYTES = 41;

/** What is kept of one part. It holds no path, since a path names the user. */
interface Entry {
  key: string;
  /** Absent when the reading should be tried again. */
  stamp?: string;
  found: (Omit<Found, "summary" | "modified"> & { summary: Omit<ConversationSummary, "path"> })[];
  skips: string[];
}

const sha1 = (data: string | Buffer): string => createHash("sha1").update(`${VERSION}`).update(data).digest("hex");

function entryOf(key: string, part: Part): Entry {
  const entry: Entry = { key, found: [], skips: [] };
  const found = (raw: RawConversation): void => {
    if (raw.turns.length === 0) return;
    const keys = raw.turns.map((turn) => (turn.key ? Number.parseInt(sha1(turn.key).slice(0, 7), 16) : 0));
    entry.found.push({ summary: summaryOf(raw), form: raw.form, forked: raw.forked === true, keys });
  };
  if (readPart(part, { detail: "summary", found, skip: (reason) => entry.skips.push(reason) }))
    entry.stamp = part.stamp;
  // A piece of a string keeps the whole string alive. The round trip lets the transcript's text go.
  return JSON.parse(JSON.stringify(entry));
}

/** A shard that is missing, damaged or of another version is empty, and so gets rebuilt. */
async function loadShard(path: string): Promise<Entry[]> {
  const bytes = await readFile(path).catch(() => Buffer.alloc(0));
  const body = bytes.subarray(HEADER_BYTES);
  return bytes.toString("latin1", 0, HEADER_BYTES) === `${sha1(body)}\n` ? JSON.parse(body.toString()) : [];
}

async function saveShard(path: string, entries: Entry[]): Promise<void> {
  const body = JSON.stringify(entries);
  try {
    await makePrivateFolder(dirname(dirname(path)));
    await makePrivateFolder(dirname(path));
    await saveFile(path, `${sha1(body)}\n${body}`);
  } catch {
    // The index only saves time: a workspace that cannot be written still gets its answer.
  }
}

/** Most calls are only a name, and one object serves for all of those. */
function shareTools({ turns }: Pick<ConversationSummary, "turns">, shared: Map<string, ToolSummary>): void {
  for (const turn of turns) {
    turn.tools = turn.tools.map((tool) => {
      if (tool.url || tool.error) return tool;
      if (!shared.has(tool.name)) shared.set(tool.name, Object.freeze(tool));
      return shared.get(tool.name) ?? tool;
    });
  }
}

/** The folder of the index for one choice of paths, so that scanning other paths does not empty it. */
export const indexFolder = (cacheFolder: string, searched: string[]): string =>
  join(cacheFolder, `sessions-${digest(searched).slice(0, 8)}`);

/** Summarises every part, reading only those that changed since the index in `folder` was written. */
export async function summariseParts(
  parts: Part[],
  folder: string | undefined,
  signal: AbortSignal | undefined,
): Promise<{ found: Found[]; skipped: Skipped[] }> {
  const shards = Array.from({ length: SHARDS }, () => new Map<string, Part>());
  for (const part of parts) {
    const key = sha1(`${part.path}\0${part.session}`).slice(0, 20);
    shards[Number.parseInt(key.slice(0, 4), 16) % SHARDS]?.set(key, part);
  }
  const found: Found[] = [];
  const skipped: Skipped[] = [];
  const shared = new Map<string, ToolSummary>();
  for (const [number, shard] of shards.entries()) {
    const file = folder && join(folder, `${number}.index`);
    const known = new Map((file ? await loadShard(file) : []).map((entry) => [entry.key, entry]));
    const entries: Entry[] = [];
    for (const [key, part] of shard) {
      let entry = known.get(key);
      if (entry?.stamp !== part.stamp) {
        // Reading is synchronous; this lets an interruption through.
        await setImmediate();
        signal?.throwIfAborted();
        entry = entryOf(key, part);
      }
      entries.push(entry);
      const { path, modified } = part;
      for (const reason of entry.skips) skipped.push({ path, reason });
      for (const each of entry.found) {
        shareTools(each.summary, shared);
        found.push({ ...each, modified, summary: { ...each.summary, path } });
      }
    }
    const changed = entries.length !== known.size || entries.some((entry) => entry !== known.get(entry.key));
    if (file && changed) await saveShard(file, entries);
  }
  return { found, skipped };
}
