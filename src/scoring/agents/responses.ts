import { z } from "zod";
import type { ChatMessage, ChatReply } from "../../models/chat.ts";
import { contentText, functionTool, knownEntries, type Protocol, speaker } from "./protocol.ts";

const item = z.union([
  z.object({ role: speaker, content: contentText }),
  z.object({ call_id: z.string(), name: z.string(), arguments: z.string() }),
  z.object({ type: z.literal("function_call_output"), call_id: z.string(), output: contentText }),
]);

const request = z.object({
  instructions: contentText,
  input: z.union([z.string().transform((content) => [{ role: "user" as const, content }]), knownEntries(item)]),
  tools: knownEntries(z.object({ type: z.literal("function") }).and(functionTool)),
});

function read(body: unknown): ReturnType<Protocol["read"]> {
  const { instructions, input, tools } = request.parse(body);
  const messages: ChatMessage[] = [{ role: "system", content: instructions }];
  for (const entry of input) {
    if ("role" in entry) messages.push(entry);
    else if ("output" in entry) messages.push({ role: "tool", toolCallId: entry.call_id, content: entry.output });
    else {
      // Here each call is an item of its own; in a chat, the calls of one turn share a message.
      const call = { id: entry.call_id, name: entry.name, arguments: entry.arguments };
      const last = messages.at(-1);
      if (last?.role === "assistant") last.toolCalls = [...(last.toolCalls ?? []), call];
      else messages.push({ role: "assistant", content: "", toolCalls: [call] });
    }
  }
  return { messages, tools: tools.map(({ type: _, ...tool }) => tool) };
}

function whole(reply: ChatReply, id: string): { id: string; output: object[] } & Record<string, unknown> {
  const { promptTokens, completionTokens } = reply.usage;
  const content = [{ type: "output_text", text: reply.text, annotations: [] }];
  return {
    id,
    object: "response",
    status: "completed",
    output: [
      ...(reply.text ? [{ type: "message", id: `msg_${id}`, role: "assistant", content }] : []),
      ...reply.toolCalls.map(({ id: call_id, ...call }) => ({ type: "function_call", call_id, ...call })),
    ],
    usage: {
      input_tokens: promptTokens,
      output_tokens: completionTokens,
      total_tokens: promptTokens + completionTokens,
    },
  };
}

/** OpenAI's Responses API, the only one that Codex speaks. */
export const responses: Protocol = {
  path: "/responses",
  read,
  whole,
  events(reply, id) {
    const response = whole(reply, id);
    return [
      { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
      ...response.output.map((done, index) => ({ type: "response.output_item.done", output_index: index, item: done })),
      { type: "response.completed", response },
    ];
  },
};
