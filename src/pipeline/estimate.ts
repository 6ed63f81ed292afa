import { criteriaOf, type Task } from "../core/task.ts";
import { estimateTokens } from "../core/tokens.ts";
import { sizesOf, type TaskPlan, type Workload } from "../datasets/task-plan.ts";
import type { Role } from "../models/chat.ts";
import type { Price } from "../models/prices.ts";
import type { OptimizerName } from "../optimizers/registry.ts";
import { mean, sum } from "../scoring/statistics.ts";
import { isScript } from "../skills/editable.ts";
import { answersIn, MOST_VAL_TASKS, type Spend } from "./allowance.ts";
import type { RunSettings } from "./options.ts";
import type { Plan } from "./plan.ts";

export type Prices = Record<Role, Price | null>;

/** What a run should take if no cap gets in its way. */
export interface Estimate extends Spend {
  tokens: number;
  overCap: boolean;
}

/** A typical task of the dataset. */
export interface TaskShape {
  requestTokens: number;
  toolTokens: number;
  /** Model calls to get one answer. */
  turns: number;
  criteria: number;
  judgedCriteria: number;
}

type Sized = Pick<Plan, "skill" | "tasks" | "settings" | "goal">;
type Item = Workload & { role: Role };

const ANSWER_TOKENS = 350;
const TYPICAL_ROUNDS = { edits: 3, gepa: 10, mipro: 4, genome: 4 };
/** For the optimizers whose rounds do not grow with the tasks, and whose proposals do not grow with the rounds. */
const ANSWERS_A_ROUND: Partial<Record<OptimizerName, number>> = { edits: 14, mipro: 30, genome: 48 };
const PROPOSALS: Partial<Record<OptimizerName, number>> = { mipro: 5, genome: 0 };
/** An agent sends its own instructions and tools with every call. */
const AGENT_PROMPT_TOKENS = 4500;
const TYPICAL_PANEL = 12;
const SHAPE_SAMPLE = 50;

export function shapeOf(plan: TaskPlan): TaskShape {
  if (!("splits" in plan)) {
    return {
      requestTokens: 120,
      toolTokens: plan.usesTools ? 700 : 0,
      turns: plan.usesTools ? 2.5 : 1,
      criteria: plan.oneCheckEach ? 1 : 5,
      judgedCriteria: plan.oneCheckEach ? 0 : 5,
    };
  }
  const tasks = Object.values(plan.splits).flatMap((split) => split.slice(0, SHAPE_SAMPLE));
  const typical = (measure: (task: Task) => number): number => mean(tasks.map(measure)) ?? 0;
  return {
    requestTokens: typical((task) => estimateTokens(JSON.stringify([task.task_input, task.context, task.files]))),
    toolTokens: typical((task) => (task.tools?.length ? estimateTokens(JSON.stringify(task.tools)) : 0)),
    turns: typical((task) => (task.tools?.length ? 2.5 : 1)),
    criteria: typical((task) => criteriaOf(task).length),
    judgedCriteria: typical((task) => criteriaOf(task).filter(({ check }) => !check).length),
  };
}

/** The size of a typical reference that the skill names, if it names any. Each answer is taken to read one. */
function referenceTokens({ text, editable = {} }: Sized["skill"]): number | null {
  const named = Object.entries(editable).filter(([path]) => !isScript(path) && text.includes(path));
  return mean(named.map(([, content]) => estimateTokens(content)));
}

function answerItems({ skill, tasks, settings, goal: { standIn } }: Sized, count: number): Item[] {
  const { agent, runner, scorer } = settings;
  const shape = shapeOf(tasks);
  const material = shape.requestTokens + shape.toolTokens;
  const reference = standIn ? null : referenceTokens(skill);
  const calls = count * (shape.turns + Number(reference !== null));
  const answering: Item = {
    role: "eval",
    calls,
    promptTokens:
      calls * ((standIn?.promptTokens ?? estimateTokens(skill.text)) + material + (agent ? AGENT_PROMPT_TOKENS : 0)) +
      count * shape.turns * (reference ?? 0),
    completionTokens: count * (standIn?.answerTokens ?? ANSWER_TOKENS),
  };
  // What the caller's own code costs is not counted, but each of its answers is a call.
  if (runner) Object.assign(answering, { calls: count, promptTokens: 0, completionTokens: 0 });
  if (shape.judgedCriteria === 0 || scorer) return [answering];
  const promptTokens = count * (200 + material + ANSWER_TOKENS + 25 * shape.judgedCriteria);
  return [
    answering,
    { role: "judge", calls: count, promptTokens, completionTokens: count * 40 * shape.judgedCriteria },
  ];
}

