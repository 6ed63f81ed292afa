import { statSync } from "node:fs";
import { type Fields, fieldsOf, isFields, parseJson, stringOf } from "../../core/json.ts";
import { bytesFrom, linesIn } from "../../memory/line-file.ts";
import type { RawConversation, Reading, RecordReader } from "../../sessions/format.ts";
import { claudeCode } from "../../sessions/hosts/claude-code.ts";
import { codex } from "../../sessions/hosts/codex.ts";
import { hermesSession } from "../../sessions/hosts/hermes-files.ts";
import { objectsOf } from "../../sessions/json.ts";
import { expandPath } from "../../skills/paths.ts";

/** A hook has to be quick, and only the last turns matter. The next scan reads the whole. */
const TAIL_BYTES = 1_000_000;

type SoFar = Pick<RawConversation, "turns"> & { host?: string };

function readTail(reading: Reading): void {
  const stats = statSync(reading.path, { throwIfNoEntry: false });
  // Opening a pipe would wait for ever.
  if (!stats?.isFile()) return;
  let reader: RecordReader | undefined;
  for (const line of linesIn(bytesFrom(reading.path, Math.max(0, stats.size - TAIL_BYTES)))) {
    const record = parseJson(line);
    if (!isFields(record)) continue;
    reader ??= [codex, claudeCode].find((format) => format.recognises(record))?.open(reading);
    reader?.take(record, 0);
  }
  reader?.finish?.();
}

/** The conversation so far: Claude Code and Codex name a transcript, and Hermes sends its messages. */
export function conversationIn(payload: Fields): SoFar | undefined {
  const [transcript, history] = [stringOf(payload.transcript_path), fieldsOf(payload.extra).conversation_history];
  if (!transcript && !Array.isArray(history)) return undefined;
  let conversation: SoFar = { turns: [] };
  const found = (raw: RawConversation): void => {
    conversation = raw;
  };
  const reading: Reading = { path: expandPath(transcript), detail: "summary", found, skip: () => {} };
  if (transcript) readTail(reading);
  else {
    const { chat, finish } = hermesSession(reading, { id: stringOf(payload.session_id), form: "log" });
    for (const message of objectsOf(history)) chat.take(message);
    finish();
  }
  return conversation;
}
