import { languageOf } from "../core/language.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { tasksIn } from "../datasets/splits.ts";
import { Budget } from "../models/budget.ts";
import type { Model, Role } from "../models/chat.ts";
import { LOCAL_MODEL } from "../models/settings.ts";
import { chatRunner } from "../scoring/chat-runner.ts";
import { customJudge, customRunner } from "../scoring/custom.ts";
import { type Evaluate, evaluator } from "../scoring/evaluate.ts";
import { needsJudge } from "../scoring/grade.ts";
import { modelJudge } from "../scoring/judge.ts";
import { testJudge } from "../scoring/judge-test.ts";
import type { Runner } from "../scoring/runner.ts";
import { estimateAnswer } from "./estimate.ts";
import { Pacer } from "./pacer.ts";
import { type Plan, refuseTooFewTasks } from "./plan.ts";
import { fixStart, type RunStart } from "./run-start.ts";
import { withoutTestData } from "./skill-folder.ts";
import type { Tracker } from "./tracker.ts";
import { takingTurns } from "./turns.ts";

/** The embedded model writes slowly and can loop, so its answers get less room. */
const ANSWER_TOKENS = { hosted: 2048, local: 256 };

/** A run that has its tasks and is ready to search. */
export interface Prepared extends RunStart {
  dataset: Dataset;
  /** What the search and the holdout may spend. */
  budget: Budget;
  proposer: Model;
  evaluate: Evaluate;
  pacer: Pacer;
}

/** The models that a plan calls; only those are checked against the catalogue. */
export function rolesIn({ tasks, settings: { runner, scorer } }: Plan): Role[] {
  const toWrite = "build" in tasks;
  const judged = !scorer && (toWrite ? !tasks.oneCheckEach : tasksIn(tasks.splits).some(needsJudge));
  const used: Record<Role, boolean> = { optimizer: true, eval: !runner, judge: judged, writer: toWrite };
  return (Object.keys(used) as Role[]).filter((role) => used[role]);
}

export async function obtainTasks(plan: Plan, tracker: Tracker): Promise<Dataset> {
  const { tasks } = plan;
  const { models, emit } = tracker;
  if ("splits" in tasks) return tasks;
  emit({ type: "stage", stage: "dataset", detail: "writing tasks" });
  const job = { what: "writing these tasks", key: tasks.path };
  const dataset = await takingTurns(plan, job, tracker, () => tasks.build(models().writer, emit));
  for (const message of dataset.notices) emit({ type: "notice", message });
  refuseTooFewTasks(dataset);
  return dataset;
}

export async function runnerFor(plan: Plan, model: Model, budget: Budget, signal: AbortSignal): Promise<Runner> {
  const { settings } = plan;
  if (plan.goal.standIn) return plan.goal.standIn.runner(model);
  const skill = withoutTestData(plan);
  if (settings.runner) return customRunner(settings.runner, skill, budget, { ...settings, signal });
  const { agent, agentTimeout: timeoutSeconds, maxAnswerTokens: maxTokens } = settings;
  if (agent) {
    const { commandRunner } = await import("../scoring/command-runner.ts");
    return commandRunner(skill, {
      agent,
      timeoutSeconds,
      maxTokens,
      settings,
      model,
      cacheFolder: plan.workspace.cache,
      budget,
      signal,
    });
  }
  return chatRunner(skill, model, maxTokens ?? ANSWER_TOKENS[plan.models.eval === LOCAL_MODEL ? "local" : "hosted"]);
}

export async function prepare(plan: Plan, tracker: Tracker): Promise<Prepared> {
  const { skill, settings } = plan;
  const { emit } = tracker;
  // Before any task is written, so that a judge that cannot grade wastes next to nothing.
  if (rolesIn(plan).includes("judge")) {
    emit({ type: "stage", stage: "judge", detail: "testing the judge" });
    await testJudge(modelJudge(tracker.models().judge), plan.models.judge, languageOf(skill.text));
  }
  const dataset = await obtainTasks(plan, tracker);
  const start = await fixStart(plan, dataset.splits, tracker.budget.consumed);

  const { cost, calls } = start.datasetSpend;
  const budget = new Budget({ cost: settings.maxCost - (cost ?? 0), calls: settings.maxCalls - calls }, tracker.budget);
  const models = tracker.models(budget);
  const runner = await runnerFor(plan, models.eval, budget, tracker.signal);
  const { scorer } = settings;
  const judge = scorer ? await customJudge(scorer, { ...settings, signal: tracker.signal }) : modelJudge(models.judge);
  const evaluate = evaluator(runner, judge, settings.seed, emit);
  const guess = estimateAnswer({ ...plan, tasks: dataset }, tracker.connection.prices);
  const reserve = (affordable: number): number => plan.goal.reserve(affordable, dataset.splits.holdout.length);
  const pacer = new Pacer({ budget, evaluate, guess, reserve });
  return { ...start, dataset, budget, proposer: models.optimizer, evaluate, pacer };
}
