import { CapReached } from "../core/errors.ts";
import type { Usage } from "./chat.ts";

export interface Cap {
  cost: number;
  calls: number;
}

/**
 * Ends a reservation with what the request really cost: `NO_USAGE` if it was turned away unbilled.
 * `key` names the reply. Without one nothing usable came back, so the usage is paid but not used.
 */
export type Settle = (usage: Usage, key?: string) => void;

export const NO_USAGE: Usage = Object.freeze({ calls: 0, promptTokens: 0, completionTokens: 0, cost: 0 });

const ROUNDING = 1e-9;

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    calls: a.calls + b.calls,
    promptTokens: a.promptTokens + b.promptTokens,
    completionTokens: a.completionTokens + b.completionTokens,
    cost: a.cost === null || b.cost === null ? null : a.cost + b.cost,
  };
}

/** A cap on cost and calls that holds with calls in flight, here and on every parent. */
export class Budget {
  readonly cap: Cap;
  #used: Usage = NO_USAGE;
  #paid: Usage = NO_USAGE;
  readonly #consumed: Cap = { cost: 0, calls: 0 };
  /** What counts against the cap: the replies used, and failed requests that could be billed. */
  readonly #charged: Cap = { cost: 0, calls: 0 };
  readonly #reserved: Cap = { cost: 0, calls: 0 };
  readonly #replies = new Set<string>();
  readonly #levels: Budget[];
  /** Shared by a whole family of budgets. */
  readonly #waiting: (() => void)[];

  constructor(cap: Cap, parent?: Budget) {
    this.cap = cap;
    this.#levels = parent ? [this, ...parent.#levels] : [this];
    this.#waiting = parent ? parent.#waiting : [];
  }

  /** Every distinct reply consumed, cached or not, so that a repeated run takes the same decisions. */
  get used(): Usage {
    return this.#used;
  }

  /** As much of the cap as `used` takes up. Unlike it, one reply with no price does not hide the cost of the others. */
  get consumed(): Cap {
    return { ...this.#consumed };
  }

  /** What this process really sent. */
  get paid(): Usage {
    return this.#paid;
  }

  /** Holds room for one request. Waits when only calls in flight are in the way; otherwise throws CapReached. */
  async reserve(worstCost: number): Promise<Settle> {
    const release = await this.#hold(() => this.#levels, { cost: worstCost, calls: 1 });
    return (usage, key) => {
      for (const level of this.#levels) {
        level.#paid = addUsage(level.#paid, usage);
        level.#charge(usage);
        if (key !== undefined) level.#use(key, usage);
      }
      release();
    };
  }

  /** Counts a reply that was paid for earlier, once however often it is read. */
  async replay(key: string, usage: Usage): Promise<void> {
    const unaware = (): Budget[] => this.#levels.filter((level) => !level.#replies.has(key));
    const release = await this.#hold(unaware, { cost: usage.cost ?? 0, calls: usage.calls });
    for (const level of unaware()) {
      level.#charge(usage);
      level.#use(key, usage);
    }
    release();
  }

  #charge(usage: Usage): void {
    shift(this.#charged, { cost: usage.cost ?? 0, calls: usage.calls }, 1);
  }

  #use(key: string, usage: Usage): void {
    if (this.#replies.has(key)) return;
    this.#replies.add(key);
    this.#used = addUsage(this.#used, usage);
    shift(this.#consumed, { cost: usage.cost ?? 0, calls: usage.calls }, 1);
  }

  async #hold(affected: () => Budget[], need: Cap): Promise<() => void> {
    while (!affected().every((level) => level.#hasRoomNow(need))) {
      await new Promise<void>((wake) => this.#waiting.push(wake));
    }
    const levels = affected();
    for (const level of levels) shift(level.#reserved, need, 1);
    return () => {
      for (const level of levels) shift(level.#reserved, need, -1);
      for (const wake of this.#waiting.splice(0)) wake();
    };
  }

  #hasRoomNow(need: Cap): boolean {
    const callsLeft = this.cap.calls - this.#charged.calls - need.calls;
    const costLeft = this.cap.cost - this.#charged.cost - need.cost + ROUNDING;
    if (callsLeft >= this.#reserved.calls && costLeft >= this.#reserved.cost) return true;
    // Even a hopeless call waits, so that the replies in flight are saved before the run can end.
    if (this.#reserved.calls > 0) return false;
    const [what, flag] =
      callsLeft < 0 ? [`${this.cap.calls} calls`, "--max-calls"] : [`$${+this.cap.cost.toPrecision(3)}`, "--max-cost"];
    throw new CapReached(`The next call could pass the cap of ${what}.`, {
      hint: `Raise ${flag} and run the same command: the calls already made are not paid again.`,
    });
  }
}

function shift(total: Cap, amount: Cap, sign: 1 | -1): void {
  total.cost += sign * amount.cost;
  total.calls += sign * amount.calls;
}
