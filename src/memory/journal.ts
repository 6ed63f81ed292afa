import type { Workspace } from "../core/workspace.ts";
import { expandPath, withTilde } from "../skills/paths.ts";
import { EVERYDAY_TYPES } from "./everyday/events.ts";
import { type JournalEvent, journalEvent } from "./journal-events.ts";
import { EVENT_START, journalPath, recordOn } from "./journal-file.ts";
import { appendLines, bytesFrom, linesIn } from "./line-file.ts";

const EVERYDAY_START = new RegExp(`^\\{"format":1,"at":"[^"]*","type":"(?:${EVERYDAY_TYPES.join("|")})"`);

/** These can outnumber the rest a thousand times, so they are passed over unparsed. */
const isEverydayLine = (line: string): boolean => EVERYDAY_START.test(line) && !line.includes(EVENT_START, 1);

/** The journal may be shared, so it does not name the user's home folder. */
const withPath = (event: JournalEvent, convert: (path: string) => string): JournalEvent =>
  "path" in event ? { ...event, path: convert(event.path) } : event;

/** Every event but the everyday ones, oldest first. A line torn by a crash is passed over and costs nothing else. */
export async function readJournal(workspace: Workspace): Promise<JournalEvent[]> {
  const path = journalPath(workspace);
  const events: JournalEvent[] = [];
  for (const line of linesIn(bytesFrom(path, 0))) {
    const event = isEverydayLine(line) ? undefined : journalEvent.safeParse(recordOn(line, path)).data;
    if (event) events.push(withPath(event, expandPath));
  }
  return events;
}

export async function appendEvent(workspace: Workspace, event: JournalEvent): Promise<void> {
  appendLines(journalPath(workspace), [withPath(event, withTilde)]);
}
