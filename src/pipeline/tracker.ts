import type { Emit } from "../core/events.ts";
import { Budget } from "../models/budget.ts";
import type { Models } from "../models/chat.ts";
import type { Connection } from "../models/connect.ts";
import type { Milestone } from "../reports/run-record.ts";
import type { Plan } from "./plan.ts";

/** What a run shares with others: in an audit, one connection, one cap and one error rate. */
export interface RunContext {
  connection: Connection;
  signal: AbortSignal;
  emit: Emit;
  skillsCompared?: number;
  /** A wider budget that the run spends from as well. */
  within?: Budget;
}

/** One skill's share of a context: its cap, its events under its name, and the notices among them. */
export interface Tracker extends RunContext {
  budget: Budget;
  notices: Set<string>;
  trace: Milestone[];
  reportSpend(): void;
  /** Models that spend from `budget`, or from a part of it, and report what they spend. */
  models(part?: Budget): Models;
}

export function track(
  { skill, settings, notices: planned }: Plan,
  context: RunContext,
  expectedCalls: number,
): Tracker {
  const notices = new Set(planned);
  const budget = new Budget({ cost: settings.maxCost, calls: settings.maxCalls }, context.within);
  const trace: Milestone[] = [];
  let stage: Milestone["stage"] = "search";
  const emit: Emit = (event) => {
    if (event.type === "stage" && event.stage === "holdout") stage = "holdout";
    if (event.type === "score") {
      const { calls, cost, promptTokens, completionTokens } = budget.used;
      trace.push({
        stage,
        label: event.detail,
        score: event.score,
        tokens: promptTokens + completionTokens,
        cost,
        calls,
      });
    }
    if (event.type === "notice") notices.add(event.message);
    context.emit({ ...event, skill: skill.name });
  };
  const reportSpend = (): void =>
    emit({
      type: "spend",
      calls: budget.used.calls,
      cost: budget.paid.cost,
      expectedCalls: Math.min(expectedCalls, settings.maxCalls),
    });
  return {
    ...context,
    emit,
    budget,
    notices,
    trace,
    reportSpend,
    models: (part = budget) => context.connection.models(part, reportSpend),
  };
}
