export { CapReached, EvolveError, ProviderError, UsageError } from "./core/errors.ts";
export type { EvolveEvent } from "./core/events.ts";
export { type AuditResult, audit } from "./pipeline/audit/audit.ts";
export type { AuditOptions } from "./pipeline/audit/options.ts";
export { evolve } from "./pipeline/evolve.ts";
export type { EvolveOptions } from "./pipeline/options.ts";
export type { RunResult } from "./pipeline/result.ts";
export type { Verdict } from "./reports/run-record.ts";
