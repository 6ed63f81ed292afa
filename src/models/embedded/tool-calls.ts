import { z } from "zod";
import type { ChatMessage, ToolCall, ToolSpec } from "../chat.ts";

const OPENING_TAG = "<tool_call>";

const callsSchema = z.array(z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()).default({}) }));

/** The wording that SmolLM2 was trained to call functions with, from its model card (Apache-2.0). */
export function toolInstructions(tools: ToolSpec[]): string {
  return `You are an expert in composing functions. You are given a question and a set of possible functions. 
Based on the question, you will need to make one or more function/tool calls to achieve the purpose. 
If none of the functions can be used, point it out and refuse to answer. 
If the given question lacks the parameters required by the function, also point it out.

You have access to the following tools:
<tools>${JSON.stringify(tools.map((tool) => ({ type: "function", function: tool })))}</tools>

The output MUST strictly adhere to the following format, and NO other text MUST be included.
The example format is as follows. Please make sure the parameter type is correct. If no function call is needed, please make the tool calls an empty list '[]'.
<tool_call>[
{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}},
... (more tool calls as required)
]</tool_call>`;
}

export function writeToolCalls(calls: ToolCall[]): string {
  const written = calls.map((call) => `{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments}}`);
  return `${OPENING_TAG}[${written.join(", ")}]</tool_call>`;
}

export function mayBeToolCalls(replySoFar: string): boolean {
  return OPENING_TAG.startsWith(replySoFar.trimStart().slice(0, OPENING_TAG.length));
}

/** A reply's calls, less those already made in the conversation: after a result, the model tends to ask for it again. */
export function newToolCalls(reply: string, conversation: ChatMessage[]): ToolCall[] {
  const made = conversation.flatMap((message) => (message.role === "assistant" && message.toolCalls) || []);
  return readCalls(reply)
    .map(({ name, arguments: values }) => ({ name, arguments: JSON.stringify(values) }))
    .filter((call) => !made.some((earlier) => earlier.name === call.name && earlier.arguments === call.arguments))
    .map((call, index) => ({ id: `call_${made.length + index + 1}`, ...call }));
}

function readCalls(reply: string): z.infer<typeof callsSchema> {
  try {
    return callsSchema.parse(JSON.parse(/<tool_call>(.*)<\/tool_call>/s.exec(reply)?.[1] ?? "[]"));
  } catch {
    return [];
  }
}
