import { estimateTokens } from "../../core/tokens.ts";
import type { ChatReply, ChatRequest, Usage } from "../chat.ts";
import type { Price } from "../prices.ts";
import type { Reported } from "./wire-reply.ts";

/** Covers the error of the token estimate and the surcharge for writing a prompt cache. */
const PROMPT_MARGIN = 1.5;
/** An output token usually costs about this many input tokens. */
const OUTPUT_WEIGHT = 5;

/** Everything in a request that the model reads. */
export function promptText({ messages, tools }: ChatRequest): string {
  const calls = messages.flatMap((message) => (message.role === "assistant" && message.toolCalls) || []);
  const parts = [...messages.map(({ content }) => content), ...calls.map((call) => call.arguments)];
  return [...parts, tools?.length ? JSON.stringify(tools) : ""].join("\n");
}

/** What one model's calls cost: by its listed price, and by what its replies have reported. */
export class Meter {
  readonly #price: Price | null;
  #totalCost = 0;
  #totalWeight = 0;
  #pricedCalls = 0;
  #dearestCall = 0;
  #cheapestCall = Number.POSITIVE_INFINITY;

  constructor(price: Price | null) {
    this.#price = price;
  }

  /** The most that a request could cost; 0 while nothing is known. */
  worstCost(request: ChatRequest, room: number): number {
    const prompt = PROMPT_MARGIN * estimateTokens(promptText(request));
    const learned = this.#totalWeight && (this.#totalCost / this.#totalWeight) * (prompt + OUTPUT_WEIGHT * room);
    const listed = this.#priced(prompt, room);
    // Until two calls differ in cost, the server may be charging by the call, which gives no rate a token.
    if (listed === null && this.#cheapestCall === this.#dearestCall) return 2 * this.#dearestCall;
    return Math.max(listed ?? this.#dearestCall, learned);
  }

  /** Reported figures where there are any, and estimates for the rest. */
  usageOf(request: ChatRequest, reported: Reported, output: string): Usage {
    const promptTokens = reported.promptTokens || estimateTokens(promptText(request));
    const completionTokens = reported.completionTokens || estimateTokens(output);
    // A server that reports a cost for only some replies has not given the others away.
    const usual = this.#pricedCalls > 0 ? Number((this.#totalCost / this.#pricedCalls).toPrecision(9)) : null;
    const cost = reported.cost ?? this.#priced(promptTokens, completionTokens) ?? usual;
    return { calls: 1, promptTokens, completionTokens, cost };
  }

  learn(request: ChatRequest, { text, usage }: ChatReply): void {
    if (usage.cost === null) return;
    // Our own estimate is the measure, as it is in `worstCost`: a server's token counts can be dummies.
    const output = Math.max(usage.completionTokens, estimateTokens(text));
    this.#totalWeight += estimateTokens(promptText(request)) + OUTPUT_WEIGHT * output;
    this.#totalCost += usage.cost;
    this.#pricedCalls++;
    this.#dearestCall = Math.max(this.#dearestCall, usage.cost);
    this.#cheapestCall = Math.min(this.#cheapestCall, usage.cost);
  }

  #priced(promptTokens: number, completionTokens: number): number | null {
    return this.#price && promptTokens * this.#price.prompt + completionTokens * this.#price.completion;
  }
}
