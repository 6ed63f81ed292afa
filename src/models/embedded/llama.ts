import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";

export const CONTEXT_TOKENS = 8192;

export interface Sampling {
  temperature: number;
  seed: number;
  /** GBNF. */
  grammar: string | undefined;
}

/** A loaded model, which serves one prompt at a time. */
export interface LanguageModel {
  tokenize(text: string): number[];
  marker(name: string): number[];
  detokenize(tokens: number[]): string;
  /** The tokens already evaluated. A prompt costs nothing for as long as it agrees with them. */
  evaluated(): number[];
  /** Yields the reply's tokens until the model ends its turn. */
  generate(prompt: number[], sampling: Sampling, signal: AbortSignal): AsyncIterable<number>;
  close(): Promise<void>;
}

// The part of node-llama-cpp in use. It is installed at run time, so its own types are not at hand.
interface Runtime {
  getLlama(options: object): Promise<Llama>;
  LlamaGrammarEvaluationState: new (options: { model: Model; grammar: unknown }) => unknown;
}

interface Llama {
  cpuMathCores: number;
  loadModel(options: { modelPath: string; useMmap: boolean }): Promise<Model>;
  createGrammar(options: { grammar: string }): Promise<unknown>;
  dispose(): Promise<void>;
}

interface Model {
  tokenize(text: string, specialTokens: boolean): number[];
  detokenize(tokens: number[]): string;
  createContext(options: object): Promise<{ getSequence(): Sequence }>;
}

interface Sequence {
  contextTokens: number[];
  nextTokenIndex: number;
  adaptStateToTokens(tokens: number[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: number[]): Promise<void>;
  evaluate(tokens: number[], options: object): AsyncIterable<number>;
}

/** A prompt is read in batches of this size, which is also how often an abort is noticed. */
const BATCH_TOKENS = 128;

export async function loadModel(runtimePath: string, modelPath: string): Promise<LanguageModel> {
  const runtime: Runtime = await import(pathToFileURL(runtimePath).href);
  const gpu = process.platform === "darwin" && process.arch === "arm64" ? "metal" : false;
  const llama = await runtime.getLlama({
    gpu,
    build: "never",
    logLevel: "disabled",
    progressLogs: false,
  });
  // The weights are repacked for the CPU as they load, so a mapped file would be a second copy in memory.
  const model = await llama.loadModel({ modelPath, useMmap: false });
  const context = await model.createContext({
    contextSize: CONTEXT_TOKENS,
    batchSize: BATCH_TOKENS,
    // On a CPU it reads a long prompt faster, but writes at half the speed after it.
    flashAttention: gpu !== false,
    threads: Math.min(llama.cpuMathCores, availableParallelism()),
  });
  const sequence = context.getSequence();

  async function* generate(prompt: number[], sampling: Sampling, signal: AbortSignal): AsyncGenerator<number> {
    // The last token is always evaluated afresh, because the reply's first token is drawn from its output.
    await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
    const unread = prompt.slice(sequence.nextTokenIndex);
    while (unread.length > BATCH_TOKENS) {
      await sequence.evaluateWithoutGeneratingNewTokens(unread.splice(0, BATCH_TOKENS));
      signal.throwIfAborted();
    }
    const { temperature, seed } = sampling;
    const grammar = sampling.grammar && (await llama.createGrammar({ grammar: sampling.grammar }));
    const grammarEvaluationState = grammar && new runtime.LlamaGrammarEvaluationState({ model, grammar });
    yield* sequence.evaluate(unread, { temperature, seed, grammarEvaluationState });
  }

  return {
    tokenize: (text) => model.tokenize(text, false),
    marker: (name) => model.tokenize(name, true),
    detokenize: (tokens) => model.detokenize(tokens),
    evaluated: () => sequence.contextTokens,
    generate,
    close: () => llama.dispose(),
  };
}
