import { basename } from "node:path";
import { decompress } from "fzstd";
import { type Fields, fieldsOf, isFields, stringOf } from "../../core/json.ts";
import { type DatabaseSession, type Format, noMessage, type Reading, type RecordReader } from "../format.ts";
import { cellText, type Database } from "../io/database.ts";
import { hasImage, objectsOf, textOf } from "../json.ts";
import { errorText, exited, failed, type Outcome } from "../outcomes.ts";
import { skillFileRead } from "../skill-signals.ts";
import { before } from "../text.ts";
import { Transcript } from "../transcript.ts";
import { readOpenClawText } from "./openclaw-text.ts";

/** Real failures mostly have `isError: false`, and say so only in their details. */
function outcomeOf(message: Fields): Outcome {
  const text = textOf(message.content);
  const { status, error, exitCode } = fieldsOf(message.details);
  if (message.isError === true || status === "error" || status === "timeout" || status === "failed") {
    return failed(text, errorText(error) || text);
  }
  return exited(text, typeof exitCode === "number" ? exitCode : 0);
}

class OpenClawReader implements RecordReader {
  private readonly reading: Reading;
  private readonly transcript: Transcript;
  private id: string;
  private header: Fields | undefined;
  private job: string | undefined;

  constructor(reading: Reading, id: string) {
    this.reading = reading;
    this.id = id;
    this.transcript = new Transcript([skillFileRead], reading.detail);
  }

  skimSuffices({ type, message }: Fields): boolean {
    return type !== "message" || (isFields(message) && message.role === "toolResult" && !outcomeOf(message).error);
  }

  take(entry: Fields, line: number): void {
    if (entry.type === "session") this.header ??= entry;
    else if (entry.type === "message" && !isFields(entry.message)) this.reading.skip(noMessage(line));
    else if (entry.type === "message") this.takeMessage(entry, fieldsOf(entry.message));
    this.transcript.mark(stringOf(entry.id));
  }

  finish(): void {
    this.reading.found({
      host: "openclaw",
      id: stringOf(this.header?.id) || this.id,
      form: "transcript",
      forked: Boolean(this.header?.parentSession),
      job: this.job,
      turns: this.transcript.finish(),
    });
  }

  private takeMessage(entry: Fields, message: Fields): void {
    this.transcript.now = entry.timestamp ?? message.timestamp;
    if (message.role === "user") this.takeUser(entry, message);
    else if (message.role === "toolResult") this.transcript.result(stringOf(message.toolCallId), outcomeOf(message));
    else if (message.role === "assistant" && message.model !== "delivery-mirror") this.takeReply(message);
  }

  private takeUser(entry: Fields, message: Fields): void {
    const said = readOpenClawText(textOf(message.content));
    const injected = ["internal_system", "inter_session"].includes(stringOf(fieldsOf(message.provenance).kind));
    if (said.kind === "housekeeping") this.transcript.housekeeping();
    else if (!("text" in said) || (injected && said.kind === "request")) this.transcript.wake();
    else if (said.text || said.job || hasImage(message.content)) {
      this.job ??= said.job;
      this.transcript.rewindTo(stringOf(entry.parentId));
      this.transcript.ask(said.text, { human: said.kind === "request", key: stringOf(entry.id) });
      this.transcript.useSkills(said.skills);
    }
  }

  private takeReply({ content, stopReason, errorMessage }: Fields): void {
    this.transcript.reply(textOf(content).replace(/^\s*\[\[reply_to[^\]]*\]\]/, ""));
    for (const block of objectsOf(content)) {
      if (block.type === "toolCall") this.transcript.call(stringOf(block.id), stringOf(block.name), block.arguments);
    }
    if (stopReason === "error") this.transcript.fail({ kind: "provider", message: stringOf(errorMessage) });
    else if (stopReason === "aborted") this.transcript.interrupt();
  }
}

export const openClaw: Format = {
  recognises: (entry) =>
    (entry.type === "session" && "id" in entry) || (entry.type === "message" && isFields(entry.message)),
  open: (reading) => new OpenClawReader(reading, before(basename(reading.path), ".json")),
};

function entryOf({ json, zstd }: Fields): unknown {
  try {
    return JSON.parse(cellText(json ?? (zstd instanceof Uint8Array ? decompress(zstd) : undefined)));
  } catch {
    return undefined;
  }
}

/** The sessions of an `openclaw-agent.sqlite`; undefined for any other database. */
export function openClawSessions(database: Database): DatabaseSession[] | undefined {
  const columns = database.columns("transcript_events");
  if (!columns.has("event_json")) return undefined;
  const events = `SELECT seq, event_json AS json, ${columns.has("event_zstd") ? "event_zstd" : "NULL"} AS zstd
    FROM transcript_events WHERE session_id = ? ORDER BY seq`;
  const read = (id: string, reading: Reading): void => {
    const reader = new OpenClawReader(reading, id);
    for (const row of database.rows(events, id)) {
      const entry = entryOf(row);
      if (isFields(entry)) reader.take(entry, Number(row.seq));
      else reading.skip(`session ${id}, event ${row.seq}: not a JSON object`);
    }
    reader.finish();
  };
  // A rewritten transcript gets new row ids, even when it is as long as before.
  const sessions = "SELECT session_id, count(*) AS size, max(rowid) AS last FROM transcript_events GROUP BY session_id";
  return Array.from(database.rows(sessions), ({ session_id, size, last }) => ({
    session: stringOf(session_id),
    stamp: `${size} ${last}`,
    read: (reading) => read(stringOf(session_id), reading),
  }));
}
