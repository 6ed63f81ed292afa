import { type Fields, fieldsOf, isFields, stringOf } from "../../core/json.ts";
import { BLANK_REPLY } from "../conversation.ts";
import { hasImage, objectsOf, textOf } from "../json.ts";
import { failed, jsonOutcome } from "../outcomes.ts";
import type { SkillSignal } from "../skill-signals.ts";
import { withoutElements } from "../text.ts";
import { type Detail, type RawTurn, Transcript } from "../transcript.ts";
import { besideSummary, isSummary, outOfBand, preloadedSkills, readUserText, type UserText } from "./hermes-text.ts";

export interface ChatOptions {
  signals: SkillSignal[];
  detail: Detail;
  /** False when a schedule or a parent agent wrote the `user` messages. */
  human: boolean;
  /** For messages that have no time of their own. */
  at?: number | undefined;
  readText?(text: string): UserText;
}

const contentText = (content: unknown): string => (isFields(content) ? JSON.stringify(content) : textOf(content));

/** Reads OpenAI-style messages, which Hermes keeps in all its stores and most exports use. */
export class ChatMessages {
  readonly transcript: Transcript;
  private readonly options: ChatOptions;
  private preloaded: string[] = [];

  constructor(options: ChatOptions) {
    this.options = options;
    this.transcript = new Transcript(options.signals, options.detail);
  }

  take(message: Fields): void {
    const { role, content } = message;
    this.transcript.now = message.timestamp;
    if (role === "system") this.preloaded.push(...preloadedSkills(textOf(content)));
    else if (role === "assistant") this.takeReply(message);
    else if (role === "tool" || role === "function") this.takeResult(stringOf(message.tool_call_id), content);
    else if (role === "user") this.takeUser(message);
  }

  finish(): RawTurn[] {
    return this.transcript.finish().map((turn) => ({ ...turn, at: turn.at ?? this.options.at }));
  }

  private takeUser({ content, display_kind }: Fields): void {
    for (const block of objectsOf(content).filter(({ type }) => type === "tool_result")) {
      const text = textOf(block.content);
      this.transcript.result(stringOf(block.tool_use_id), block.is_error === true ? failed(text) : jsonOutcome(text));
    }
    if (display_kind === "hidden") return;
    const said = (this.options.readText ?? readUserText)(textOf(content));
    if (said.kind === "wake") this.transcript.wake();
    else if (said.kind === "housekeeping") this.transcript.housekeeping();
    else if ("text" in said) {
      if (said.text.trim() || said.kind === "scheduled" || hasImage(content)) {
        this.transcript.ask(said.text, { human: this.options.human && said.kind === "request" });
      }
      this.transcript.useSkills([...this.preloaded.splice(0), ...said.skills]);
    }
  }

  private takeReply({ content, tool_calls, function_call, display_kind }: Fields): void {
    const text = withoutElements(textOf(content), ["think"]).trim();
    if (display_kind !== "hidden") {
      if (text === "" || text === BLANK_REPLY) this.transcript.blankReply();
      else this.transcript.reply(isSummary(text) ? besideSummary(text) : text);
    }
    const blocks = objectsOf(content).filter(({ type }) => type === "tool_use");
    for (const call of [...objectsOf(tool_calls), ...objectsOf([function_call]), ...blocks]) {
      const called = fieldsOf(call.function ?? call);
      this.transcript.call(stringOf(call.id ?? call.call_id), stringOf(called.name), called.arguments ?? called.input);
    }
  }

  private takeResult(id: string, content: unknown): void {
    const text = contentText(content);
    // Only at the very end: in the middle, the marker is something that the tool read.
    const steered = text.trimEnd().endsWith("[/OUT-OF-BAND USER MESSAGE]");
    const { messages, rest } = steered ? outOfBand(text) : { messages: [], rest: text };
    this.transcript.result(id, jsonOutcome(rest));
    for (const message of messages) this.transcript.ask(message, { human: this.options.human });
  }
}
