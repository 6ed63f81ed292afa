import type { Conversation, ConversationSummary, Skipped } from "./conversation.ts";
import { lastActive, withoutCopies } from "./copies.ts";
import type { RawConversation } from "./format.ts";
import { readPart, withParts } from "./parts.ts";
import { indexFolder, summariseParts } from "./session-index.ts";
import { findStores } from "./stores.ts";

export interface ScanOptions {
  /** Files or folders to read instead of the hosts' own stores. */
  paths?: string[] | undefined;
  /** Unix milliseconds. Conversations with no turn since then are left out; the others keep all their turns. */
  since?: number | undefined;
  /** Where the index is kept. Without it, nothing is written. */
  cacheFolder?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface Scan {
  /** Oldest first. */
  conversations: ConversationSummary[];
  skipped: Skipped[];
  searched: string[];
}

/** Finds and summarises the user's conversations, with no model call. */
export async function scanSessions({ paths = [], since = 0, cacheFolder, signal }: ScanOptions = {}): Promise<Scan> {
  const { files, searched, skipped: unsearched } = findStores(paths);
  const index = cacheFolder && indexFolder(cacheFolder, paths.length > 0 ? searched : []);
  return withParts(files, async (parts, unopened) => {
    const { found, skipped } = await summariseParts(parts, index, signal);
    const recent = withoutCopies(found).filter((each) => lastActive(each) >= since);
    return {
      conversations: recent.map(({ summary }) => summary),
      skipped: [...unsearched, ...unopened, ...skipped].sort(
        (a, b) => Number(a.path > b.path) - Number(a.path < b.path),
      ),
      searched,
    };
  });
}

/** Carries over what the scan learned from other files. */
function withScanMarks(conversation: Conversation, summary: ConversationSummary): Conversation {
  for (const [index, turn] of conversation.turns.entries()) {
    const scanned = summary.turns[index];
    if (!scanned || scanned.number !== turn.number || scanned.at !== turn.at) continue;
    turn.copy = scanned.copy;
    turn.failure ??= scanned.failure;
    if (turn.skills.length === 0) turn.skills = scanned.skills;
  }
  return conversation;
}

/** Reads scanned conversations in full, in the order given. One that its host has since deleted is left out. */
export async function readConversations(summaries: ConversationSummary[]): Promise<Conversation[]> {
  // Loaded only now, since a scan with nothing new needs no redaction rules.
  const { inFull, safeId } = await import("./finish.ts");
  const place = (path: string, id: string, line?: number): string => `${path}\0${id}\0${line}`;
  const wanted = new Map(summaries.map((summary) => [place(summary.path, summary.id, summary.line), summary]));
  return withParts([...new Set(summaries.map(({ path }) => path))], async (parts) => {
    const read = new Map<string, Conversation>();
    for (const part of parts) {
      if (part.session !== undefined && !wanted.has(place(part.path, safeId(part.session)))) continue;
      const found = (raw: RawConversation): void => {
        const key = place(part.path, safeId(raw.id), raw.line);
        const summary = wanted.get(key);
        if (summary) read.set(key, withScanMarks({ ...inFull(raw), path: part.path }, summary));
      };
      // The scan has already reported what is damaged.
      readPart(part, { detail: "full", found, skip: () => {} });
    }
    return [...wanted.keys()].flatMap((key) => read.get(key) ?? []);
  });
}
