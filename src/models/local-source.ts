import type { Emit } from "../core/events.ts";
import { NO_USAGE } from "./budget.ts";
import type { ChatRequest, Completion } from "./chat.ts";
import { EMBEDDED_MODEL } from "./embedded/name.ts";
import { type Call, cutOffFlaw, type Outcome, type Save, type Source } from "./source.ts";

interface Engine {
  complete(request: ChatRequest, signal?: AbortSignal): Promise<Completion>;
  close(): Promise<void>;
}

/** The embedded model. It is loaded by the first call that the cache cannot answer. */
export function localSource(emit: Emit, signal: AbortSignal): Source & { close(): Promise<void> } {
  let engine: Promise<Engine> | undefined;

  async function draw({ request, budget, key }: Call, save: Save): Promise<Outcome> {
    const settle = await budget.reserve(0);
    try {
      signal.throwIfAborted();
      engine ??= import("./embedded/engine.ts").then((module) => module.openEmbeddedModel({ emit, signal }));
      const outcome = outcomeOf(await (await engine).complete(request, signal));
      settle(outcome.usage, key);
      return save(outcome);
    } catch (error) {
      settle(NO_USAGE);
      throw error;
    }
  }

  return {
    id: EMBEDDED_MODEL,
    identity: () => EMBEDDED_MODEL,
    draw,
    reuse: () => true,
    // A failure to load has already reached the callers.
    close: async () => (await engine?.catch(() => undefined))?.close(),
  };
}

function outcomeOf({ text, toolCalls, cutOff, promptTokens, completionTokens }: Completion): Outcome {
  const usage = { calls: 1, promptTokens, completionTokens, cost: 0 };
  if (cutOff) return { text: "", toolCalls: [], usage, flaw: cutOffFlaw(text) };
  return { text, toolCalls, usage, flaw: text.trim() === "" && toolCalls.length === 0 ? "empty" : undefined };
}
