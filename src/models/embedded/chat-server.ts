import type { ChatRequest, Completion } from "../chat.ts";
import type { LanguageModel } from "./llama.ts";
import { promptTokens } from "./prompt.ts";
import { PrefixQueue } from "./queue.ts";
import { roomAfter, tooLong, writeReply } from "./reply.ts";
import { newToolCalls } from "./tool-calls.ts";

export interface ChatServer {
  complete(request: ChatRequest, signal?: AbortSignal): Promise<Completion>;
  /** Rejects the calls that are still open, and frees the model. */
  close(): Promise<void>;
}

/** Answers any number of chat requests at once with a model that serves one prompt at a time. */
export function serveChat(model: LanguageModel): ChatServer {
  const queue = new PrefixQueue(model.evaluated);
  const closing = new AbortController();

  function reply(request: ChatRequest, signal: AbortSignal): Promise<Completion> {
    signal.throwIfAborted();
    const prompt = promptTokens(model, request.messages, request.tools ?? []);
    if (roomAfter(prompt) < 1) throw tooLong(prompt);
    return queue.add(prompt, signal, () => writeReply(model, prompt, request, signal));
  }

  return {
    async complete({ tools, schema, ...request }, callerSignal) {
      const signal = AbortSignal.any(callerSignal ? [callerSignal, closing.signal] : [closing.signal]);
      // While it is offered tools, the model either calls them or declines. It answers only once they are withdrawn.
      if (tools?.length) {
        const attempt = await reply({ ...request, tools }, signal);
        const toolCalls = newToolCalls(attempt.text, request.messages);
        if (toolCalls.length || attempt.cutOff) return { ...attempt, text: "", toolCalls };
      }
      return reply({ ...request, schema }, signal);
    },
    async close() {
      closing.abort();
      await queue.idle();
      await model.close();
    },
  };
}
