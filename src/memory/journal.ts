import { UsageError } from "../core/errors.ts";
import type { Workspace } from "../core/workspace.ts";
import { expandPath, withTilde } from "../skills/paths.ts";
import { EVERYDAY_TYPES } from "./everyday/events.ts";
import { type JournalEvent, journalEvent } from "./journal-events.ts";
import { journalPath, recordOn } from "./journal-file.ts";
import { appendLines, bytesFrom, NEWLINE } from "./line-file.ts";

/** A second brace on the line could be another event, which was appended to a torn one. */
const EVERYDAY_LINES = new RegExp(
  `(?:\\{"format":1,"at":"[^"\\n]*","type":"(?:${EVERYDAY_TYPES.join("|")})"[^\\n{]*\\n){1,500}`,
  "y",
);
const BLOCK_BYTES = 262_144;

/** Everyday events can outnumber the rest a thousand times, so runs of them are passed over undecoded. */
function* otherLines(bytes: Buffer): Generator<string> {
  for (let base = 0; base < bytes.length; ) {
    const end = bytes.indexOf(NEWLINE, base + BLOCK_BYTES) + 1 || bytes.length;
    const block = bytes.toString("latin1", base, end);
    for (let start = 0; start < block.length; ) {
      EVERYDAY_LINES.lastIndex = start;
      const isEveryday = EVERYDAY_LINES.test(block);
      const next = isEveryday ? EVERYDAY_LINES.lastIndex : block.indexOf("\n", start) + 1 || block.length;
      if (!isEveryday) yield bytes.toString("utf8", base + start, base + next);
      start = next;
    }
    base = end;
  }
}

/** The journal may be shared, so it does not name the user's home folder. */
const withPath = (event: JournalEvent, convert: (path: string) => string): JournalEvent =>
  "path" in event && event.path ? { ...event, path: convert(event.path) } : event;

/** A journal may come with a repository, and the paths in it are read from. */
function refuseClimbing(event: JournalEvent, journal: string): void {
  const paths = [
    "folder" in event ? event.folder : "",
    event.type === "discovery" ? (event.proposal?.folder ?? "") : "",
    ...(event.type === "run" ? Object.keys(event.files ?? {}) : []),
  ];
  const climbing = paths.find((path) => path.split(/[\\/]/).includes(".."));
  if (climbing === undefined) return;
  throw new UsageError(`${journal} names ${JSON.stringify(climbing)}, which climbs out of its folder.`, {
    hint: "evolve-skill writes no such path. Delete the line that holds it.",
  });
}

/** Every event but the everyday ones, oldest first. A line torn by a crash is passed over and costs nothing else. */
export async function readJournal(workspace: Workspace): Promise<JournalEvent[]> {
  const path = journalPath(workspace);
  const events: JournalEvent[] = [];
  for (const line of otherLines(bytesFrom(path, 0))) {
    const event = journalEvent.safeParse(recordOn(line, path)).data;
    if (!event) continue;
    refuseClimbing(event, path);
    events.push(withPath(event, expandPath));
  }
  return events;
}

export async function appendEvent(workspace: Workspace, event: JournalEvent): Promise<void> {
  appendLines(journalPath(workspace), [withPath(event, withTilde)]);
}
