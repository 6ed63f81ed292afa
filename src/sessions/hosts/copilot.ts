import { basename, dirname } from "node:path";
import { type Fields, fieldsOf, isFields, stringOf } from "../../core/json.ts";
import { type Format, noMessage, type Reading, type RecordReader } from "../format.ts";
import { objectsOf } from "../json.ts";
import { errorText, exited, failed, failureFrom, type Outcome } from "../outcomes.ts";
import { skillToolCall } from "../skill-signals.ts";
import { before } from "../text.ts";
import { Transcript } from "../transcript.ts";

export const copilotSkill = (text: string): string | undefined => /^<skill-context name="([^"]+)"/.exec(text)?.[1];

function outcomeOf({ success, result, error }: Fields): Outcome {
  const text = stringOf(fieldsOf(result).content);
  const refused = ["rejected", "denied"].includes(stringOf(fieldsOf(error).code));
  if (refused) return failed(text || errorText(error), "rejected by the user");
  if (success === false) return failed(text || errorText(error), errorText(error) || text);
  return exited(text, Number(/<exited with exit code (-?\d+)>\s*$/.exec(text.slice(-60))?.[1] ?? 0));
}

class CopilotReader implements RecordReader {
  private readonly reading: Reading;
  private readonly transcript: Transcript;
  private readonly calls = new Set<string>();
  private id = "";

  constructor(reading: Reading) {
    this.reading = reading;
    this.transcript = new Transcript([skillToolCall], reading.detail);
  }

  take(record: Fields, line: number): void {
    const { type } = record;
    const data = fieldsOf(record.data);
    if (record.checkpoint === true || record.agentId || data.parentToolCallId) return;
    this.transcript.now = record.timestamp;
    if (type === "session.start") this.id ||= stringOf(data.sessionId);
    else if (type === "user.message" && typeof data.content !== "string") this.reading.skip(noMessage(line));
    else if (type === "user.message") this.takeUser(data, stringOf(record.id));
    else if (type === "assistant.message") this.takeReply(data);
    else if (type === "tool.execution_start") this.takeCall(data);
    else if (type === "tool.execution_complete") this.transcript.result(stringOf(data.toolCallId), outcomeOf(data));
    else if (type === "skill.invoked") this.transcript.useSkills([stringOf(data.name)]);
    else if (type === "system.notification") this.transcript.wake();
    else if (type === "abort") this.transcript.interrupt();
    else if (type === "session.error") {
      this.transcript.fail(
        data.statusCode ? { kind: "provider", message: errorText(data) } : failureFrom(errorText(data)),
      );
    }
  }

  finish(): void {
    const { path } = this.reading;
    const name = before(basename(path), ".json");
    const id = this.id || (name === "events" ? basename(dirname(path)) : name);
    this.reading.found({ host: "copilot", id, form: "transcript", turns: this.transcript.finish() });
  }

  private takeUser(data: Fields, key: string): void {
    const text = stringOf(data.content);
    const skill = copilotSkill(text);
    if (skill) this.transcript.useSkills([skill]);
    else if (/^(?:agent-|system$)/.test(stringOf(data.source))) this.transcript.wake();
    else if (!stringOf(data.source).startsWith("skill-") && !data.isAutopilotContinuation) {
      this.transcript.ask(text, { human: true, key });
    }
  }

  private takeReply(data: Fields): void {
    this.transcript.reply(stringOf(data.content));
    for (const request of objectsOf(data.toolRequests)) this.takeCall(request);
  }

  /** A call is recorded when it is requested and again when it starts. */
  private takeCall(call: Fields): void {
    const id = stringOf(call.toolCallId);
    const started = "toolName" in call;
    if (started && this.calls.delete(id)) return;
    if (!started) this.calls.add(id);
    this.transcript.call(id, stringOf(call.name ?? call.toolName), call.arguments);
  }
}

export const copilot: Format = {
  recognises: ({ type, data }) => /^(?:session|user|assistant|tool)\./.test(stringOf(type)) && isFields(data),
  open: (reading) => new CopilotReader(reading),
};
