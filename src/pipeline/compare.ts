import { digest } from "../core/hash.ts";
import { fingerprint } from "../core/task-fingerprint.ts";
import { candidatesJudged } from "../memory/history.ts";
import { appendEvent } from "../memory/journal.ts";
import { stampAt } from "../memory/journal-format.ts";
import { writeRunFolder } from "../reports/run-folder.ts";
import type { Holdout, RunRecord } from "../reports/run-record.ts";
import { compareArms } from "../scoring/comparison.ts";
import { type Worth, worthOf } from "../scoring/worth.ts";
import { type ComparisonPlan, tasksCompared } from "./compare-plan.ts";
import { withConnection } from "./evolve.ts";
import { isNamedGoal } from "./goals/names.ts";
import { runHoldout } from "./holdout.ts";
import { outcomeOf } from "./intents/outcome.ts";
import { refuseIfNothingScored } from "./pacer.ts";
import { namesOf } from "./plan.ts";
import { prepare, rolesIn, runnerFor } from "./prepare.ts";
import { type RunResult, recordBasics, resultOf } from "./result.ts";
import { type RunContext, track } from "./tracker.ts";

/** The correction for a worn holdout guards against false wins. It must not help a loss to pass a gate. */
function withLossesUncorrected(holdout: Holdout): Holdout {
  const plain = compareArms(holdout.arms.baseline, holdout.arms.candidate);
  return plain.verdict === "regressed" ? { ...holdout, ...plain, earlierCandidates: 0, skillsCompared: 1 } : holdout;
}

function worthIn({ sides: { a, b }, settings }: ComparisonPlan, { arms }: Holdout): Worth[] {
  if (b.model || isNamedGoal(settings.goal)) return [];
  if (a.text === null) return worthOf(b.text, arms.candidate, arms.baseline);
  return b.text === null ? worthOf(a.text, arms.baseline, arms.candidate) : [];
}

/** The holdout test by itself, with no search. `versus` is the connection on which another model answers for `b`. */
export async function compareSides(plan: ComparisonPlan, context: RunContext, versus = context): Promise<RunRecord> {
  const { skill, settings, sides, workspace } = plan;
  const startedAt = new Date();
  const tracker = track(plan, context, plan.estimate.calls);
  const prepared = await prepare(plan, tracker);
  const { budget, dataset, evaluate, pacer } = prepared;
  const planOfB = { ...plan, skill: sides.b.home, models: { ...plan.models, eval: sides.b.model ?? plan.models.eval } };
  const modelOfB = versus.connection.models(budget, tracker.reportSpend).eval;
  const runner = await runnerFor(planOfB, modelOfB, budget, tracker.signal);

  const tasks = tasksCompared(plan, dataset.splits);
  const design = { ...plan.goal.design(pacer.answersLeft(), tasks.length), noSkill: false };
  const trial = {
    baseline: digest(sides.a.text),
    evolved: digest(sides.b.text),
    seed: settings.seed,
    evalModel: namesOf(planOfB).eval,
  };
  tracker.emit({ type: "stage", stage: "holdout", detail: `comparing on ${design.tasks} tasks` });
  const tested = await runHoldout({
    baseline: { skillText: sides.a.text },
    candidate: { skillText: sides.b.text, files: sides.b.files, runner },
    tasks,
    design,
    evaluate,
    earlierCandidates: candidatesJudged(plan.tests, dataset.splits.holdout, trial),
    skillsCompared: context.skillsCompared ?? 1,
  });
  refuseIfNothingScored([...tested.arms.baseline, ...tested.arms.candidate]);
  const holdout = plan.goal.conclude(withLossesUncorrected(tested));

  const judged = new Set(holdout.arms.candidate.map(({ task }) => task));
  await appendEvent(workspace, {
    ...stampAt(Date.now()),
    ...trial,
    type: "comparison",
    skill: skill.name,
    path: skill.path,
    verdict: holdout.verdict,
    withNoSkill: [sides.a.text, sides.b.text].includes(null),
    worth: worthIn(plan, holdout),
    source: settings.evalSource,
    tasks: { train: [], val: [], holdout: dataset.splits.holdout.filter((task) => judged.has(task)).map(fingerprint) },
  });
  const named = (label: string, model: string): string => (sides.b.model ? `${label} on ${model}` : label);
  const record: RunRecord = {
    ...recordBasics(plan, prepared, tracker, startedAt),
    skill: { ...skill, text: sides.a.text ?? "" },
    evolvedText: sides.b.text ?? "",
    evolvedFiles: sides.b.files ?? {},
    compared: { a: named(sides.a.label, namesOf(plan).eval), b: named(sides.b.label, trial.evalModel) },
    ...outcomeOf(plan, { verdict: holdout.verdict, holdout }, null, []),
    holdout,
    optimizer: "none",
    search: { rounds: 0, stopped: "there was none", cutByCap: false, trainScore: null },
    kept: [],
    rejected: [],
    faults: [],
  };
  return { ...record, account: plan.goal.account(record) };
}

export async function runComparison(plan: ComparisonPlan): Promise<RunResult> {
  const { settings, workspace } = plan;
  const versusModel = plan.sides.b.model;
  const roles = rolesIn(plan).filter((role) => role !== "optimizer");
  const record = await withConnection(settings, workspace, roles, (context) =>
    versusModel
      ? withConnection({ ...settings, evalModel: versusModel }, workspace, ["eval"], (versus) =>
          compareSides(plan, context, versus),
        )
      : compareSides(plan, context),
  );
  return resultOf(record, await writeRunFolder(workspace, record));
}
