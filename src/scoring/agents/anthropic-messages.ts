import { z } from "zod";
import { fieldsOf, parseJson } from "../../core/json.ts";
import type { ChatMessage, ChatReply } from "../../models/chat.ts";
import { contentText, knownEntries, type Protocol, speaker } from "./protocol.ts";

const block = z.union([
  z.object({ text: z.string() }),
  z.object({ id: z.string(), name: z.string(), input: z.unknown() }),
  z.object({ tool_use_id: z.string(), content: contentText }),
]);

const turn = z.object({
  role: speaker,
  content: z.union([z.string().transform((text) => [{ text }]), knownEntries(block)]),
});

const tool = z
  .object({ name: z.string(), description: z.string().default(""), input_schema: z.looseObject({}) })
  .transform(({ input_schema, ...named }) => ({ ...named, parameters: input_schema }));

const request = z.object({ system: contentText, messages: z.array(turn), tools: knownEntries(tool) });

function chatMessages({ role, content: blocks }: z.infer<typeof turn>): ChatMessage[] {
  const content = blocks.flatMap((part) => ("text" in part ? part.text : [])).join("\n\n");
  if (role === "assistant") {
    const toolCalls = blocks.flatMap((part) =>
      "name" in part ? { id: part.id, name: part.name, arguments: JSON.stringify(part.input) } : [],
    );
    return [{ role, content, toolCalls }];
  }
  const results = blocks.flatMap((part): ChatMessage[] =>
    "tool_use_id" in part ? [{ role: "tool", toolCallId: part.tool_use_id, content: part.content }] : [],
  );
  return content ? [...results, { role, content }] : results;
}

type Block = { type: "text"; text: string } | { type: "tool_use"; id: string; name: string; input: unknown };

function whole(reply: ChatReply, id: string): { content: Block[] } & Record<string, unknown> {
  const calls = reply.toolCalls.map(
    ({ id, name, arguments: json }): Block => ({ type: "tool_use", id, name, input: inputOf(json) }),
  );
  return {
    id,
    type: "message",
    role: "assistant",
    model: "relayed",
    content: reply.text ? [{ type: "text", text: reply.text }, ...calls] : calls,
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    usage: { input_tokens: reply.usage.promptTokens, output_tokens: reply.usage.completionTokens },
  };
}

/** Arguments that are no JSON object become none, so that the agent tells the model what is missing. */
const inputOf = (json: string): unknown => fieldsOf(parseJson(json));

function blockEvents(part: Block, index: number): Record<string, unknown>[] {
  const [start, delta] =
    part.type === "text"
      ? [
          { ...part, text: "" },
          { type: "text_delta", text: part.text },
        ]
      : [
          { ...part, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(part.input) },
        ];
  return [
    { type: "content_block_start", index, content_block: start },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
}

/** Anthropic's Messages API, the only one that Claude Code speaks. */
export const anthropicMessages: Protocol = {
  path: "/messages",
  read(body) {
    const { system, messages, tools } = request.parse(body);
    return { messages: [{ role: "system", content: system }, ...messages.flatMap(chatMessages)], tools };
  },
  whole,
  events(reply, id) {
    const message = whole(reply, id);
    return [
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      ...message.content.flatMap(blockEvents),
      { type: "message_delta", delta: { stop_reason: message.stop_reason }, usage: message.usage },
      { type: "message_stop" },
    ];
  },
};
