import { z } from "zod";
import type { ChatMessage, ChatReply } from "../../models/chat.ts";
import { contentText, functionTool, knownEntries, type Protocol, speaker } from "./protocol.ts";

const toolCall = z
  .object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) })
  .transform((call) => ({ id: call.id, ...call.function }));

const message = z.union([
  z
    .object({ role: z.literal("tool"), tool_call_id: z.string(), content: contentText })
    .transform(({ role, tool_call_id, content }): ChatMessage => ({ role, toolCallId: tool_call_id, content })),
  z
    .object({ role: speaker, content: contentText, tool_calls: knownEntries(toolCall) })
    .transform(
      ({ role, content, tool_calls }): ChatMessage =>
        role === "assistant" ? { role, content, toolCalls: tool_calls } : { role, content },
    ),
]);

const request = z.object({
  messages: z.array(message),
  tools: knownEntries(z.object({ function: functionTool }).transform((tool) => tool.function)),
});

function completion(reply: ChatReply, id: string, field: "message" | "delta"): Record<string, unknown> {
  const { promptTokens, completionTokens } = reply.usage;
  const calls = reply.toolCalls.map(({ id, ...call }, index) => ({ index, id, type: "function", function: call }));
  const said = { role: "assistant", content: reply.text, ...(calls.length > 0 && { tool_calls: calls }) };
  return {
    id,
    object: field === "delta" ? "chat.completion.chunk" : "chat.completion",
    choices: [{ index: 0, [field]: said, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
    usage: {
      prompt_tokens: promptTokens,
      completion_tokens: completionTokens,
      total_tokens: promptTokens + completionTokens,
    },
  };
}

/** OpenAI's Chat Completions, which Hermes and most other agents speak. */
export const chatCompletions: Protocol = {
  path: "/chat/completions",
  read: (body) => request.parse(body),
  whole: (reply, id) => completion(reply, id, "message"),
  events: (reply, id) => [completion(reply, id, "delta"), "[DONE]"],
};
