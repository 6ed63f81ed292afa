import {
  COSTS,
  type CostName,
  type Measure,
  measuredPairs,
  outputTokens,
  QUALITY_MARGIN,
  savingInterval,
  TOKENS_A_CALL,
} from "../../scoring/saving.ts";
import { type Interval, mean } from "../../scoring/statistics.ts";
import type { Edit } from "../../skills/skill.ts";
import { percent, signed } from "../format.ts";
import { comparisonsOf, type Holdout, type RunRecord } from "../run-record.ts";
import { measurement, whyUnproven } from "../verdict.ts";
import type { BeforeAndAfter, GoalAccount, GoalChange, SavingMetrics } from "./account.ts";

const AIMS: Record<CostName, string> = { tokens: "takes fewer tokens", time: "takes fewer tool calls or less output" };
const MARGIN = signed(-QUALITY_MARGIN);

const amount = (value: number): string => value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 2 : 0 });
const fromTo = ({ baseline, evolved }: BeforeAndAfter): string => `from ${amount(baseline)} to ${amount(evolved)}`;

function metricsOf({ arms }: Holdout, saving: Interval): SavingMetrics {
  const means = (measure: Measure): BeforeAndAfter | null => {
    const pairs = measuredPairs(arms, measure);
    const [baseline, evolved] = [mean(pairs.map((pair) => pair.baseline)), mean(pairs.map((pair) => pair.candidate))];
    return baseline === null || evolved === null ? null : { baseline, evolved };
  };
  return {
    saving: saving.gain,
    saving_interval: [saving.low, saving.high],
    quality_margin: QUALITY_MARGIN,
    tokens_per_task: means(COSTS.tokens),
    output_tokens_per_task: means(outputTokens),
    tool_calls_per_task: means(({ steps }) => steps.length),
    file_reads_per_task: means(({ steps }) => steps.filter(({ outcome }) => outcome === "skill-file").length),
  };
}

function rowsOf(metrics: SavingMetrics): [string, BeforeAndAfter][] {
  return Object.entries({
    "Tokens a task": metrics.tokens_per_task,
    "Output tokens a task": metrics.output_tokens_per_task,
    "Tool calls a task": metrics.tool_calls_per_task,
    "Reads of the skill's files a task": metrics.file_reads_per_task,
  }).flatMap(([name, figures]): [string, BeforeAndAfter][] => (figures ? [[name, figures]] : []));
}

function savingInWords(cost: CostName, metrics: SavingMetrics, confidence: number): string {
  const { tokens_per_task: tokens, tool_calls_per_task: calls, output_tokens_per_task: output } = metrics;
  const moves = cost === "tokens" ? { Tokens: tokens } : { "Tool calls": calls, "output tokens": output };
  const went = Object.entries(moves).flatMap(([name, figures]) =>
    figures ? `${name} a task went ${fromTo(figures)}` : [],
  );
  const [low, high] = metrics.saving_interval.map(percent);
  return `${went.join(", and ")}: a saving of ${percent(metrics.saving)} (${percent(confidence)} interval ${low} to ${high}).`;
}

function whatIsMissing(holdout: Holdout, saving: Interval): string {
  const { interval, lost, tasksToProve, cutByCap } = holdout;
  if (lost.tooMany) return whyUnproven(holdout);
  const doubts = [
    saving.low <= 0 && "The saving could be chance.",
    interval && interval.low <= -QUALITY_MARGIN && `The score's interval must lie above ${MARGIN}.`,
    tasksToProve !== null && `About ${tasksToProve} holdout tasks would tell.`,
    cutByCap && "The cap left holdout tasks out: raise --max-cost or --max-calls.",
  ];
  return doubts.filter(Boolean).join(" ");
}

function summaryOf(cost: CostName, holdout: Holdout, saving: Interval, grounds: string): string {
  if (holdout.verdict === "improved")
    return `Improved: the new version ${AIMS[cost]}, and any loss of score is under ${QUALITY_MARGIN}. ${grounds}`;
  if (holdout.verdict === "regressed")
    return `Regressed: the new version ${saving.high < 0 ? "costs more" : "answers worse"}. Do not merge it. ${grounds}`;
  return `Unproven: the holdout cannot tell that the new version ${AIMS[cost]} and answers as well. ${grounds} ${whatIsMissing(holdout, saving)}`;
}

/** Every edit, by what became of the text that it took out. Text that was moved is shown where it left. */
function changesIn(edits: Edit[]): GoalChange[] {
  const holds = (target: Edit, { find }: Edit): boolean =>
    Boolean(target.file && find.trim()) && !target.find && target.replace.trim() === find.trim();
  return edits
    .filter((edit) => !edits.some((source) => holds(edit, source)))
    .map((edit) => {
      const { find, replace, file, reason } = edit;
      const target = edits.find((other) => holds(other, edit));
      const inPlace = !find.trim() ? "Added" : replace.trim() ? "Reworded" : "Deleted";
      const title = target ? `Moved to ${target.file}` : `${inPlace}${file ? ` in ${file}` : ""}`;
      return { title, removed: find, added: replace, reason };
    });
}

function whatWent(changes: GoalChange[]): string[] {
  const count = (kind: string): number => changes.filter(({ title }) => title.startsWith(kind)).length;
  const [moved, reworded, deleted] = [count("Moved"), count("Reworded"), count("Deleted")];
  if (moved + reworded + deleted === 0) return [];
  const warning = "Read them in the report: no score shows the loss of what no task needs.";
  const told = `Passages: ${moved} moved to references, ${reworded} reworded, ${deleted} deleted.`;
  return reworded + deleted > 0 ? [told, warning] : [told];
}

export function savingAccount({ holdout, kept, compared }: RunRecord, cost: CostName): GoalAccount | null {
  const saving = holdout && savingInterval(holdout.arms, cost, comparisonsOf(holdout));
  if (!holdout || !saving) return null;
  const metrics = metricsOf(holdout, saving);
  const changes = changesIn(kept.map(({ edit }) => edit));
  const grounds = `${savingInWords(cost, metrics, holdout.confidence)} ${measurement(holdout, compared && "")}`;
  return {
    summary: [summaryOf(cost, holdout, saving, grounds), ...whatWent(changes)].join(" "),
    figures: rowsOf(metrics).map(([name, { baseline, evolved }]) => [name, amount(baseline), amount(evolved)]),
    notes: [
      cost === "tokens"
        ? "The saving counts the prompt and the reply of every call for a task, so reading a reference counts against it."
        : `The saving counts output tokens, and ${TOKENS_A_CALL} more for each tool call. No clock is read.`,
      `"improved" needs the saving's interval above zero and the score's above ${MARGIN}. Both allow for a rare bad task that the holdout missed.`,
    ],
    changes,
    metrics,
  };
}
