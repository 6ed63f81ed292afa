import type { Comparison } from "../scoring/comparison.ts";
import { timestamp } from "./format.ts";
import type { GoalAccount } from "./goals/account.ts";
import { noSkillScore, realAndSynthetic, unavailableCalls, worseTasks } from "./holdout-figures.ts";
import type { IntentRecord } from "./intent-record.ts";
import type { EvalSource, RunRecord, Verdict } from "./run-record.ts";

interface Figures {
  baseline_score: number | null;
  evolved_score: number | null;
  improvement: number | null;
  interval: [low: number, high: number] | null;
  tasks_compared: number;
}

/** `metrics.json`. Scores are the holdout's, and what was not measured is null. */
export interface Metrics extends Figures {
  format: 1;
  verdict: Verdict;
  /** Null for a comparison. */
  intent: IntentRecord | null;
  /** What the two sides of a comparison are called; null for any other run. */
  compared: { a: string; b: string } | null;
  skill_name: string;
  timestamp: string;
  iterations: number;
  optimizer: string;
  optimizer_model: string | null;
  eval_model: string;
  judge_model: string | null;
  eval_source: EvalSource;
  seed: number;
  goal: string;
  /** What a named goal measured on the holdout. */
  goal_figures: GoalAccount["metrics"] | null;
  confidence: number | null;
  no_skill_score: number | null;
  train_score: number | null;
  tasks_worse: number | null;
  tasks_lost: number | null;
  real: Figures | null;
  synthetic: Figures | null;
  unavailable_tool_calls: number;
  baseline_size: number;
  evolved_size: number;
  /** The files besides the main one that changed. */
  changed_files: string[];
  train_examples: number;
  val_examples: number;
  holdout_examples: number;
  elapsed_seconds: number;
  constraints_passed: boolean;
  /** What this run paid for; replies from the cache are left out. */
  cost_usd: number | null;
  calls: number;
  tokens: number;
}

function figuresOf(comparison: Comparison | null): Figures {
  const interval = comparison?.interval;
  return {
    baseline_score: comparison?.baselineScore ?? null,
    evolved_score: comparison?.candidateScore ?? null,
    improvement: interval?.gain ?? null,
    interval: interval ? [interval.low, interval.high] : null,
    tasks_compared: comparison?.pairs.length ?? 0,
  };
}

export function metricsOf(record: RunRecord): Metrics {
  const { holdout, dataset, models } = record;
  const apart = holdout && realAndSynthetic(holdout);
  const { paid } = record.usage;
  return {
    format: 1,
    verdict: record.verdict,
    intent: record.intent,
    compared: record.compared ?? null,
    skill_name: record.skill.name,
    timestamp: timestamp(record.startedAt),
    iterations: record.search.rounds,
    optimizer: record.optimizer,
    optimizer_model: record.compared ? null : models.optimizer,
    eval_model: models.eval,
    judge_model: dataset.judged ? models.judge : null,
    eval_source: dataset.source,
    seed: record.seed,
    goal: record.goal ?? "quality",
    goal_figures: record.account?.metrics ?? null,
    ...figuresOf(holdout),
    confidence: holdout?.confidence ?? null,
    no_skill_score: holdout && noSkillScore(holdout),
    train_score: record.search.trainScore,
    tasks_worse: holdout && worseTasks(holdout).length,
    tasks_lost: holdout?.lost.tasks ?? null,
    real: apart && figuresOf(apart.real),
    synthetic: apart && figuresOf(apart.synthetic),
    unavailable_tool_calls: unavailableCalls(record).unavailable,
    baseline_size: [...record.skill.text].length,
    evolved_size: [...record.evolvedText].length,
    changed_files: Object.keys(record.evolvedFiles).sort(),
    train_examples: dataset.sizes.train,
    val_examples: dataset.sizes.val,
    holdout_examples: dataset.sizes.holdout,
    elapsed_seconds: record.seconds,
    constraints_passed: record.faults.length === 0,
    cost_usd: paid.cost,
    calls: paid.calls,
    tokens: paid.promptTokens + paid.completionTokens,
  };
}
