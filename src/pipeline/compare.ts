import { fingerprint } from "../core/task-fingerprint.ts";
import { candidatesJudged } from "../memory/history.ts";
import { appendEvent } from "../memory/journal.ts";
import { stampAt } from "../memory/journal-format.ts";
import type { Model } from "../models/chat.ts";
import { writeRunFolder } from "../reports/run-folder.ts";
import type { Holdout, RunRecord } from "../reports/run-record.ts";
import type { ComparisonResult } from "../reports/run-result.ts";
import { compareArms, lostOverATenth } from "../scoring/comparison.ts";
import { fewestTasksToProve } from "../scoring/statistics.ts";
import { type Worth, worthOf } from "../scoring/worth.ts";
import { type ComparisonPlan, planOfSide, tasksCompared, trialOf } from "./compare-plan.ts";
import { withConnection } from "./evolve.ts";
import { isNamedGoal } from "./goals/names.ts";
import { type HoldoutTest, runHoldout } from "./holdout.ts";
import { refuseIfNothingScored } from "./pacer.ts";
import { namesOf, type Sides } from "./plan.ts";
import { type Prepared, prepare, rolesIn, runnerFor } from "./prepare.ts";
import { recordBasics, resultOf } from "./result.ts";
import { type RunContext, type Tracker, track } from "./tracker.ts";
import { takingTurns } from "./turns.ts";

/** A cap may leave tasks out of a larger set than this, and still make a fair gate. */
const ENOUGH_TASKS = 48;

/** A gate must not open because of an outage, a cap, or too few tasks to show any loss. */
function isConclusive({ verdict, holdout }: RunRecord): boolean {
  if (verdict !== "unproven" || !holdout) return true;
  const { pairs, lost, cutByCap } = holdout;
  return pairs.length >= (cutByCap ? ENOUGH_TASKS : fewestTasksToProve(1)) && !lostOverATenth(lost.tasks, pairs.length);
}

/** An agent may use files that no model can read. */
function areAlike({ sides: { a, b }, differences, settings }: ComparisonPlan): boolean {
  return a.text === b.text && Object.keys(differences.b).length === 0 && !b.model && !settings.agent;
}

/** The correction for a worn holdout guards against false wins. It must not help a loss to pass a gate. */
function concluded({ goal }: ComparisonPlan, holdout: Holdout): Holdout {
  const plain = compareArms(holdout.arms.baseline, holdout.arms.candidate);
  const uncorrected = goal.conclude({ ...holdout, ...plain, earlierCandidates: 0, skillsCompared: 1 });
  return uncorrected.verdict === "regressed" ? uncorrected : goal.conclude(holdout);
}

function worthIn({ sides: { a, b }, settings }: ComparisonPlan, { arms }: Holdout): Worth[] {
  if (b.model || isNamedGoal(settings.goal)) return [];
  if (a.text === null) return worthOf(b.text, arms.candidate, arms.baseline);
  return b.text === null ? worthOf(a.text, arms.baseline, arms.candidate) : [];
}

async function testSides(
  plan: ComparisonPlan,
  prepared: Prepared,
  tracker: Tracker,
  versus: RunContext,
): Promise<Holdout> {
  const { skill, settings, sides, workspace } = plan;
  const { budget, dataset, evaluate, pacer } = prepared;
  const armOf = async (side: keyof Sides, model: Model): Promise<HoldoutTest["baseline"]> => ({
    skillText: sides[side].text,
    files: sides[side].files,
    runner: await runnerFor(planOfSide(plan, side), model, budget, tracker.signal),
  });

  const tasks = tasksCompared(plan, dataset.splits);
  const design = { ...plan.goal.design(pacer.answersLeft(), tasks.length), noSkill: false };
  const trial = trialOf(plan);
  tracker.emit({ type: "stage", stage: "holdout", detail: `comparing on ${design.tasks} tasks` });
  const tested = await runHoldout({
    baseline: await armOf("a", tracker.models(budget).eval),
    candidate: await armOf("b", versus.connection.models(budget, tracker.reportSpend).eval),
    tasks,
    design,
    evaluate,
    earlierCandidates: candidatesJudged(plan.tests, dataset.splits.holdout, trial),
    skillsCompared: tracker.skillsCompared ?? 1,
  });
  refuseIfNothingScored([...tested.arms.baseline, ...tested.arms.candidate]);
  const holdout = concluded(plan, tested);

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
  return holdout;
}

/** The holdout test by itself, with no search. `versus` is the connection on which another model answers for `b`. */
export async function compareSides(plan: ComparisonPlan, context: RunContext, versus = context): Promise<RunRecord> {
  const { skill, sides, differences } = plan;
  const startedAt = new Date();
  const tracker = track(plan, context, plan.estimate.calls);
  const prepared = await prepare(plan, tracker);
  const holdout = areAlike(plan) ? null : await testSides(plan, prepared, tracker, versus);
  const named = (side: keyof typeof sides): string =>
    sides[side].label + (sides.b.model ? ` on ${namesOf(planOfSide(plan, side)).eval}` : "");
  const record: RunRecord = {
    ...recordBasics(plan, prepared, tracker, startedAt),
    skill: { ...skill, text: sides.a.text ?? "", editable: differences.a },
    evolvedText: sides.b.text ?? "",
    evolvedFiles: differences.b,
    compared: { a: named("a"), b: named("b") },
    verdict: holdout?.verdict ?? "unchanged",
    intent: null,
    holdout,
    optimizer: "none",
    search: { rounds: 0, stopped: "there was none", cutByCap: false, trainScore: null },
    kept: [],
    rejected: [],
    faults: [],
  };
  return { ...record, account: plan.goal.account(record) };
}

export async function runComparison(plan: ComparisonPlan): Promise<ComparisonResult> {
  const { workspace, sides, tasks } = plan;
  const roles = rolesIn(plan).filter((role) => role !== "optimizer");
  const run = (context: RunContext): Promise<RunRecord> =>
    sides.b.model
      ? withConnection(planOfSide(plan, "b").settings, workspace, ["eval"], (versus) =>
          compareSides(plan, context, versus),
        )
      : compareSides(plan, context);
  const job = { what: "making the same comparison", key: [trialOf(plan), tasks.path] };
  const record = await withConnection(plan.settings, workspace, roles, (context) =>
    takingTurns(plan, job, context, () => run(context)),
  );
  return { ...resultOf(record, await writeRunFolder(workspace, record)), conclusive: isConclusive(record) };
}
