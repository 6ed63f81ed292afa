import type { Part, Reading } from "../format.ts";
import { blobText, type Database } from "../io/database.ts";
import { type Json, objectOf, parseOrUndefined, stringOf, unpacked } from "../json.ts";
import { hermesSession } from "./hermes-files.ts";

const JSON_CONTENT = "\0json:";

/** Hermes adds columns in place, so an older store lacks some. */
const selected = (present: Set<string>, wanted: string[], table: string): string =>
  wanted.map((column) => (present.has(column) ? `${table}.${column}` : `NULL AS ${column}`)).join(", ");

function queries(database: Database): { sessions: string; prompt: string; messages: string } {
  const inSessions = database.columns("sessions");
  const inMessages = database.columns("messages");
  const about = ["source", "model_config", "parent_session_id", "message_count", "rewind_count"];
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
    messages: `SELECT m.id, m.role, CAST(m.content AS BLOB) AS content, ${selected(inMessages, fields, "m")}
      FROM messages m WHERE m.session_id = ? AND m.id BETWEEN ? AND ? ${notUndone} ORDER BY m.id`,
  };
}

/** Compaction stores the rows that it retains a second time. */
function repeatChecker(): (row: Json, content: string) => boolean {
  const seen = new Set<string>();
  return (row, content) => {
    // A retained result may have been pruned, and then only its call's id is the same.
    const key = `${row.role} ${row.timestamp} ${row.tool_call_id ?? content} ${row.tool_calls}`;
    return seen.size === seen.add(key).size;
  };
}

function readSession(database: Database, sql: ReturnType<typeof queries>, session: Json, reading: Reading): void {
  const id = stringOf(session.session_id);
  const { chat, finish } = hermesSession(reading, {
    id,
    form: "transcript",
    delegated: session.source === "subagent" || Boolean(objectOf(unpacked(session.model_config))._delegate_from),
    forked: Boolean(session.parent_session_id),
  });
  for (const { content } of database.rows(sql.prompt, id)) chat.take({ role: "system", content });
  const isRepeat = repeatChecker();
  try {
    for (const row of database.rows(sql.messages, id, Number(session.first), Number(session.last))) {
      const text = blobText(row.content);
      if (isRepeat(row, text)) continue;
      const content = text.startsWith(JSON_CONTENT) ? parseOrUndefined(text.slice(JSON_CONTENT.length)) : text;
      const calls = row.tool_calls ? unpacked(row.tool_calls) : [];
      if (content === undefined || calls === undefined) reading.skip(`message ${row.id}: not valid JSON`);
      chat.take({ ...row, content, tool_calls: calls });
    }
  } finally {
    finish();
  }
}

/** The sessions of a Hermes `state.db`; undefined for any other database. */
export function hermesSessions(database: Database): Omit<Part, "path" | "modified">[] | undefined {
  if (!database.columns("messages").has("session_id") || !database.columns("sessions").has("id")) return undefined;
  const sql = queries(database);
  return Array.from(database.rows(sql.sessions), (session) => ({
    session: stringOf(session.session_id),
    stamp: `${session.size} ${session.last} ${session.message_count} ${session.rewind_count}`,
    read: (reading) => readSession(database, sql, session, reading),
  }));
}
