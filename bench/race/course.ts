import type { Splits } from "../../src/core/task.ts";
import type { Models, Role, Usage } from "../../src/models/chat.ts";
import type { EvolveOptions } from "../../src/pipeline/options.ts";
import type { Verdict } from "../../src/reports/run-record.ts";

/** What every optimizer in a race is given. The models may be real or simulated. */
export interface Course {
  skillPath: string;
  splits: Splits;
  seed: number;
  models: Models;
  /** The tokens after which a rival is stopped. The product stops by its own rules. */
  budget: number;
  concurrency: number;
  /** The seconds that a call takes on a virtual clock. Without it, time is real. */
  latency?: (usage: Usage) => number;
  /** The product's settings. `maxAnswerTokens` holds for the rivals too. */
  options?: EvolveOptions;
}

export interface Spend {
  tokens: number;
  calls: number;
  /** At the prices of the product's default models. */
  dollars: number;
  seconds: number;
}

/** The whole skill file that an optimizer would return if it were stopped here. */
export interface Point extends Spend {
  text: string;
}

export interface Trace {
  /** In order, from the baseline at no cost. */
  points: Point[];
  search: Spend;
  /** Only the product has these. */
  holdout?: Spend;
  verdict?: Verdict;
}

export type Entrant = (course: Course) => Promise<Trace>;

export const NOTHING: Spend = { tokens: 0, calls: 0, dollars: 0, seconds: 0 };

export const forEachRole = <T>(make: (role: Role) => T): Record<Role, T> => ({
  optimizer: make("optimizer"),
  eval: make("eval"),
  judge: make("judge"),
  writer: make("writer"),
});
