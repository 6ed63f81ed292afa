export { CapReached, EvolveError, ProviderError, UsageError } from "./core/errors.ts";
export type { EvolveEvent } from "./core/events.ts";
export { evolve } from "./pipeline/evolve.ts";
export type { EvolveOptions } from "./pipeline/options.ts";
export type { RunResult } from "./pipeline/result.ts";
export type { Verdict } from "./reports/run-record.ts";
