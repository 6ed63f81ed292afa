import type { ChatMessage, ToolSpec } from "../chat.ts";
import type { LanguageModel } from "./llama.ts";
import { toolInstructions, writeToolCalls } from "./tool-calls.ts";

interface Turn {
  role: "system" | "user" | "assistant";
  content: string;
}

/** What the publisher's chat template says when a conversation has no system message. */
const DEFAULT_SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face";
const GO_ON = "Use this to answer my request.";

/** The conversation in ChatML, ready for the assistant's turn. Only the markers are read as special tokens. */
export function promptTokens(model: LanguageModel, messages: ChatMessage[], tools: ToolSpec[]): number[] {
  const start = model.marker("<|im_start|>");
  const end = [...model.marker("<|im_end|>"), ...model.tokenize("\n")];
  const turns = withSystemTurn((tools.length ? messages : messages.flatMap(withoutCalls)).map(turnOf), tools);
  return [
    ...turns.flatMap(({ role, content }) => [...start, ...model.tokenize(`${role}\n${content}`), ...end]),
    ...start,
    ...model.tokenize("assistant\n"),
  ];
}

/** A model that sees its earlier calls writes another one, even when no tools are on offer. */
function withoutCalls(message: ChatMessage): ChatMessage[] {
  if (message.role !== "assistant") return [message];
  return message.content ? [{ role: "assistant", content: message.content }] : [];
}

function turnOf(message: ChatMessage): Turn {
  // The model was trained on no format for tool results, and echoes a tagged one.
  if (message.role === "tool") return { role: "user", content: `The tool returned:\n${message.content}\n\n${GO_ON}` };
  const calls = message.role === "assistant" && message.toolCalls?.length ? writeToolCalls(message.toolCalls) : "";
  return { role: message.role, content: message.content + calls };
}

function withSystemTurn(turns: Turn[], tools: ToolSpec[]): Turn[] {
  const given = turns[0]?.role === "system" ? [turns[0].content] : [];
  const parts = tools.length ? [...given, toolInstructions(tools)] : given;
  return [{ role: "system", content: parts.join("\n\n") || DEFAULT_SYSTEM }, ...turns.slice(given.length)];
}
