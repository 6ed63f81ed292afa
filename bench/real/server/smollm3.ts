import { fieldsOf, parseJson, stringOf } from "../../../src/core/json.ts";
import type { ChatMessage, ChatRequest, Completion, ToolCall, ToolSpec } from "../../../src/models/chat.ts";
import type { LanguageModel } from "../../../src/models/embedded/llama.ts";
import { roomAfter, tooLong, writeReply } from "../../../src/models/embedded/reply.ts";

// The wording here is that of the publisher's chat template (Apache-2.0), with thinking off and a fixed date.
const HEADER =
  "## Metadata\n\nKnowledge Cutoff Date: June 2025\nToday Date: 08 July 2025\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n";
const DEFAULT_SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face.";
const ASSISTANT = "assistant\n<think>\n\n</think>\n";
const TOOL_CALL = /<tool_call>(.*?)<\/tool_call>/gs;

export async function completeWithSmolLm3(
  model: LanguageModel,
  { tools = [], ...request }: ChatRequest,
  signal: AbortSignal,
): Promise<Completion> {
  const prompt = promptTokens(model, request.messages, tools);
  if (roomAfter(prompt) < 1) throw tooLong(prompt);
  const reply = await writeReply(model, prompt, request, signal);
  const toolCalls = tools.length ? callsIn(reply.text, request.messages.length) : [];
  return toolCalls.length ? { ...reply, text: reply.text.replace(TOOL_CALL, "").trim(), toolCalls } : reply;
}

function promptTokens(model: LanguageModel, messages: ChatMessage[], tools: ToolSpec[]): number[] {
  const start = model.marker("<|im_start|>");
  const end = model.marker("<|im_end|>\n");
  const given = messages[0]?.role === "system" ? [messages[0].content.trimEnd()] : [];
  const system = `system\n${HEADER}${given[0] || DEFAULT_SYSTEM}\n\n${tools.length ? toolInstructions(tools) : ""}`;
  return [
    ...start,
    ...model.tokenize(system),
    // The template closes the system turn only after tools.
    ...(tools.length ? end : []),
    ...messages.slice(given.length).flatMap((message) => [...start, ...model.tokenize(turnOf(message)), ...end]),
    ...start,
    ...model.tokenize(ASSISTANT),
  ];
}

function turnOf(message: ChatMessage): string {
  if (message.role === "tool") return `user\n<tool_response>\n${message.content}\n</tool_response>`;
  if (message.role !== "assistant") return `${message.role}\n${message.content}`;
  const calls = (message.toolCalls ?? []).map(
    (call) => `<tool_call>\n{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments}}\n</tool_call>`,
  );
  return ASSISTANT + [message.content, ...calls].filter(Boolean).join("\n");
}

function toolInstructions(tools: ToolSpec[]): string {
  return `### Tools

You may call one or more functions to assist with the user query.
You are provided with function signatures within <tools></tools> XML tags:

<tools>
${tools.map((tool) => JSON.stringify(tool)).join("\n")}
</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>

`;
}

function callsIn(reply: string, turn: number): ToolCall[] {
  return [...reply.matchAll(TOOL_CALL)]
    .map(([, written = ""]) => fieldsOf(parseJson(written)))
    .filter(({ name }) => stringOf(name))
    .map((call, index) => ({
      id: `call_${turn}_${index}`,
      name: stringOf(call.name),
      arguments: JSON.stringify(call.arguments ?? {}),
    }));
}
