import type { ChatRequest, Completion } from "../../../src/models/chat.ts";
import type { Watch } from "../../../src/models/embedded/cache.ts";
import { serveChat } from "../../../src/models/embedded/chat-server.ts";
import { type LanguageModel, loadModel } from "../../../src/models/embedded/llama.ts";
import { sharedLength } from "../../../src/models/embedded/queue.ts";
import { fetchRuntime } from "../../../src/models/embedded/runtime.ts";
import { fetchWeights, SMOLLM2 } from "../../../src/models/embedded/weights.ts";
import { completeWithSmolLm3 } from "./smollm3.ts";
import { fetchRelease, SMOLLM2_360M, SMOLLM3 } from "./weights.ts";

type Complete = (model: LanguageModel, request: ChatRequest, signal: AbortSignal) => Promise<Completion>;

/** One loaded copy of a model. Each remembers one prompt, so clients with different prompts need not evict each other's. */
interface Copy {
  model: LanguageModel;
  lastPrompt: number[];
}

const watch: Watch = { emit: (event) => event.type === "notice" && console.error(event.message) };
const completeWithSmolLm2: Complete = (model, request, signal) => serveChat(model).complete(request, signal);

/** A shorter common beginning, in characters, is cheaper to read again than the prompt that it would evict. */
const WORTH_REUSING = 120;

export class ServedModel {
  /** The least recently used comes first. */
  readonly #copies: Copy[] = [];

  constructor(
    private readonly weights: () => Promise<string>,
    private readonly format: Complete,
    private readonly mostCopies: number,
  ) {}

  /** How many of the prompt's first characters have already been read. */
  known(prompt: number[]): number {
    return Math.max(0, ...this.#copies.map(({ lastPrompt }) => sharedLength(prompt, lastPrompt)));
  }

  /** Loads a copy if need be, and returns the work itself, so that loading is not timed. */
  async prepare(request: ChatRequest, signal: AbortSignal): Promise<() => Promise<Completion>> {
    const prompt = charactersOf(request);
    const model = await this.#takeModelFor(prompt);
    this.#copies.push({ model, lastPrompt: prompt });
    return () => this.format(model, request, signal);
  }

  async #takeModelFor(prompt: number[]): Promise<LanguageModel> {
    const known = this.known(prompt);
    const closest = this.#copies.findIndex(({ lastPrompt }) => sharedLength(prompt, lastPrompt) === known);
    const reusable = known >= WORTH_REUSING;
    const full = this.#copies.length === this.mostCopies;
    const [copy] = reusable || full ? this.#copies.splice(reusable ? closest : 0, 1) : [];
    return copy?.model ?? loadModel(await fetchRuntime(watch), await this.weights());
  }
}

export function charactersOf({ messages }: ChatRequest): number[] {
  return Array.from(messages.map(({ content }) => content).join("\n"), (character) => character.charCodeAt(0));
}

export const MODELS = new Map([
  ["SmolLM3-3B", new ServedModel(() => fetchRelease(SMOLLM3, watch), completeWithSmolLm3, 3)],
  ["SmolLM2-1.7B", new ServedModel(() => fetchWeights(SMOLLM2, watch), completeWithSmolLm2, 2)],
  ["SmolLM2-360M", new ServedModel(() => fetchRelease(SMOLLM2_360M, watch), completeWithSmolLm2, 1)],
]);
