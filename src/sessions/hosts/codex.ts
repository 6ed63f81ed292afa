import { basename } from "node:path";
import { type Fields, fieldsOf, isFields, stringOf } from "../../core/json.ts";
import { type Format, noMessage, type Reading, type RecordReader } from "../format.ts";
import { hasImage, textOf, textsOf, unpacked } from "../json.ts";
import { errorText, exited, failed, type Outcome } from "../outcomes.ts";
import { skillInShell } from "../skill-signals.ts";
import { after, before, element, startsWithAny } from "../text.ts";
import { Transcript } from "../transcript.ts";

const INJECTED = [
  "# AGENTS.md instructions",
  "<environment_context>",
  "<user_instructions>",
  "<skill>",
  "<turn_aborted>",
  "<user_shell_command>",
  "<subagent_notification>",
  "<codex_internal_context",
  "<recommended_plugins>",
  "<hook_prompt",
  "<image",
  "</image>",
];
const RECORD_TYPES = ["session_meta", "turn_context", "response_item", "event_msg"];
const OUTPUT_START = "\nOutput:\n";
const HEADER = /^(?:Chunk ID|Wall time|Exit code|Process exited)/;
const TOOL_FAULT = /^(?:\w+ (?:verification )?failed|failed to |unsupported call|exec command rejected)/;

/** The human's words in one block of a `user` message; empty when Codex wrote it. */
export function codexWords(block: string): string {
  const text = block.trim();
  if (startsWithAny(text, INJECTED)) return "";
  if (!text.startsWith("# ")) return text;
  return (after(text, "## My request for Codex:") ?? after(text, "## My request:") ?? text).trim();
}

export const codexSkill = (block: string): string[] =>
  block.trimStart().startsWith("<skill>") ? [element(block, "name") ?? ""] : [];

function exitCodeInHeader(text: string): number | undefined {
  if (!HEADER.test(text)) return undefined;
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)\n/m.exec(`${before(text, OUTPUT_START)}\n`)?.[1];
  return code === undefined ? undefined : Number(code);
}

function outcomeOf(output: unknown): Outcome {
  const whole = textOf(isFields(output) ? output.content : output);
  if (HEADER.test(whole)) return exited(after(whole, OUTPUT_START) ?? whole, exitCodeInHeader(whole) ?? 0);
  const wrapper = whole.startsWith("{") ? fieldsOf(unpacked(whole)) : {};
  const code = fieldsOf(wrapper.metadata).exit_code;
  if (typeof code === "number") return exited(stringOf(wrapper.output), code);
  return TOOL_FAULT.test(whole) ? failed(whole) : { text: whole };
}

/** Codex writes most things twice. Content is read from the response items, and only turn state from the events. */
class CodexReader implements RecordReader {
  private readonly reading: Reading;
  private readonly transcript: Transcript;
  private meta: Fields | undefined;
  private turnId = "";

  constructor(reading: Reading) {
    this.reading = reading;
    this.transcript = new Transcript([skillInShell], reading.detail);
  }

  skimSuffices({ type, payload }: Fields): boolean {
    const item = fieldsOf(payload);
    if (type === "event_msg") return item.type !== "error" && !item.error;
    if (type !== "response_item") return isFields(payload);
    if (item.type === "reasoning") return true;
    const { output } = item;
    const isResult = stringOf(item.type).endsWith("_call_output");
    return isResult && typeof output === "string" && output.includes(OUTPUT_START) && exitCodeInHeader(output) === 0;
  }

  take(record: Fields, line: number): void {
    const payload = fieldsOf(record.payload);
    this.transcript.now = record.timestamp;
    if (record.type === "session_meta") this.meta ??= payload;
    else if (record.type === "turn_context") this.turnId = stringOf(payload.turn_id) || this.turnId;
    else if (record.type === "event_msg") this.takeEvent(payload);
    else if (record.type !== "response_item") this.takeItem(record);
    else if (isFields(record.payload)) this.takeItem(payload);
    else this.reading.skip(noMessage(line));
  }

  finish(): void {
    const name = before(basename(this.reading.path), ".json").replace(/^rollout-[\d-]{10}T[\d-]{8}-/, "");
    this.reading.found({
      host: "codex",
      id: stringOf(this.meta?.id) || name,
      form: "transcript",
      forked: Boolean(this.meta?.forked_from_id) || this.isSubagent(),
      turns: this.transcript.finish(),
    });
  }

  private isSubagent(): boolean {
    return "subagent" in fieldsOf(this.meta?.source);
  }

  private takeEvent(event: Fields): void {
    const error = event.type === "error" ? stringOf(event.message) : event.type === "task_complete" && event.error;
    if (error) this.transcript.fail({ kind: "provider", message: errorText(error) });
    else if (event.type === "task_started") this.turnId = stringOf(event.turn_id);
    else if (event.type === "turn_aborted") this.transcript.interrupt();
    else if (event.type === "thread_rolled_back" && typeof event.num_turns === "number") {
      this.transcript.undo(event.num_turns);
    }
  }

  private takeItem(item: Fields): void {
    const type = stringOf(item.type);
    const id = stringOf(item.call_id);
    if (type === "message" && item.role === "user") this.takeUser(item.content);
    else if (type === "message" && item.role === "assistant") this.transcript.reply(textOf(item.content));
    else if (type.endsWith("_call_output")) this.transcript.result(id, outcomeOf(item.output));
    else if (type.endsWith("_call")) {
      const name = stringOf(item.name) || type.replace(/_call$/, "");
      this.transcript.call(id, name, item.arguments ?? item.input ?? item.action);
    }
  }

  private takeUser(content: unknown): void {
    const blocks = textsOf(content);
    const words = blocks.map(codexWords).filter(Boolean).join("\n");
    if (words || hasImage(content)) this.transcript.ask(words, { human: !this.isSubagent(), key: this.turnId });
    this.transcript.useSkills(blocks.flatMap(codexSkill));
  }
}

export const codex: Format = {
  // The earliest logs have bare items, with no payload around them.
  recognises: (record) =>
    (RECORD_TYPES.includes(stringOf(record.type)) && "payload" in record) ||
    record.record_type === "state" ||
    (record.type === "message" && "role" in record),
  open: (reading) => new CodexReader(reading),
};
