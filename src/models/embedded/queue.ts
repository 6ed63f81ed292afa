import { setImmediate as nextTurn } from "node:timers/promises";

interface Job {
  prompt: number[];
  run(): Promise<void>;
}

/** Runs one job at a time. Next is the prompt that shares most with what was last evaluated, then the oldest. */
export class PrefixQueue {
  readonly #waiting = new Set<Job>();
  readonly #evaluated: () => number[];
  #draining: Promise<void> | undefined;

  constructor(evaluated: () => number[]) {
    this.#evaluated = evaluated;
  }

  /** An abort rejects at once; a job that has started must also watch the signal itself. */
  add<T>(prompt: number[], signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => {
        this.#waiting.delete(job);
        reject(signal.reason);
      };
      const run = (): Promise<void> =>
        work()
          .then(resolve, reject)
          .finally(() => signal.removeEventListener("abort", abort));
      const job: Job = { prompt, run };
      signal.addEventListener("abort", abort);
      this.#waiting.add(job);
      this.#draining ??= this.#drain();
    });
  }

  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    do {
      // A caller's follow-up joins the queue before the choice, while its prefix is still evaluated.
      await nextTurn();
      await this.#takeClosest()?.run();
    } while (this.#waiting.size > 0);
    this.#draining = undefined;
  }

  #takeClosest(): Job | undefined {
    const evaluated = this.#evaluated();
    let closest: Job | undefined;
    let longest = -1;
    for (const job of this.#waiting) {
      const shared = sharedLength(job.prompt, evaluated);
      if (shared > longest) [closest, longest] = [job, shared];
    }
    if (closest) this.#waiting.delete(closest);
    return closest;
  }
}

export function sharedLength(a: number[], b: number[]): number {
  const firstDifference = a.findIndex((token, index) => token !== b[index]);
  return firstDifference === -1 ? a.length : firstDifference;
}
