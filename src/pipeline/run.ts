import type { Emit } from "../core/events.ts";
import { seededOrder } from "../core/hash.ts";
import { languageOf } from "../core/language.ts";
import type { Task } from "../core/task.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { sizesOf } from "../datasets/task-plan.ts";
import { candidatesJudged, rejectedEdits } from "../memory/history.ts";
import { Budget } from "../models/budget.ts";
import type { Models, Role } from "../models/chat.ts";
import type { Connection } from "../models/connect.ts";
import { LOCAL_MODEL } from "../models/settings.ts";
import { OPTIMIZERS } from "../optimizers/registry.ts";
import type { Search } from "../optimizers/search.ts";
import { chooseFinalist } from "../optimizers/select.ts";
import type { Holdout, RunRecord, Verdict } from "../reports/run-record.ts";
import { chatRunner } from "../scoring/chat-runner.ts";
import { meanScore } from "../scoring/comparison.ts";
import { evaluator } from "../scoring/evaluate.ts";
import { needsJudge } from "../scoring/grade.ts";
import { modelJudge } from "../scoring/judge.ts";
import { testJudge } from "../scoring/judge-test.ts";
import type { Runner } from "../scoring/runner.ts";
import type { Fault } from "../skills/skill.ts";
import { designHoldout, MOST_VAL_TASKS } from "./allowance.ts";
import { constraintsFor, gateFaults } from "./candidate-checks.ts";
import { estimateAnswer } from "./estimate.ts";
import { runHoldout } from "./holdout.ts";
import { Meter, refuseIfNothingScored } from "./meter.ts";
import type { RunSettings } from "./options.ts";
import { type Plan, refuseTooFewTasks } from "./plan.ts";
import { type RunResult, saveRun } from "./result.ts";
import { fixStart } from "./run-start.ts";

/** The embedded model writes slowly and can loop, so its answers get less room. */
const ANSWER_TOKENS = { hosted: 2048, local: 256 };

/** What a run shares with others: in an audit, one connection, one cap and one error rate. */
export interface RunContext {
  connection: Connection;
  signal: AbortSignal;
  emit: Emit;
  sharedBudget?: Budget;
  skillsCompared?: number;
}

const allTasks = ({ splits }: Dataset): Task[] => Object.values(splits).flat();
const usesJudge = (dataset: Dataset): boolean => allTasks(dataset).some(needsJudge);
/** Mined tasks stay private even when they are passed back in as a golden set. */
const isPrivate = (dataset: Dataset, { evalSource }: RunSettings): boolean =>
  evalSource === "sessiondb" || allTasks(dataset).some(({ source }) => source === "sessiondb");

/** The models that a plan calls; only those are checked against the catalogue. */
export function rolesIn({ tasks }: Plan): Role[] {
  return [
    "optimizer",
    "eval",
    ...("build" in tasks || usesJudge(tasks) ? (["judge"] as const) : []),
    ...("build" in tasks ? (["writer"] as const) : []),
  ];
}

export async function obtainTasks({ tasks }: Plan, models: Models, emit: Emit): Promise<Dataset> {
  if ("splits" in tasks) return tasks;
  emit({ type: "stage", stage: "dataset", detail: "writing tasks" });
  const dataset = await tasks.build(models.writer, emit);
  for (const message of dataset.notices) emit({ type: "notice", message });
  refuseTooFewTasks(dataset);
  return dataset;
}

async function runnerFor(
  { skill, settings, workspace, models: ids }: Plan,
  models: Models,
  budget: Budget,
  signal: AbortSignal,
): Promise<Runner> {
  const { agent, agentTimeout, maxAnswerTokens } = settings;
  if (!agent)
    return chatRunner(
      skill,
      models.eval,
      maxAnswerTokens ?? ANSWER_TOKENS[ids.eval === LOCAL_MODEL ? "local" : "hosted"],
    );
  const { commandRunner } = await import("../scoring/command-runner.ts");
  return commandRunner(skill, {
    agent,
    timeoutSeconds: agentTimeout,
    settings,
    model: models.eval,
    cacheFolder: workspace.cache,
    budget,
    signal,
  });
}

/** Done before any task is written, so that a judge that cannot grade wastes next to nothing. */
async function checkJudge(plan: Plan, models: Models, emit: Emit): Promise<void> {
  if (!rolesIn(plan).includes("judge")) return;
  emit({ type: "stage", stage: "judge", detail: "testing the judge" });
  await testJudge(modelJudge(models.judge), plan.models.judge, languageOf(plan.skill.text));
}

function verdictOf(changed: boolean, faults: Fault[], holdout: Holdout | null): Verdict {
  if (!changed) return "unchanged";
  return faults.length > 0 ? "invalid" : (holdout?.verdict ?? "unproven");
}

