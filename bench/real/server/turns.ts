import { setTimeout as sleep } from "node:timers/promises";

export interface Job {
  /** A background job starts only when no other has been seen for a moment. */
  background: boolean;
  /** How much of its prompt the model has already read. */
  known(): number;
  /** Never rejects. */
  run(): Promise<void>;
}

/** Long enough for a client to send the request that follows from a reply. */
const QUIET_MS = 1200;
const FOLLOW_UP_MS = 15;
/** After this long, a job goes ahead of those that are cheaper to start. */
const PATIENCE_MS = 60_000;

/** Runs one job at a time: foreground before background, then the prompt that is most nearly read. */
export class Turns {
  readonly #waiting = new Map<Job, number>();
  #draining = false;
  #lastForeground = 0;
  #lastOverdue = 0;

  get length(): number {
    return this.#waiting.size;
  }

  add(job: Job): void {
    this.#waiting.set(job, Date.now());
    if (!this.#draining) void this.#drain();
  }

  async #drain(): Promise<void> {
    this.#draining = true;
    while (this.#waiting.size > 0) {
      await sleep(FOLLOW_UP_MS);
      const job = this.#next();
      if (!job) continue;
      this.#waiting.delete(job);
      await job.run();
      if (!job.background) this.#lastForeground = Date.now();
    }
    this.#draining = false;
  }

  #next(): Job | undefined {
    const now = Date.now();
    const all = [...this.#waiting.keys()];
    const foreground = all.filter(({ background }) => !background);
    const [oldest] = foreground;
    if (oldest && now - Math.max(this.#waiting.get(oldest) ?? now, this.#lastOverdue) > PATIENCE_MS) {
      this.#lastOverdue = now;
      return oldest;
    }
    const allowed = oldest || now - this.#lastForeground < QUIET_MS ? foreground : all;
    return allowed.map((job) => ({ job, known: job.known() })).sort((a, b) => b.known - a.known)[0]?.job;
  }
}
