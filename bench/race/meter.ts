import pLimit from "p-limit";
import { digest } from "../../src/core/hash.ts";
import type { ChatReply, ChatRequest, Role, Usage } from "../../src/models/chat.ts";
import { modelIds, SHIPPED_PRICES } from "../../src/models/settings.ts";
import { VirtualClock } from "./clock.ts";
import { type Course, NOTHING, type Spend } from "./course.ts";

function dollarsFor(role: Role, { promptTokens, completionTokens }: Usage): number {
  const [prompt, completion] = SHIPPED_PRICES.get(modelIds({})[role]);
  return (promptTokens * prompt + completionTokens * completion) / 1e6;
}

/** One optimizer's way to the models: one limit on concurrency, one cache, and the usage that the server reports. */
export class Meter {
  spent: Spend = NOTHING;
  readonly #course: Course;
  readonly #limit: ReturnType<typeof pLimit>;
  readonly #replies = new Map<string, Promise<ChatReply>>();
  readonly #clock = new VirtualClock();
  readonly #startedAt = performance.now();

  constructor(course: Course) {
    this.#course = course;
    this.#limit = pLimit(course.concurrency);
  }

  /** A request that was made before is free. `key` names the reply. */
  call(role: Role, request: ChatRequest): { key: string; reply: Promise<ChatReply> } {
    const key = digest(role, request);
    if (!this.#replies.has(key))
      this.#replies.set(
        key,
        this.#limit(() => this.#send(role, request)),
      );
    return { key, reply: this.#replies.get(key) };
  }

  async #send(role: Role, request: ChatRequest): Promise<ChatReply> {
    const { models, latency } = this.#course;
    const call = () => models[role](request);
    const reply = await (latency ? this.#clock.time(call, ({ usage }) => latency(usage)) : call());
    this.spent = {
      tokens: this.spent.tokens + reply.usage.promptTokens + reply.usage.completionTokens,
      calls: this.spent.calls + reply.usage.calls,
      dollars: this.spent.dollars + dollarsFor(role, reply.usage),
      seconds: latency ? this.#clock.now : (performance.now() - this.#startedAt) / 1000,
    };
    return reply;
  }
}
