import { UsageError } from "../../core/errors.ts";
import type { IntentName } from "../../reports/intent-record.ts";
import type { AuditOptions } from "./options.ts";

/** The intents that each strategy pays for, and the rank of each. Within a rank, the worth of a fix decides. */
export const STRATEGIES = {
  balanced: { repair: 0, optimize: 0, innovate: 0, explore: 0 },
  "repair-only": { repair: 0 },
  harden: { repair: 0, optimize: 1, explore: 2 },
  innovate: { innovate: 0, explore: 1, repair: 2, optimize: 2 },
} satisfies Record<string, Partial<Record<IntentName, number>>>;

export type StrategyName = keyof typeof STRATEGIES;

export const DEFAULT_STRATEGY: StrategyName = "balanced";

/** Undefined for an intent that the audit's strategy leaves out. */
export function rankOf(name: IntentName, { strategy = DEFAULT_STRATEGY }: AuditOptions): number | undefined {
  const ranks: Partial<Record<IntentName, number>> = STRATEGIES[strategy];
  return ranks[name];
}

export function checkStrategy(options: AuditOptions): void {
  const { strategy, intent } = options;
  if (strategy !== undefined && !Object.hasOwn(STRATEGIES, strategy)) {
    const hint = `Choose from ${Object.keys(STRATEGIES).join(", ")}.`;
    throw new UsageError(`There is no strategy named "${strategy}".`, { hint });
  }
  if (strategy && intent && rankOf(intent, options) === undefined) {
    const hint = "Leave out --intent or --strategy.";
    throw new UsageError(`The strategy ${strategy} makes no run with the intent ${intent}.`, { hint });
  }
}
