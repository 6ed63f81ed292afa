import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";
import type { Workspace } from "../core/workspace.ts";
import { expandPath, withTilde } from "../skills/paths.ts";
import { JOURNAL_FORMAT, type JournalEvent, journalEvent } from "./journal-events.ts";

const journalPath = (workspace: Workspace): string => join(workspace.evolution, "journal.jsonl");

/** The journal may be shared, so it does not name the user's home folder. */
const withPath = (event: JournalEvent, convert: (path: string) => string): JournalEvent =>
  "path" in event ? { ...event, path: convert(event.path) } : event;

/** Every event, oldest first. A line torn by a crash is passed over and costs nothing else. */
export async function readJournal(workspace: Workspace): Promise<JournalEvent[]> {
  const path = journalPath(workspace);
  if (!existsSync(path)) return [];
  return new TextDecoder()
    .decode(await readFile(path))
    .split("\n")
    .flatMap((line) => {
      const value = parseJson(line);
      if (value instanceof Object && "format" in value && Number(value.format) > JOURNAL_FORMAT) {
        throw new UsageError(`${path} was written by a newer evolve-skill.`, {
          hint: "Upgrade, or use another --workspace.",
        });
      }
      const event = journalEvent.safeParse(value);
      return event.success ? [withPath(event.data, expandPath)] : [];
    });
}

/** One append is one write, so that runs side by side lose nothing. */
export async function appendEvent(workspace: Workspace, event: JournalEvent): Promise<void> {
  const path = journalPath(workspace);
  await mkdir(workspace.evolution, { recursive: true });
  const afterTornLine = existsSync(path) && ![undefined, 0x0a].includes((await readFile(path)).at(-1));
  await appendFile(path, `${afterTornLine ? "\n" : ""}${JSON.stringify(withPath(event, withTilde))}\n`, {
    mode: 0o600,
  });
}
