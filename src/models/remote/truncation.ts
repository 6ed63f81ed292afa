import pLimit from "p-limit";
import type { ChatRequest } from "../chat.ts";
import { promptText } from "./meter.ts";
import type { Reported } from "./wire-reply.ts";

/** Sends a request only to learn how many prompt tokens the server says it read; 0 when it does not say. */
export type CountPrompt = (request: ChatRequest) => Promise<number>;

export const TINY_REQUEST: ChatRequest = {
  messages: [{ role: "user", content: "Reply with OK." }],
  maxTokens: 16,
  temperature: 0,
  sample: "check",
};

/** No context window is this small, so a lower count is a dummy or leaves out a cached prefix. */
const SMALLEST_WINDOW = 128;
const PADDING_WORDS = 200;
const CJK = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
const WORD = /[\p{L}\p{M}]+|\d{1,3}/gu;

/** Notices a server that drops part of a prompt and answers as if it had read it all. */
export class TruncationCheck {
  /** Prompts up to this size are known to arrive whole. */
  #fits = 0;
  /** Each check can settle the ones behind it. */
  readonly #oneAtATime = pLimit(1);

  /** Whether the count is too low for the prompt, in a way that two control requests cannot explain. */
  async wasCut(request: ChatRequest, reported: Reported, count: CountPrompt): Promise<boolean> {
    const read = tokensRead(reported);
    const least = fewestTokens(request, 0.5);
    if (read < SMALLEST_WINDOW || read >= least) return false;
    return this.#oneAtATime(() => least > this.#fits && this.#confirm(request, read, least, count));
  }

  async #confirm(request: ChatRequest, read: number, least: number, count: CountPrompt): Promise<boolean> {
    if ((await count(TINY_REQUEST)) >= read) {
      // The count does not depend on the prompt at all.
      this.#fits = Number.POSITIVE_INFINITY;
      return false;
    }
    // A new beginning defeats any prefix cache, and the count must grow with it unless the window is full.
    const recount = await count(padded(request));
    const whole = recount >= read + PADDING_WORDS / 2 && recount >= fewestTokens(request, 0.2);
    if (whole) this.#fits = least + PADDING_WORDS;
    return !whole;
  }
}

export function tokensRead({ promptTokens = 0, cachedTokens }: Reported): number {
  // Cached tokens are normally part of the count, which they cannot be when they exceed it.
  return cachedTokens > promptTokens ? promptTokens + cachedTokens : promptTokens;
}

/** Fewer tokens than any tokenizer makes of the messages: it spends at least one on each word. */
function fewestTokens(request: ChatRequest, perCjkCharacter: number): number {
  const text = promptText({ ...request, tools: [] });
  const words = text.replace(CJK, " ").match(WORD)?.length ?? 0;
  return 0.9 * words + perCjkCharacter * (text.match(CJK)?.length ?? 0);
}

function padded(request: ChatRequest): ChatRequest {
  const padding = `${Date.now()} ${"pad ".repeat(PADDING_WORDS)}\n`;
  const messages = request.messages.map((message, index) =>
    index === 0 ? { ...message, content: padding + message.content } : message,
  );
  return { ...TINY_REQUEST, messages, tools: request.tools };
}
