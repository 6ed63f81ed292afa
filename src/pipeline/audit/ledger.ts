import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { Budget, NO_USAGE, type Settle } from "../../models/budget.ts";
import type { Connection } from "../../models/connect.ts";

const NO_LIMIT = Number.POSITIVE_INFINITY;

/**
 * The cap on an audit's real money, kept on disk. A call is entered at its worst before it is sent and corrected when
 * it ends, so even the calls that a kill -9 left in flight count against the audit that resumes.
 */
export class Ledger {
  readonly #path: string;
  readonly #earlier: number;
  readonly #left: Budget;

  constructor(path: string, cap: number) {
    const entries = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
    this.#path = path;
    this.#earlier = entries.reduce((sum, entry) => sum + (Number(entry) || 0), 0);
    this.#left = new Budget({ cost: Math.max(0, cap - this.#earlier), calls: NO_LIMIT });
  }

  /** Null when the price is unknown. */
  get spent(): number | null {
    const { cost } = this.#left.paid;
    return cost === null ? null : this.#earlier + cost;
  }

  async reserve(worstCost: number): Promise<Settle> {
    const settle = await this.#left.reserve(worstCost);
    try {
      this.#enter(worstCost);
    } catch (error) {
      settle(NO_USAGE);
      throw error;
    }
    return (usage) => {
      settle(usage);
      this.#enter((usage.cost ?? 0) - worstCost);
    };
  }

  /** The connection, with every call that it sends entered here. */
  watching(connection: Connection): Connection {
    return { ...connection, models: (budget, onUsage) => connection.models(new Entered(budget, this), onUsage) };
  }

  #enter(amount: number): void {
    if (amount !== 0) appendFileSync(this.#path, `\n${amount.toFixed(9)}`);
  }
}

/** Replies from the cache count against a skill's own share, and pass the ledger by. */
class Entered extends Budget {
  readonly #ledger: Ledger;

  constructor(parent: Budget, ledger: Ledger) {
    super({ cost: NO_LIMIT, calls: NO_LIMIT }, parent);
    this.#ledger = ledger;
  }

  override async reserve(worstCost: number): Promise<Settle> {
    const settleShare = await super.reserve(worstCost);
    const settleLedger = await this.#ledger.reserve(worstCost).catch((error: unknown) => {
      settleShare(NO_USAGE);
      throw error;
    });
    return (usage, key) => {
      settleShare(usage, key);
      settleLedger(usage);
    };
  }
}
