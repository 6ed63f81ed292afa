import { basename } from "node:path";
import { type Fields, fieldsOf, stringOf } from "../../core/json.ts";
import { type Form, type Format, noMessage, type Reading } from "../format.ts";
import { objectsOf, timeOf } from "../json.ts";
import { errorText } from "../outcomes.ts";
import { skillViewCall } from "../skill-signals.ts";
import { before } from "../text.ts";
import { ChatMessages } from "./chat-messages.ts";
import { jobOfRun } from "./hermes-cron.ts";

interface Session {
  id: string;
  form: Form;
  /** A parent agent wrote its `user` messages. */
  delegated?: boolean;
  forked?: boolean;
  /** The first of a chain of sessions that each began as a copy of the one before. */
  origin?: string | undefined;
  at?: number | undefined;
}

/** One Hermes session, in whichever store: give `chat` its messages, then call `finish`. */
export function hermesSession(reading: Reading, session: Session): { chat: ChatMessages; finish(): void } {
  const { id, form, forked, origin, at } = session;
  const job = jobOfRun(id);
  const chat = new ChatMessages({ signals: [skillViewCall], detail: reading.detail, human: !session.delegated, at });
  const finish = (): void => {
    const turns = chat.finish();
    // Copied messages can get new times, and they have no ids.
    if (origin) for (const turn of turns) turn.key = `${origin} ${turn.request}`;
    if (job && turns[0]) turns[0].human = false;
    reading.found({ host: "hermes", id, form, forked, job, turns });
  };
  return { chat, finish };
}

/** The gateway's log, `<id>.jsonl`: one message a line. */
export const hermesLog: Format = {
  recognises: ({ role }) => ["session_meta", "system", "user", "assistant", "tool"].includes(stringOf(role)),
  open(reading) {
    const { chat, finish } = hermesSession(reading, { id: before(basename(reading.path), ".json"), form: "log" });
    return {
      take: (record, line) => (stringOf(record.role) ? chat.take(record) : reading.skip(noMessage(line))),
      finish,
    };
  },
};

const isRequestDump = (record: Fields): boolean =>
  typeof record.session_id === "string" && "body" in fieldsOf(record.request);

/** `session_<id>.json`, or a line of `hermes sessions export`. */
const isSnapshot = (record: Fields): boolean =>
  Array.isArray(record.messages) &&
  ((typeof record.session_id === "string" && ("session_start" in record || "platform" in record)) ||
    (typeof record.id === "string" && "started_at" in record && "source" in record));

function readSnapshot(reading: Reading, record: Fields): void {
  const { chat, finish } = hermesSession(reading, {
    id: stringOf(record.session_id) || stringOf(record.id),
    form: "snapshot",
    at: timeOf(record.session_start ?? record.started_at),
  });
  chat.take({ role: "system", content: record.system_prompt });
  for (const message of objectsOf(record.messages)) chat.take(message);
  finish();
}

/** An item of the Responses API, as the chat message that says the same. */
function asMessage(item: Fields): Fields {
  if (item.type === "function_call") return { role: "assistant", tool_calls: [{ ...item, id: item.call_id }] };
  if (item.type === "function_call_output") return { role: "tool", tool_call_id: item.call_id, content: item.output };
  return item;
}

/** Only the body is read: the headers hold part of an API key. */
function readRequestDump(reading: Reading, record: Fields): void {
  const session = { id: stringOf(record.session_id), form: "request", at: timeOf(record.timestamp) } as const;
  const { chat, finish } = hermesSession(reading, session);
  const body = fieldsOf(fieldsOf(record.request).body);
  for (const item of objectsOf(body.messages ?? body.input)) chat.take(asMessage(item));
  if (record.error) chat.transcript.fail({ kind: "provider", message: errorText(record.error) });
  finish();
}

/** Files whose every record is a whole session. */
export const hermesSnapshot: Format = {
  recognises: (record) => isSnapshot(record) || isRequestDump(record),
  open: (reading) => ({
    take(record, line) {
      if (isRequestDump(record)) readRequestDump(reading, record);
      else if (isSnapshot(record)) readSnapshot(reading, record);
      else reading.skip(noMessage(line));
    },
  }),
};