/** Carries out a plan: tasks, search, validation, the user's gate, the holdout, and the run folder. */
export async function carryOut(plan: Plan, context: RunContext): Promise<RunResult> {
  const { skill, settings } = plan;
  const { connection, signal, sharedBudget, skillsCompared = 1 } = context;
  const startedAt = new Date();
  const notices = new Set(plan.notices);
  const emit: Emit = (event) => {
    if (event.type === "notice") notices.add(event.message);
    context.emit({ ...event, skill: skill.name });
  };
  const whole = new Budget({ cost: settings.maxCost, calls: settings.maxCalls }, sharedBudget);
  const reportSpend = (): void =>
    emit({
      type: "spend",
      calls: whole.used.calls,
      cost: whole.paid.cost,
      expectedCalls: Math.min(plan.estimate.calls, settings.maxCalls),
    });

  const preparing = connection.models(whole, reportSpend);
  await checkJudge(plan, preparing, emit);
  const dataset = await obtainTasks(plan, preparing, emit);
  const { train, holdout: heldOut } = dataset.splits;
  const val = seededOrder(dataset.splits.val, settings.seed, (task) => task.id).slice(0, MOST_VAL_TASKS);
  const { key, history, datasetSpend } = await fixStart(plan, dataset.splits, {
    calls: whole.used.calls,
    cost: whole.used.cost,
  });
  const cap = { cost: settings.maxCost - (datasetSpend.cost ?? 0), calls: settings.maxCalls - datasetSpend.calls };
  const budget = new Budget(cap, whole);
  const models = connection.models(budget, reportSpend);
  const evaluate = evaluator(
    await runnerFor(plan, models, budget, signal),
    modelJudge(models.judge),
    settings.seed,
    emit,
  );
  const meter = new Meter({
    budget,
    cap,
    evaluate,
    holdoutTasks: heldOut.length,
    guess: estimateAnswer(skill, dataset, connection.prices),
  });

  const search: Search = {
    skill,
    train: seededOrder(train, settings.seed, (task) => task.id),
    val,
    seed: settings.seed,
    iterations: settings.iterations,
    goal: settings.goal,
    rejectedBefore: rejectedEdits(history, skill, plan.models.eval),
    proposer: models.optimizer,
    smallProposer: plan.models.optimizer === LOCAL_MODEL,
    evaluate: (attempts) => meter.evaluateForSearch(attempts),
    room: () => meter.searchRoom(),
    faultsOf: constraintsFor(skill, [...train, ...val], settings.goal),
    emit,
  };
  emit({ type: "stage", stage: "search", detail: "running the skill as it is" });
  const found = await (await OPTIMIZERS[settings.optimizer]())(search);
  if (found.finalists.length > 0) emit({ type: "stage", stage: "select", detail: "checking on the validation tasks" });
  const winner = await chooseFinalist(search, found.finalists);

  const faults = winner ? search.faultsOf(winner.text) : [];
  if (winner && faults.length === 0 && (settings.gateCommand || settings.runTests)) {
    emit({ type: "stage", stage: "gate", detail: "running your check on a copy" });
    faults.push(...(await gateFaults(skill, winner.text, settings, signal)));
  }
  let holdout: Holdout | null = null;
  if (winner && faults.length === 0) {
    const design = designHoldout(meter.answersLeft(), heldOut.length);
    emit({ type: "stage", stage: "holdout", detail: `comparing on ${design.tasks} unseen tasks` });
    const earlierCandidates = candidatesJudged(history, heldOut);
    holdout = await runHoldout({
      baseline: skill.text,
      candidate: winner.text,
      tasks: heldOut,
      design,
      evaluate,
      earlierCandidates,
      skillsCompared,
    });
    refuseIfNothingScored([...holdout.arms.baseline, ...holdout.arms.candidate]);
  }

  const passedOver = (found.finalists.at(-1)?.kept ?? []).filter(
    ({ edit }) => !winner?.kept.some((kept) => kept.edit === edit),
  );
  const onBaseline = meter.rollouts.filter(
    ({ attempt }) => attempt.skillText === skill.text && attempt.sample === "train/0",
  );
  const record: RunRecord = {
    skill,
    evolvedText: winner?.text ?? skill.text,
    verdict: verdictOf(winner !== undefined, faults, holdout),
    startedAt,
    seconds: (Date.now() - startedAt.getTime()) / 1000,
    seed: settings.seed,
    goal: settings.goal,
    optimizer: settings.optimizer,
    runner: settings.agent ?? "chat",
    models: connection.ids,
    dataset: {
      source: settings.evalSource,
      path: dataset.path,
      sizes: sizesOf(dataset),
      private: isPrivate(dataset, settings),
      judged: usesJudge(dataset),
    },
    search: {
      rounds: found.rounds,
      stopped: found.stopped,
      trainScore: meanScore(onBaseline.map(({ rollout }) => rollout)),
    },
    kept: winner?.kept ?? [],
    rejected: [
      ...found.rejected,
      ...passedOver.map(({ edit }) => ({ edit, why: "it brought no gain on the validation tasks" })),
    ],
    baselineFaults: plan.baselineFaults,
    faults,
    holdout,
    searchRollouts: meter.rollouts,
    usage: { used: whole.used, paid: whole.paid },
    notices: [...notices],
  };
  return saveRun(plan.workspace, record, key, dataset.splits);
}
