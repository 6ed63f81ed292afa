import { digest } from "../core/hash.ts";
import type { Splits, Task } from "../core/task.ts";
import { fingerprint } from "../core/task-fingerprint.ts";
import { sizesOf } from "../datasets/task-plan.ts";
import { candidatesJudged, pinnedTasks, type Trial } from "../memory/history.ts";
import { candidateDigest } from "../memory/proposed-files.ts";
import { knownPrices } from "../models/prices.ts";
import { familyOf } from "../models/settings.ts";
import type { Skill } from "../skills/skill.ts";
import { type Differences, differencesIn, loadSides } from "./compare-sides.ts";
import { estimateComparison, shapeOf } from "./estimate.ts";
import type { CompareOptions } from "./options.ts";
import { namesOf, type Plan, planFor, type Sides } from "./plan.ts";

/** Its `skill` is the one whose tasks are used. */
export interface ComparisonPlan extends Plan {
  settings: Plan["settings"] & Pick<CompareOptions, "allTasks">;
  sides: Sides;
  differences: Differences;
}

/** The plan as one side answers under it: from its own folder, on its own model. */
export function planOfSide(plan: ComparisonPlan, side: keyof Sides): Plan {
  const { home, model } = plan.sides[side];
  if (!model) return { ...plan, skill: home };
  return {
    ...plan,
    skill: home,
    models: { ...plan.models, eval: model },
    settings: { ...plan.settings, evalModel: model },
  };
}

/** What tells this comparison from the others that a holdout has judged. */
export function trialOf(plan: ComparisonPlan): Required<Trial> {
  const { sides, differences, settings } = plan;
  return {
    baseline: digest(sides.a.text),
    evolved: sides.b.text === null ? digest(null) : candidateDigest(sides.b.text, differences.b),
    seed: settings.seed,
    evalModel: namesOf(planOfSide(plan, "b")).eval,
  };
}

export function tasksCompared({ settings, tests }: ComparisonPlan, { train, val, holdout }: Splits): Task[] {
  const searched = pinnedTasks(tests);
  const unseen = settings.allTasks ? [...train, ...val].filter((task) => !searched.has(fingerprint(task))) : [];
  return [...holdout, ...unseen];
}

/** Judges favour answers from their own family. */
function judgeNotices({ sides, models, tasks, settings }: ComparisonPlan): string[] {
  if (!sides.b.model || settings.scorer || shapeOf(tasks).judgedCriteria === 0) return [];
  const kin = [models.eval, sides.b.model].filter((id) => familyOf(id) === familyOf(models.judge));
  return kin.length === 1
    ? [`The judge is of the same family as ${kin[0]}, and may favour it. Pass a --judge-model of a third family.`]
    : [];
}

/** The plan of a run, made over for a test with no search and perhaps with more tasks. */
async function resized(plan: ComparisonPlan): Promise<ComparisonPlan> {
  const { tasks, settings, workspace, goal } = plan;
  const { train, val, holdout } = sizesOf(tasks);
  const splits = "splits" in tasks ? tasks.splits : undefined;
  const count = splits ? tasksCompared(plan, splits).length : holdout + (settings.allTasks ? train + val : 0);
  const design = goal.design(Number.POSITIVE_INFINITY, count);
  const earlier = candidatesJudged(plan.tests, splits?.holdout ?? [], trialOf(plan));
  const outlook = goal.outlook(design, shapeOf(tasks).criteria, earlier + 1);
  const prices = await Promise.all(
    [plan, planOfSide(plan, "b")].map((each) => knownPrices(each.settings, workspace.cache)),
  );
  return {
    ...plan,
    outlook,
    estimate: estimateComparison(plan, prices, design.tasks * design.repeats),
    notices: [
      ...plan.notices.filter((notice) => notice !== plan.outlook.statement),
      ...(outlook.provable ? [] : [outlook.statement]),
      ...judgeNotices(plan),
    ],
  };
}

type TestOptions = Omit<CompareOptions, "a" | "b">;

const planWith = async (skill: Skill, sides: Sides, options: TestOptions): Promise<Plan & { sides: Sides }> => ({
  ...(await planFor(skill, { ...options, intent: "optimize" })),
  sides,
});

/** For a draft, whose files are B's. */
export async function planSides(skill: Skill, sides: Sides, options: TestOptions): Promise<ComparisonPlan> {
  const plan = await planWith(skill, sides, options);
  return resized({ ...plan, differences: { a: plan.skill.editable ?? {}, b: sides.b.files ?? {} } });
}

export async function planComparison({ a, b, ...options }: CompareOptions): Promise<ComparisonPlan> {
  const { skill, sides } = await loadSides({ a, b, ...options });
  const plan = await planWith(skill, sides, options);
  return resized({ ...plan, differences: await differencesIn(plan, sides) });
}
