import { bullets, fenced, plain, table } from "../markdown.ts";

/** A mean over the holdout's tasks, under each version. */
export interface BeforeAndAfter {
  baseline: number;
  evolved: number;
}

/** `goal_figures` in metrics.json, for `improve_token_efficiency` and `reduce_timeout`. */
export interface SavingMetrics {
  /** As a share of what the baseline takes. */
  saving: number;
  saving_interval: [low: number, high: number];
  quality_margin: number;
  tokens_per_task: BeforeAndAfter | null;
  output_tokens_per_task: BeforeAndAfter | null;
  tool_calls_per_task: BeforeAndAfter | null;
  file_reads_per_task: BeforeAndAfter | null;
}

/** `goal_figures` in metrics.json, for `triggering`. */
export interface TriggerMetrics {
  host: string;
  library_skills: number;
  /** The share of such requests for which the skill was picked; null when the holdout had none. */
  picked_for_own: BeforeAndAfter | null;
  picked_for_others: BeforeAndAfter | null;
}

/** One change, with the whole of the text that it took out and put in. */
export interface GoalChange {
  title: string;
  removed: string;
  added: string;
  reason: string;
}

/** What a named goal says of a run that reached its holdout. It is all plain text, for any page to escape. */
export interface GoalAccount {
  /** The verdict and its grounds. */
  summary: string;
  figures: [measure: string, before: string, after: string][];
  notes: string[];
  changes: GoalChange[];
  metrics: SavingMetrics | TriggerMetrics;
}

export const figureBlocks = ({ figures, notes }: GoalAccount): string[] => [
  table(
    ["Measure", "Before", "After"],
    figures.map((row) => row.map(plain)),
  ),
  bullets(notes.map(plain)),
];

export const changeBlocks = ({ changes }: GoalAccount): string[] =>
  changes.flatMap(({ title, removed, added, reason }) => [
    `### ${plain(title)}`,
    ...(removed.trim() ? ["Before:", fenced(removed)] : []),
    ...(added.trim() ? ["After:", fenced(added)] : []),
    reason.trim() && `Reason: ${plain(reason)}`,
  ]);
