import { basename } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { Splits, Task } from "../core/task.ts";
import { fingerprint } from "../core/task-fingerprint.ts";
import { sizesOf } from "../datasets/task-plan.ts";
import { pinnedTasks } from "../memory/history.ts";
import { knownPrices } from "../models/prices.ts";
import { modelIds } from "../models/settings.ts";
import { refuseCredentials } from "../skills/constraints.ts";
import { findSkill } from "../skills/find.ts";
import { isSkillFileName } from "../skills/paths.ts";
import type { Skill } from "../skills/skill.ts";
import { estimateComparison } from "./estimate.ts";
import type { EvolveOptions } from "./options.ts";
import { type Plan, planFor, type Side, type Sides } from "./plan.ts";

const NO_SKILL = "none";

type SearchOnly =
  "skill" | "file" | "intent" | "optimizer" | "iterations" | "gateCommand" | "runTests" | "refreshTasks";

export interface CompareOptions extends Omit<EvolveOptions, SearchOnly> {
  /** A skill's name, its folder, a file that holds a version of it, or "none". */
  a: string;
  /** The same; `a` again when only the model differs. */
  b?: string;
  /** Answers for `b`, in place of the eval model. */
  versusModel?: string;
  /** Use the training and validation tasks too, but for those that a search is known to have run. */
  allTasks?: boolean;
}

/** Its `skill` is the one whose tasks are used. */
export interface ComparisonPlan extends Plan {
  settings: Plan["settings"] & Pick<CompareOptions, "allTasks">;
  sides: Sides;
}

/** A lone file, such as an `evolved.md`, is another text for the other side's folder. */
const hasFolder = (skill: Skill | null): skill is Skill => skill !== null && isSkillFileName(basename(skill.path));

export function tasksCompared({ settings, tests }: ComparisonPlan, { train, val, holdout }: Splits): Task[] {
  const searched = pinnedTasks(tests);
  const unseen = settings.allTasks ? [...train, ...val].filter((task) => !searched.has(fingerprint(task))) : [];
  return [...holdout, ...unseen];
}

/** For sides that are loaded already, such as a drafted skill against none. */
export async function planSides(
  skill: Skill,
  sides: Sides,
  options: Omit<CompareOptions, "a" | "b">,
): Promise<ComparisonPlan> {
  const plan = { ...(await planFor(skill, { ...options, intent: "optimize" })), sides };
  const { tasks, settings, workspace } = plan;
  const { train, val, holdout } = sizesOf(tasks);
  const pending = holdout + (options.allTasks ? train + val : 0);
  const count = "splits" in tasks ? tasksCompared(plan, tasks.splits).length : pending;
  const design = plan.goal.design(Number.POSITIVE_INFINITY, count);
  const prices = await Promise.all(
    [settings, { ...settings, evalModel: sides.b.model ?? settings.evalModel }].map((each) =>
      knownPrices(each, workspace.cache),
    ),
  );
  return { ...plan, estimate: estimateComparison(plan, prices, design.tasks * design.repeats) };
}

export async function planComparison({ a, b = a, ...options }: CompareOptions): Promise<ComparisonPlan> {
  const load = (name: string): Promise<Skill> | null => (name === NO_SKILL ? null : findSkill(name, options));
  const [first, second] = [await load(a), await load(b)];
  const skill = [first, second].find(hasFolder) ?? first ?? second;
  if (!skill || (first?.path === second?.path && !options.versusModel)) {
    throw new UsageError(skill ? "The two sides are the same." : "Neither side is a skill.", {
      hint: 'Name a skill and another version of it, a skill and "none", or a skill and a --versus-model.',
    });
  }
  if (options.versusModel && options.runner) {
    throw new UsageError("Your runner answers for both sides, so versusModel would have no effect.", {
      hint: "Leave out one of the two.",
    });
  }
  const model = options.versusModel && modelIds({ ...options, evalModel: options.versusModel }).eval;
  const side = (label: string, given: Skill | null): Side => {
    if (given) refuseCredentials(given);
    return { label, home: hasFolder(given) ? given : skill, text: given?.text ?? null };
  };
  return planSides(skill, { a: side(a, first), b: { ...side(b, second), model } }, options);
}
