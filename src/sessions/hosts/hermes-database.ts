import { type Fields, fieldsOf, parseJson, stringOf } from "../../core/json.ts";
import type { DatabaseSession, Reading } from "../format.ts";
import { cellText, type Database, wholeText } from "../io/database.ts";
import { objectsOf, unpacked } from "../json.ts";
import type { ChatMessages } from "./chat-messages.ts";
import { hermesSession } from "./hermes-files.ts";

const JSON_CONTENT = "\0json:";
/** Rows that Hermes inserts together are timed a microsecond apart. */
const SAME_BATCH_SECONDS = 1e-5;

/** Hermes adds columns in place, so an older store lacks some. */
const selected = (present: Set<string>, wanted: string[], table: string): string =>
  wanted.map((column) => (present.has(column) ? `${table}.${column}` : `NULL AS ${column}`)).join(", ");

function queries(database: Database): { sessions: string; prompt: string; messages: string } {
  const inSessions = database.columns("sessions");
  const inMessages = database.columns("messages");
  const about = [
    "source",
    "model_config",
    "parent_session_id",
    "started_at",
    "end_reason",
    "message_count",
    "rewind_count",
  ];
  const fields = ["tool_call_id", "tool_calls", "timestamp", "display_kind", "compacted"];
  const prompts = [
    inSessions.has("system_prompt") ? "system_prompt" : "NULL",
    inSessions.has("system_prompt_hash")
      ? "(SELECT prompt FROM system_prompts WHERE hash = system_prompt_hash)"
      : "NULL",
  ];
  const notUndone = inMessages.has("active") ? "AND (m.active IS NOT 0 OR compacted = 1)" : "";
  return {
    sessions: `SELECT m.*, ${selected(inSessions, about, "s")}
      FROM (SELECT session_id, count(*) AS size, min(id) AS first, max(id) AS last FROM messages GROUP BY session_id) m
      LEFT JOIN sessions s ON s.id = m.session_id`,
    prompt: `SELECT coalesce(${prompts.join(", ")}) AS content FROM sessions WHERE id = ?`,
    messages: `SELECT m.id, m.role, ${wholeText("m.content")} AS content, ${selected(inMessages, fields, "m")}
      FROM messages m WHERE m.session_id = ? AND m.id BETWEEN ? AND ? ${notUndone} ORDER BY m.id`,
  };
}

const sameBatch = (row: Fields, other: Fields | undefined): boolean =>
  Math.abs(Number(row.timestamp) - Number(other?.timestamp)) < SAME_BATCH_SECONDS;

/** Compaction stores the rows that it retains a second time: with their old times, or as one batch with new ones. */
function* withoutRepeats(rows: Iterable<Fields>): Generator<Fields> {
  const compactedAt = new Map<string, unknown[]>();
  let previous: Fields | undefined;
  let row: Fields | undefined;
  const isRepeat = (current: Fields, next: Fields | undefined): boolean => {
    if (compactedAt.size === 0 && current.compacted !== 1) return false;
    // A retained call or result may have been pruned, and then only its id is the same.
    const ids = current.tool_call_id || objectsOf(unpacked(current.tool_calls))[0]?.id;
    const key = `${current.role} ${stringOf(ids) || cellText(current.content)}`;
    const times = compactedAt.get(key) ?? [];
    const batched = sameBatch(current, previous) || sameBatch(current, next);
    const repeats = times.includes(current.timestamp) || (times.length > 0 && batched);
    if (current.compacted === 1) compactedAt.set(key, [...times, current.timestamp]);
    return repeats;
  };
  for (const next of rows) {
    if (row && !isRepeat(row, next)) yield row;
    [previous, row] = [row, next];
  }
  if (row && !isRepeat(row, undefined)) yield row;
}

const settingsOf = (session: Fields): Fields => fieldsOf(unpacked(session.model_config));

/** Follows a session back through the parents that it continues or branches from. */
function originOf(session: Fields, sessions: Map<unknown, Fields>): string {
  const chain = new Set([session]);
  for (const child of chain) {
    const parent = sessions.get(child.parent_session_id);
    if (parent && (parent.end_reason === "compression" || settingsOf(child)._branched_from)) chain.add(parent);
  }
  return stringOf([...chain].at(-1)?.session_id);
}

function takeRow(chat: ChatMessages, row: Fields, reading: Reading): void {
  const text = cellText(row.content);
  const content = text.startsWith(JSON_CONTENT) ? parseJson(text.slice(JSON_CONTENT.length)) : text;
  const calls = row.tool_calls ? unpacked(row.tool_calls) : [];
  if (content === undefined || calls === undefined) reading.skip(`message ${row.id}: not valid JSON`);
  const { role, timestamp, tool_call_id, display_kind } = row;
  chat.take({ role, timestamp, tool_call_id, display_kind, content, tool_calls: calls });
}

/** The sessions of a Hermes `state.db`; undefined for any other database. */
export function hermesSessions(database: Database): DatabaseSession[] | undefined {
  if (!database.columns("messages").has("session_id") || !database.columns("sessions").has("id")) return undefined;
  const sql = queries(database);
  const sessions = new Map(Array.from(database.rows(sql.sessions), (session) => [session.session_id, session]));
  const read = (session: Fields, reading: Reading): void => {
    const id = stringOf(session.session_id);
    const { chat, finish } = hermesSession(reading, {
      id,
      form: "transcript",
      delegated: session.source === "subagent" || Boolean(settingsOf(session)._delegate_from),
      forked: Boolean(session.parent_session_id),
      origin: originOf(session, sessions),
    });
    for (const { content } of database.rows(sql.prompt, id)) chat.take({ role: "system", content });
    try {
      const rows = database.rows(sql.messages, id, Number(session.first), Number(session.last));
      for (const row of withoutRepeats(rows)) takeRow(chat, row, reading);
    } finally {
      // What came before a damaged page is kept.
      finish();
    }
  };
  return Array.from(sessions.values(), (session) => ({
    session: stringOf(session.session_id),
    stamp: `${session.started_at} ${session.size} ${session.last} ${session.message_count} ${session.rewind_count}`,
    read: (reading) => read(session, reading),
  }));
}
