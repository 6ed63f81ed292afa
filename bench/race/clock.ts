/**
 * Virtual time. A reply is held until its latency has passed, and time moves only when every caller is waiting for
 * such a reply. So calls that overlap in the program overlap here, and the machine's load changes nothing.
 */
export class VirtualClock {
  now = 0;
  #unanswered = 0;
  #started = 0;
  #ticking = false;
  readonly #held: { due: number; order: number; release: () => void }[] = [];

  async time<T>(call: () => Promise<T>, secondsFor: (reply: T) => number): Promise<T> {
    const [start, order] = [this.now, this.#started++];
    this.#unanswered++;
    const reply = await call().finally(() => {
      this.#unanswered--;
      this.#tickSoon();
    });
    await new Promise<void>((release) => this.#held.push({ due: start + secondsFor(reply), order, release }));
    return reply;
  }

  /** After the callbacks that are ready have run, and so have started whatever calls they are going to. */
  #tickSoon(): void {
    if (this.#ticking) return;
    this.#ticking = true;
    setImmediate(() => {
      this.#ticking = false;
      if (this.#unanswered > 0) return;
      const next = this.#held.sort((a, b) => a.due - b.due || a.order - b.order).shift();
      if (!next) return;
      this.now = next.due;
      next.release();
      this.#tickSoon();
    });
  }
}
