import { CallFailed, CapReached } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import { OUT_OF_ROOM, proposerFailed } from "./search.ts";

/** A search that meets the cap stops, and keeps what it has found. */
export function outOfRoom(error: unknown): string {
  if (error instanceof CapReached) return OUT_OF_ROOM;
  throw error;
}

/** Counts a search's rounds. One unreadable reply costs its round; nothing but those ends the run. */
export class Rounds {
  count = 0;
  private asked = 0;
  private readonly unreadable: CallFailed[] = [];
  private readonly emit: Emit;

  constructor(emit: Emit) {
    this.emit = emit;
  }

  start(state: string): number {
    this.emit({ type: "stage", stage: "search", detail: `round ${++this.count}, ${state}` });
    return this.count;
  }

  /** Starts the next round, and gives what it proposes. */
  async next<T>(state: string, propose: (round: number) => Promise<T[]>): Promise<T[]> {
    const round = this.start(state);
    this.asked++;
    try {
      return await propose(round);
    } catch (error) {
      if (!(error instanceof CallFailed)) throw error;
      this.emit({ type: "notice", message: `Round ${round} got no usable proposal: ${error.message}` });
      this.unreadable.push(error);
      return [];
    }
  }

  /** Waits for a search, and says why it ended. */
  async ending(search: Promise<string>): Promise<string> {
    const stopped = await search.catch(outOfRoom);
    if (this.asked > 0 && this.unreadable.length === this.asked) throw proposerFailed(this.unreadable[0]);
    return stopped;
  }
}
