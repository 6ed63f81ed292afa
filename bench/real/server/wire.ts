import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { ChatMessage, ChatRequest, Completion } from "../../../src/models/chat.ts";

const DEFAULT_MAX_TOKENS = 1024;

const content = z
  .union([
    z.string(),
    z.array(z.object({ text: z.string() })).transform((parts) => parts.map(({ text }) => text).join("")),
  ])
  .nullish();

const messageSchema = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content,
  tool_call_id: z.string().nullish(),
  tool_calls: z
    .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
    .nullish(),
});

const fields = z.record(z.string(), z.unknown());
const toolSchema = z.object({ name: z.string(), description: z.string().default(""), parameters: fields.default({}) });

/** The part of OpenAI's chat completion request that the server honours. */
export const bodySchema = z.object({
  model: z.string(),
  messages: z.array(messageSchema).min(1),
  tools: z.array(z.object({ function: toolSchema })).nullish(),
  response_format: z.object({ type: z.string(), json_schema: z.object({ schema: fields }).optional() }).nullish(),
  max_tokens: z.number().nullish(),
  max_completion_tokens: z.number().nullish(),
  temperature: z.number().nullish(),
  stream: z.boolean().nullish(),
});

export function chatRequest(body: z.infer<typeof bodySchema>): ChatRequest {
  const format = body.response_format;
  return {
    messages: body.messages.map(chatMessage),
    tools: body.tools?.map((tool) => tool.function),
    schema: format?.type === "json_object" ? { type: "object" } : format?.json_schema?.schema,
    maxTokens: body.max_completion_tokens ?? body.max_tokens ?? DEFAULT_MAX_TOKENS,
    temperature: body.temperature ?? 1,
    sample: randomUUID(),
  };
}

function chatMessage({ role, tool_call_id, tool_calls, ...message }: z.infer<typeof messageSchema>): ChatMessage {
  const content = message.content ?? "";
  if (role === "tool") return { role, content, toolCallId: tool_call_id ?? "" };
  if (role === "assistant")
    return { role, content, toolCalls: tool_calls?.map(({ id, function: called }) => ({ id, ...called })) };
  return { role: role === "user" ? role : "system", content };
}

/** A whole reply. A stream carries it as its only chunk. `seconds` is the processor time that it took. */
export function wireReply(model: string, reply: Completion, seconds: number, stream: boolean): object {
  const { text, toolCalls, cutOff, promptTokens, completionTokens } = reply;
  const calls = toolCalls.map(({ id, ...called }, index) => ({ index, id, type: "function", function: called }));
  const message = { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls: calls }) };
  const ending = calls.length > 0 ? "tool_calls" : "stop";
  return {
    id: `chatcmpl-${randomUUID()}`,
    object: stream ? "chat.completion.chunk" : "chat.completion",
    created: Math.floor(Date.now() / 1000),
    model,
    choices: [{ index: 0, [stream ? "delta" : "message"]: message, finish_reason: cutOff ? "length" : ending }],
    usage: {
      prompt_tokens: promptTokens,
      completion_tokens: completionTokens,
      total_tokens: promptTokens + completionTokens,
    },
    seconds,
  };
}
