import { statSync } from "node:fs";
import type { Skipped } from "./conversation.ts";
import type { Format, Part, Reading } from "./format.ts";
import { claudeCode } from "./hosts/claude-code.ts";
import { codex } from "./hosts/codex.ts";
import { copilot } from "./hosts/copilot.ts";
import { exported } from "./hosts/exports.ts";
import { hermesJobs, isCronOutput, readCronOutput } from "./hosts/hermes-cron.ts";
import { hermesSessions } from "./hosts/hermes-database.ts";
import { hermesLog, hermesSnapshot } from "./hosts/hermes-files.ts";
import { claudeHistory, codexHistory } from "./hosts/history.ts";
import { openClaw, openClawSessions } from "./hosts/openclaw.ts";
import { firstBytes } from "./io/bytes.ts";
import { type Database, isDatabase, openDatabase } from "./io/database.ts";
import { Unusable, whyUnreadable } from "./io/faults.ts";
import { readRecords } from "./io/records.ts";

/** Where two could recognise a record, the more particular one comes first. */
const FORMATS: Format[] = [
  codex,
  copilot,
  openClaw,
  claudeCode,
  hermesSnapshot,
  exported,
  hermesLog,
  hermesJobs,
  claudeHistory,
  codexHistory,
];

function readFile(reading: Reading): void {
  if (!reading.path.endsWith(".jsonl") && isCronOutput(firstBytes(reading.path, 32))) readCronOutput(reading);
  else readRecords(FORMATS, reading);
}

async function partsOf(path: string, opened: Database[]): Promise<Part[]> {
  const stats = statSync(path);
  // Opening a pipe would wait for ever.
  if (!stats.isFile()) throw new Unusable("not a regular file");
  const modified = stats.mtimeMs;
  if (path.endsWith(".jsonl") || !isDatabase(path)) {
    return [{ path, modified, bytes: stats.size, stamp: `${stats.size} ${modified} ${stats.ctimeMs}`, read: readFile }];
  }
  const database = await openDatabase(path);
  opened.push(database);
  const sessions = hermesSessions(database) ?? openClawSessions(database);
  if (!sessions) throw new Unusable("a database with no conversations in a known format");
  const bytes = stats.size / sessions.length;
  return sessions.map(({ session, stamp, read }) => ({
    path,
    session,
    // A database that was replaced by another may have the same inode, and sessions of the same ids and sizes.
    stamp: `${stats.ino} ${stats.birthtimeMs} ${stamp}`.replace(/\s/g, " "),
    modified,
    bytes,
    read,
  }));
}

/** Splits files into parts, which can be read until `use` ends. A file that cannot be opened is skipped. */
export async function withParts<T>(
  files: string[],
  use: (parts: Part[], skipped: Skipped[]) => Promise<T>,
): Promise<T> {
  const opened: Database[] = [];
  const parts: Part[][] = [];
  const skipped: Skipped[] = [];
  try {
    for (const path of files) {
      try {
        parts.push(await partsOf(path, opened));
      } catch (error) {
        skipped.push({ path, reason: whyUnreadable(error) });
      }
    }
    return await use(parts.flat(), skipped);
  } finally {
    for (const database of opened) database.close();
  }
}

/** Reads a part, and reports a failure as a skip. False when another try might go better. */
export function readPart(part: Part, reading: Omit<Reading, "path">): boolean {
  try {
    part.read({ ...reading, path: part.path });
    return true;
  } catch (error) {
    reading.skip(`${part.session === undefined ? "" : `session ${part.session}: `}${whyUnreadable(error)}`);
    return error instanceof Unusable;
  }
}
