import { CallFailed } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import type { ChatRequest, Completion } from "../chat.ts";
import { jsonGrammar } from "./grammar.ts";
import { CONTEXT_TOKENS, type LanguageModel } from "./llama.ts";
import { mayBeToolCalls } from "./tool-calls.ts";

/** How many tokens can follow the prompt. The runtime starts to forget a prompt just before the context is full. */
export function roomAfter(prompt: number[]): number {
  return CONTEXT_TOKENS - 2 - prompt.length;
}

export function tooLong(prompt: number[]): CallFailed {
  return new CallFailed(
    "too-long",
    `A prompt of ${prompt.length} tokens and its answer do not fit in the local model's context of ${CONTEXT_TOKENS}.`,
    { hint: "Use a shorter skill or task, or a model with a longer context." },
  );
}

/** The model's raw reply. When the request offers tools, it stops as soon as it is plainly not a call. */
export async function writeReply(
  model: LanguageModel,
  prompt: number[],
  request: ChatRequest,
  signal: AbortSignal,
): Promise<Completion> {
  const sampling = {
    temperature: request.temperature,
    seed: Number.parseInt(digest(prompt, request.sample).slice(0, 7), 16),
    grammar: request.schema && jsonGrammar(request.schema),
  };
  const tokens: number[] = [];
  let cutOff = false;
  for await (const token of model.generate(prompt, sampling, signal)) {
    signal.throwIfAborted();
    cutOff = tokens.length >= request.maxTokens;
    if (cutOff) break;
    tokens.push(token);
    if (tokens.length > roomAfter(prompt)) throw tooLong(prompt);
    if (request.tools?.length && !mayBeToolCalls(model.detokenize(tokens))) break;
  }
  // Decoded together, since one character can span several tokens.
  const text = model.detokenize(tokens);
  return { text, toolCalls: [], cutOff, promptTokens: prompt.length, completionTokens: tokens.length };
}
