import { digest } from "../../core/hash.ts";
import { amountOf, type Fields, fieldsOf, isFields, listOf, parseJson, stringOf } from "../../core/json.ts";
import type { ChatRequest, ToolCall } from "../chat.ts";
import { cutOffFlaw, type Flaw } from "../source.ts";

/** Usage as the server gave it; any part can be missing. */
export interface Reported {
  promptTokens?: number;
  completionTokens?: number;
  /** Prompt tokens read from the server's cache, which some servers leave out of `promptTokens`. */
  cachedTokens: number;
  cost?: number;
}

export interface WireReply {
  text: string;
  toolCalls: ToolCall[];
  flaw?: Flaw;
  reasoned: boolean;
  host?: string;
  reported: Reported;
}

export function readReply(body: unknown, request: ChatRequest): WireReply {
  const { choices, usage, provider } = fieldsOf(body);
  const choice = fieldsOf(listOf(choices)[0]);
  const message = fieldsOf(choice.message);
  const content = contentOf(message);
  const answer = afterThinking(content);
  const reasoning = stringOf(message.reasoning_content) || stringOf(message.reasoning);
  // Under a schema, LM Studio can file the whole reply under reasoning.
  const misfiled = request.schema !== undefined && content === "" && isFields(parseJson(reasoning));
  const text = misfiled ? reasoning : (answer ?? "");
  const toolCalls = listOf(message.tool_calls).map((call, index) => toolCallOf(call, [request.messages.length, index]));

  let flaw: Flaw | undefined;
  if (message.refusal || choice.finish_reason === "content_filter") flaw = "refused";
  else if (choice.finish_reason === "length" || answer === undefined) flaw = cutOffFlaw(text);
  else if (text.trim() === "" && toolCalls.length === 0) flaw = "empty";

  const reasoningTokens = amountOf(fieldsOf(fieldsOf(usage).completion_tokens_details).reasoning_tokens);
  const thoughtInSilence = flaw === "cut-off" && text.trim() === "" && toolCalls.length === 0;
  const reasoned = Boolean(reasoning || reasoningTokens || answer !== content || thoughtInSilence);
  return { text, toolCalls, flaw, reasoned, host: stringOf(provider) || undefined, reported: reportedIn(body) };
}

export function reportedIn(body: unknown): Reported {
  const usage = fieldsOf(fieldsOf(body).usage);
  const cost = amountOf(usage.cost);
  // With the user's own upstream key, `cost` is only the router's fee.
  const upstream = usage.is_byok ? amountOf(fieldsOf(usage.cost_details).upstream_inference_cost) : undefined;
  const cached = fieldsOf(usage.prompt_tokens_details).cached_tokens ?? usage.cache_read_input_tokens;
  return {
    promptTokens: amountOf(usage.prompt_tokens),
    completionTokens: amountOf(usage.completion_tokens),
    cachedTokens: amountOf(cached) ?? 0,
    cost: cost === undefined ? upstream : cost + (upstream ?? 0),
  };
}

function contentOf({ content }: Fields): string {
  return Array.isArray(content) ? content.map((part) => stringOf(fieldsOf(part).text)).join("") : stringOf(content);
}

/** The text after a leading think block; undefined when that block never closes. Tags that are quoted stay. */
function afterThinking(content: string): string | undefined {
  const opens = content.trimStart().startsWith("<think>");
  // A chat template may have opened the block itself, which leaves a lone closing tag at the end of a line.
  const close = (opens ? /<\/think>/ : /<\/think>(?=\r?\n|\{|$)/).exec(content);
  if (!close) return opens ? undefined : content;
  if (!opens && content.slice(0, close.index).includes("<think>")) return content;
  return content.slice(close.index + close[0].length).trimStart();
}

function toolCallOf(call: unknown, position: number[]): ToolCall {
  const { name, arguments: given } = fieldsOf(fieldsOf(call).function);
  return {
    id: stringOf(fieldsOf(call).id) || digest(position).slice(0, 9),
    name: stringOf(name),
    arguments: typeof given === "string" ? given : JSON.stringify(given ?? {}),
  };
}
