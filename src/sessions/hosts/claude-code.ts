import { basename } from "node:path";
import { type Fields, fieldsOf, isFields, stringOf } from "../../core/json.ts";
import { type Format, noMessage, type Reading, type RecordReader } from "../format.ts";
import { hasImage, objectsOf, textOf } from "../json.ts";
import { failed } from "../outcomes.ts";
import { skillToolCall } from "../skill-signals.ts";
import { before, element, startsWithAny, withoutElements } from "../text.ts";
import { Transcript } from "../transcript.ts";

const SKILL_BODY = "Base directory for this skill: ";
export const ADDED_ELEMENTS: string[] = ["system-reminder", "ide_opened_file", "ide_selection"];
const WAKES = ["<task-notification>", "<teammate-message"];
const NOTICES = ["<local-command-", "<bash-", "This session is being continued from"];
const CONVERSATION_TYPES = ["user", "assistant", "attachment"];
const OTHER_TYPES = ["summary", "file-history-snapshot", "queue-operation", "progress", "last-prompt", "custom-title"];

/** The slash command in a prompt. Built-in commands look the same as skills do. */
export function slashCommand(text: string): { name: string; words: string } | undefined {
  const name = text.startsWith("<command-") ? element(text, "command-name") : undefined;
  return name ? { name, words: element(text, "command-args")?.trim() || name } : undefined;
}

const isGoodResult = (block: unknown): boolean =>
  isFields(block) && block.type === "tool_result" && block.is_error !== true;

class ClaudeReader implements RecordReader {
  private readonly reading: Reading;
  private readonly transcript: Transcript;
  private id = "";
  private subagent: boolean | undefined;
  private forked = false;
  private replyId = "";
  /** A slash command becomes a turn once a body or a reply shows that it is not a built-in one. */
  private command: { name: string; words: string; record: Fields } | undefined;

  constructor(reading: Reading) {
    this.reading = reading;
    this.transcript = new Transcript([skillToolCall], reading.detail);
  }

  skimSuffices({ type, message, attachment }: Fields): boolean {
    if (type === "attachment") return fieldsOf(attachment).type !== "queued_command";
    if (type !== "user") return type !== "assistant";
    const { content } = fieldsOf(message);
    return Array.isArray(content) && content.every(isGoodResult);
  }

  take(record: Fields, line: number): void {
    const uuid = stringOf(record.uuid);
    if (this.transcript.has(uuid)) return;
    if (CONVERSATION_TYPES.includes(stringOf(record.type))) {
      this.subagent ??= record.isSidechain === true;
      if (record.isSidechain === true && !this.subagent) return;
      this.id = stringOf(this.subagent ? record.agentId : record.sessionId) || this.id;
      this.forked ||= isFields(record.forkedFrom);
      this.transcript.now = record.timestamp;
      if (record.type === "attachment") this.takeAttachment(record);
      else if (!isFields(record.message)) this.reading.skip(noMessage(line));
      else if (record.type === "user") this.takeUser(record, record.message.content);
      else this.takeReply(record, record.message);
    }
    this.transcript.mark(uuid);
  }

  finish(): void {
    const id = this.id ? `${this.subagent ? "agent-" : ""}${this.id}` : before(basename(this.reading.path), ".json");
    if (id.startsWith("agent-acompact")) return;
    const turns = this.transcript.finish();
    this.reading.found({ host: "claude-code", id, form: "transcript", forked: this.forked, turns });
  }

  private ask(words: string, record: Fields): void {
    this.command = undefined;
    if (record.type === "user") this.transcript.rewindTo(stringOf(record.parentUuid));
    const key = stringOf(fieldsOf(record.forkedFrom).messageUuid ?? record.uuid);
    this.transcript.now = record.timestamp;
    this.transcript.ask(words, { human: !this.subagent, key });
  }

  private confirmCommand(): void {
    if (!this.command) return;
    const { now } = this.transcript;
    const { words, record } = this.command;
    this.ask(words, record);
    this.transcript.mark(stringOf(record.uuid));
    this.transcript.now = now;
  }

  private takeAttachment(record: Fields): void {
    const { type, commandMode, prompt } = fieldsOf(record.attachment);
    if (type === "queued_command" && (commandMode ?? "prompt") === "prompt") this.takeUser(record, prompt);
  }

  private takeUser(record: Fields, content: unknown): void {
    const results = objectsOf(content).filter((block) => block.type === "tool_result");
    for (const block of results) {
      const text = textOf(block.content);
      const outcome = block.is_error === true ? failed(text, element(text, "tool_use_error")) : { text };
      this.transcript.result(stringOf(block.tool_use_id), outcome);
    }
    if (Array.isArray(content) && results.length === content.length) return;
    const text = withoutElements(textOf(content), ADDED_ELEMENTS).trim();
    if (text.startsWith("[Request interrupted by user")) this.transcript.interrupt();
    else if (results.length > 0 || record.isCompactSummary === true) return;
    else if (record.isMeta === true) this.takeInjected(text, record);
    else if (startsWithAny(text, NOTICES)) this.command = undefined;
    else if (startsWithAny(text, WAKES) || (fieldsOf(record.origin).kind ?? "human") !== "human")
      this.transcript.wake();
    else if (text || hasImage(content)) {
      const command = slashCommand(text);
      if (command) this.command = { ...command, record };
      else this.ask(text, record);
    }
  }

  private takeInjected(text: string, record: Fields): void {
    if (element(text, "skill-format") === "true") this.transcript.useSkills([slashCommand(text)?.name ?? ""]);
    if (!text.startsWith(SKILL_BODY) || record.sourceToolUseID || !this.command) return;
    const { name } = this.command;
    this.confirmCommand();
    this.transcript.useSkills([name]);
  }

  private takeReply(record: Fields, message: Fields): void {
    const text = textOf(message.content);
    if (message.model === "<synthetic>" && record.isApiErrorMessage !== true) return;
    this.confirmCommand();
    if (record.isApiErrorMessage === true) {
      this.transcript.fail({ kind: "provider", message: text });
      return;
    }
    const id = stringOf(message.id);
    this.transcript.reply(text, id !== "" && id === this.replyId);
    if (text) this.replyId = id;
    else if (message.stop_reason === "end_turn") this.transcript.blankReply();
    for (const block of objectsOf(message.content)) {
      if (block.type === "tool_use") this.transcript.call(stringOf(block.id), stringOf(block.name), block.input);
    }
  }
}

export const claudeCode: Format = {
  recognises: ({ type, message, sessionId }) =>
    OTHER_TYPES.includes(stringOf(type)) ||
    (typeof type === "string" && typeof sessionId === "string") ||
    (CONVERSATION_TYPES.includes(stringOf(type)) && isFields(message)),
  open: (reading) => new ClaudeReader(reading),
};
