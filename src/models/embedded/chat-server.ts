import { CallFailed } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import type { ChatRequest, Completion, ToolSpec } from "../chat.ts";
import { jsonGrammar } from "./grammar.ts";
import { CONTEXT_TOKENS, type LanguageModel } from "./llama.ts";
import { promptTokens } from "./prompt.ts";
import { PrefixQueue } from "./queue.ts";
import { readToolCalls } from "./tool-calls.ts";

export interface ChatServer {
  complete(request: ChatRequest, signal?: AbortSignal): Promise<Completion>;
  /** Rejects the calls that are still open, and frees the model. */
  close(): Promise<void>;
}

/** Answers any number of chat requests at once with a model that serves one prompt at a time. */
export function serveChat(model: LanguageModel): ChatServer {
  const queue = new PrefixQueue(model.evaluated);
  const closing = new AbortController();

  async function reply(request: ChatRequest, tools: ToolSpec[], signal: AbortSignal): Promise<Completion> {
    signal.throwIfAborted();
    const prompt = promptTokens(model, request.messages, tools);
    return queue.add(prompt, signal, replyWriter(model, prompt, request, signal));
  }

  return {
    async complete(request, callerSignal) {
      const signal = AbortSignal.any(callerSignal ? [callerSignal, closing.signal] : [closing.signal]);
      if (request.schema || !request.tools?.length) return reply(request, [], signal);
      const attempt = await reply(request, request.tools, signal);
      const toolCalls = readToolCalls(attempt.text, digest(request));
      // While it is offered tools, the model either calls them or declines; it answers only without them.
      return toolCalls.length ? { ...attempt, text: "", toolCalls } : reply(request, [], signal);
    },
    async close() {
      closing.abort();
      await queue.idle();
      await model.close();
    },
  };
}

/** Refuses a prompt that cannot fit now, before it waits for its turn. */
function replyWriter(
  model: LanguageModel,
  prompt: number[],
  request: ChatRequest,
  signal: AbortSignal,
): () => Promise<Completion> {
  // The runtime starts to forget the prompt one token before the context is full.
  const room = CONTEXT_TOKENS - 2 - prompt.length;
  if (room < 1) throw tooLong(prompt);
  const sampling = {
    temperature: request.temperature,
    seed: Number.parseInt(digest(prompt, request.sample).slice(0, 7), 16),
    grammar: request.schema && jsonGrammar(request.schema),
  };
  return async () => {
    const tokens: number[] = [];
    let cutOff = false;
    for await (const token of model.generate(prompt, sampling, signal)) {
      signal.throwIfAborted();
      cutOff = tokens.length >= request.maxTokens;
      if (cutOff) break;
      if (tokens.push(token) > room) throw tooLong(prompt);
    }
    // Decoded together, since one character can span several tokens.
    const text = model.detokenize(tokens);
    return { text, toolCalls: [], cutOff, promptTokens: prompt.length, completionTokens: tokens.length };
  };
}

function tooLong(prompt: number[]): CallFailed {
  return new CallFailed(
    "too-long",
    `A prompt of ${prompt.length} tokens and its answer do not fit in the local model's ${CONTEXT_TOKENS}.`,
    { hint: "Use a shorter skill or task, or a model with a longer context." },
  );
}
