import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";

/** Whole rounds of calls that must succeed before one more may run at a time. */
const ROUNDS_TO_GROW = 3;

/** Limits the requests in flight: one until the first success, halved by a rate limit, and regrown slowly. */
export class Throttle {
  readonly ceiling: number;
  readonly #limit = pLimit(1);
  readonly #halt: AbortSignal;
  readonly #inFlight = new Set<Promise<unknown>>();
  #opened = false;
  #successes = 0;
  #slowedAt = 0;
  #pausedUntil = 0;

  constructor(ceiling: number, halt: AbortSignal) {
    this.ceiling = ceiling;
    this.#halt = halt;
  }

  run<T>(send: () => Promise<T>): Promise<T> {
    return this.#limit(async () => {
      while (performance.now() < this.#pausedUntil) await this.wait(this.#pausedUntil - performance.now());
      this.#halt.throwIfAborted();
      const sending = send();
      this.#inFlight.add(sending);
      return sending.finally(() => this.#inFlight.delete(sending));
    });
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#inFlight);
  }

  /** Sleeps, unless the run ends first. */
  async wait(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.#halt }).catch(() => this.#halt.throwIfAborted());
  }

  succeeded(): void {
    const width = this.#limit.concurrency;
    if (!this.#opened) this.#resize(this.ceiling);
    else if (++this.#successes >= ROUNDS_TO_GROW * width) this.#resize(Math.min(this.ceiling, width + 1));
    this.#opened = true;
  }

  /** Requests that were sent before the last slowdown belong to the same burst, and do not halve it again. */
  slowDown(sentAt: number, pauseMs: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + pauseMs);
    if (sentAt < this.#slowedAt) return;
    this.#slowedAt = performance.now();
    this.#resize(Math.ceil(this.#limit.concurrency / 2));
  }

  #resize(width: number): void {
    this.#successes = 0;
    this.#limit.concurrency = width;
  }
}
