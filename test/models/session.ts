import { onTestFinished } from "vitest";
import type { EvolveEvent } from "../../src/core/events.ts";
import { Budget } from "../../src/models/budget.ts";
import type { ChatRequest } from "../../src/models/chat.ts";
import { connect } from "../../src/models/connect.ts";
import type { ModelSettings } from "../../src/models/settings.ts";
import { tempFolder } from "../support/folders.ts";
import { type Handler, startProvider } from "../support/provider.ts";

interface Options {
  cacheFolder?: string;
  cap?: { cost?: number; calls?: number };
  signal?: AbortSignal;
}

/** A connection as a run would hold it, closed when the test ends. */
export async function openSession(settings: ModelSettings, { cacheFolder = tempFolder(), cap, signal }: Options = {}) {
  const events: EvolveEvent[] = [];
  const emit = (event: EvolveEvent) => events.push(event);
  const connection = await connect(settings, { cacheFolder, roles: ["optimizer", "eval", "judge"], signal, emit });
  onTestFinished(() => connection.close());
  const budget = new Budget({ cost: 100, calls: 1000, ...cap });
  const models = connection.models(budget);
  return { connection, budget, models, model: models.eval, events, cacheFolder };
}

/** A session with a scripted server. `reopen` is a later run in the same workspace. */
export async function serve(handler: Handler, options: Options & { concurrency?: number; models?: unknown[] } = {}) {
  const provider = await startProvider(handler, options);
  onTestFinished(provider.close);
  const settings = { baseUrl: provider.url, model: "m", concurrency: options.concurrency };
  const session = await openSession(settings, options);
  const reopen = (more: Options = {}) => openSession(settings, { cacheFolder: session.cacheFolder, ...more });
  return { ...session, url: provider.url, requests: provider.requests, reopen };
}

export function chat(content: string, more: Partial<ChatRequest> = {}): ChatRequest {
  return { messages: [{ role: "user", content }], maxTokens: 100, temperature: 0.5, sample: "0", ...more };
}

export function chats(count: number) {
  return Array.from({ length: count }, (_, index) => chat(`task ${index}`));
}

/** Answers with each reply in turn, and then keeps to the last. */
export function inTurn<T>(...replies: T[]) {
  let turn = 0;
  return () => replies[Math.min(turn++, replies.length - 1)];
}

/** Asks for the retry at once, which keeps tests quick. */
export const NOW = { "retry-after": "0" };
