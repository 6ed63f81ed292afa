import { redact, redactDeep } from "../core/secrets.ts";
import type { Conversation, ConversationSummary, ToolSummary, ToolUse, Turn } from "./conversation.ts";
import { isCorrection } from "./corrections.ts";
import type { RawConversation } from "./format.ts";
import { shortened } from "./text.ts";
import type { RawTurn } from "./transcript.ts";

/** In characters. */
const LIMITS = { request: 1000, answer: 80, error: 200, url: 300, name: 200, result: 50_000 };

/**
 * Redacted before it is cut, so that no half of a secret is left. Only a private key spans lines, so otherwise the
 * lines past the limit need not be searched.
 */
function safe(text: string, limit: number): string {
  const lineEnd = text.length > limit ? text.indexOf("\n", limit) : -1;
  const lines = lineEnd < 0 ? text : text.slice(0, lineEnd);
  if (lineEnd < 0 || lines.includes("-----BEGIN")) return shortened(redact(text), limit);
  return shortened(`${redact(lines)}…`, limit);
}

const safeName = (name: string): string => (/^[A-Za-z_]{1,19}$/.test(name) ? name : safe(name, LIMITS.name));

function answerStart(answer: string): string {
  const marker = answer.length > LIMITS.answer && /\n\[?(?:SILENT|NO[_ ]REPLY)\]?$/i.exec(answer.slice(-20));
  return safe(answer, LIMITS.answer) + (marker ? marker[0] : "");
}

function toolSummary({ name, url, error }: ToolUse): ToolSummary {
  const summary: ToolSummary = { name: safeName(name) };
  if (url) summary.url = safe(url, LIMITS.url);
  if (error) summary.error = safe(error, LIMITS.error);
  return summary;
}

function fullTool(tool: ToolUse): ToolUse {
  const result = tool.result === undefined ? undefined : safe(tool.result, LIMITS.result);
  return { ...toolSummary(tool), arguments: redactDeep(tool.arguments), result, seconds: tool.seconds };
}

/** Numbers the turns, and reduces the bulky fields of each in the given ways. */
function finished<T>(
  turns: RawTurn[],
  reduce: { request(text: string): string; answer(text: string): string; tool(tool: ToolUse): T },
): (Omit<Turn, "tools"> & { tools: T[] })[] {
  let humanTurns = 0;
  return turns.map((turn) => {
    const number = turn.human ? ++humanTurns : 0;
    return {
      number,
      request: reduce.request(turn.request),
      answer: reduce.answer(turn.answer),
      skills: turn.skills.map(safeName),
      tools: turn.tools.map(reduce.tool),
      correction: number > 1 && isCorrection(turn.request),
      copy: false,
      at: turn.at,
      seconds: turn.seconds,
      failure: turn.failure && { kind: turn.failure.kind, message: safe(turn.failure.message, LIMITS.error) },
    };
  });
}

export const safeId = (id: string): string => safe(id, LIMITS.name);

function heading({ host, id, line, job }: RawConversation): Omit<Conversation, "turns" | "path"> {
  return { host, id: safeId(id), line, job: job && safeId(job) };
}

export function summaryOf(conversation: RawConversation): Omit<ConversationSummary, "path"> {
  const request = (text: string): string => safe(text, LIMITS.request);
  return {
    ...heading(conversation),
    turns: finished(conversation.turns, { request, answer: answerStart, tool: toolSummary }),
  };
}

export function inFull(conversation: RawConversation): Omit<Conversation, "path"> {
  return {
    ...heading(conversation),
    turns: finished(conversation.turns, { request: redact, answer: redact, tool: fullTool }),
  };
}
