import { stringOf } from "../../core/json.ts";
import type { SessionHost } from "../conversation.ts";
import { type Format, noMessage } from "../format.ts";
import { Transcript } from "../transcript.ts";

/** Shell escapes and slash commands: a history cannot tell a skill's command from a built-in one. */
const NOT_A_REQUEST = /^(?:!|\/[\w:-]+(?:\s|$)|\s*$)/;

/** `history.jsonl` holds only what was typed. It stands in for transcripts that the host has deleted. */
function history(host: SessionHost, fields: { text: string; session: string; time: string }): Format {
  return {
    recognises: (record) => typeof record[fields.text] === "string" && typeof record[fields.time] === "number",
    open(reading) {
      const sessions = new Map<string, Transcript>();
      return {
        take(record, line) {
          const text = record[fields.text];
          const id = stringOf(record[fields.session]);
          if (typeof text !== "string") reading.skip(noMessage(line));
          // Without a session id, an entry could not be told from its copy in a transcript.
          if (typeof text !== "string" || !id || NOT_A_REQUEST.test(text)) return;
          const transcript = sessions.get(id) ?? new Transcript([], reading.detail);
          sessions.set(id, transcript);
          transcript.now = record[fields.time];
          transcript.ask(text, { human: true });
        },
        finish() {
          for (const [id, transcript] of sessions)
            reading.found({ host, id, form: "history", turns: transcript.finish() });
        },
      };
    },
  };
}

export const claudeHistory: Format = history("claude-code", {
  text: "display",
  session: "sessionId",
  time: "timestamp",
});
export const codexHistory: Format = history("codex", { text: "text", session: "session_id", time: "ts" });
