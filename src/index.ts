import { type AuditResult, audit as runAudit } from "./pipeline/audit/audit.ts";
import type { AuditOptions } from "./pipeline/audit/options.ts";
import { runComparison } from "./pipeline/compare.ts";
import { planComparison } from "./pipeline/compare-plan.ts";
import { runPlan } from "./pipeline/evolve.ts";
import { checkOptions } from "./pipeline/library-options.ts";
import type { CompareOptions, EvolveOptions } from "./pipeline/options.ts";
import { planEvolve, summaryOf } from "./pipeline/plan.ts";
import type { PlanSummary } from "./reports/plan-summary.ts";
import type { ComparisonResult, RunResult } from "./reports/run-result.ts";

export { CapReached, EvolveError, ProviderError, UsageError } from "./core/errors.ts";
export type { EvolveEvent } from "./core/events.ts";
export type { Task } from "./core/task.ts";
export type { Verdict } from "./reports/run-record.ts";
export type { CustomAnswer, CustomRunner, CustomScorer } from "./scoring/custom.ts";
export type { AuditOptions, AuditResult, CompareOptions, ComparisonResult, EvolveOptions, PlanSummary, RunResult };

/** Evolves one skill and writes a run folder. The skill itself is never written. */
export function evolve(options: EvolveOptions & { dryRun?: false }): Promise<RunResult>;
/** Only plans, with no network and no key. */
export function evolve(options: EvolveOptions & { dryRun: true }): Promise<PlanSummary>;
export function evolve(options: EvolveOptions): Promise<RunResult | PlanSummary>;
export async function evolve(options: EvolveOptions): Promise<RunResult | PlanSummary> {
  checkOptions("evolve", options);
  const plan = await planEvolve(options);
  return options.dryRun ? summaryOf(plan) : runPlan(plan);
}

/** Tests whether `b` is better than `a`, with no search, and writes a run folder. */
export function compare(options: CompareOptions & { dryRun?: false }): Promise<ComparisonResult>;
/** Only plans, with no network and no key. */
export function compare(options: CompareOptions & { dryRun: true }): Promise<PlanSummary>;
export function compare(options: CompareOptions): Promise<ComparisonResult | PlanSummary>;
export async function compare(options: CompareOptions): Promise<ComparisonResult | PlanSummary> {
  checkOptions("compare", options);
  const plan = await planComparison(options);
  return options.dryRun ? summaryOf(plan) : runComparison(plan);
}

/** Assesses every skill for free, then evolves the worst under one cap. */
export async function audit(options: AuditOptions = {}): Promise<AuditResult> {
  checkOptions("audit", options);
  return runAudit(options);
}