function total(items: Item[], prices: Prices): Spend & { tokens: number } {
  const costs = items.map((item) => {
    const price = prices[item.role];
    return price && item.promptTokens * price.prompt + item.completionTokens * price.completion;
  });
  return {
    calls: sum(items.map((item) => item.calls)),
    tokens: Math.round(sum(items.map((item) => item.promptTokens + item.completionTokens))),
    cost: costs.every((cost) => cost !== null) ? sum(costs) : null,
  };
}

/** An estimate rests on typical sizes, so a third digit would be made up. */
const roughly = (amount: number): number => Number(amount.toPrecision(2));

function rounded(totals: ReturnType<typeof total>[], { maxCalls, maxCost }: RunSettings): Estimate {
  const all = (figure: "calls" | "tokens" | "cost"): number => sum(totals.map((each) => each[figure] ?? 0));
  const calls = roughly(Math.ceil(all("calls")));
  const cost = totals.some((each) => each.cost === null) ? null : roughly(all("cost"));
  return { calls, tokens: roughly(all("tokens")), cost, overCap: calls > maxCalls || (cost ?? 0) > maxCost };
}

const writingItems = (tasks: TaskPlan): Item[] => ("workload" in tasks ? [{ role: "writer", ...tasks.workload }] : []);

/** The tasks that have yet to be written. */
export const estimateWriting = (tasks: TaskPlan, prices: Prices): Spend => total(writingItems(tasks), prices);

/** One graded answer, until the run has measured its own. */
export const estimateAnswer = (plan: Sized, prices: Prices): Spend => total(answerItems(plan, 1), prices);

export function estimateRun(plan: Sized, prices: Prices): Estimate {
  const { skill, tasks, settings, goal } = plan;
  const sizes = sizesOf(tasks);
  const rounds = Math.min(settings.iterations ?? Number.POSITIVE_INFINITY, TYPICAL_ROUNDS[settings.optimizer]);
  // The default makes up to four tries in its first round, and two in most others.
  const proposals = PROPOSALS[settings.optimizer] ?? (settings.optimizer === "edits" ? 2 * (rounds + 1) : rounds);
  const panel = Math.min(sizes.train, TYPICAL_PANEL);
  const search =
    panel + rounds * (ANSWERS_A_ROUND[settings.optimizer] ?? 2 * panel) + 2 * Math.min(sizes.val, MOST_VAL_TASKS);
  const holdout = answersIn(goal.design(Number.POSITIVE_INFINITY, sizes.holdout));
  const skillTokens = estimateTokens(skill.text);
  const items: Item[] = [
    ...writingItems(tasks),
    ...answerItems(plan, (goal.searchAnswers?.(sizes.train) ?? search) + holdout),
    {
      role: "optimizer",
      calls: proposals,
      promptTokens: proposals * (skillTokens + 3000),
      completionTokens: proposals * (1000 + (settings.optimizer === "gepa" ? skillTokens : 0)),
    },
  ];
  return rounded([total(items, prices)], settings);
}

/** Each side gives `answers` answers, at its own prices. */
export function estimateComparison(plan: Sized, pricesBySide: Prices[], answers: number): Estimate {
  const { tasks, settings } = plan;
  const answering = answerItems(plan, answers);
  const totals = pricesBySide.map((prices, side) =>
    total([...(side === 0 ? writingItems(tasks) : []), ...answering], prices),
  );
  return rounded(totals, settings);
}
