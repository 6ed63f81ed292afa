import type { SplitName } from "../../core/task.ts";
import { splitSizes } from "../../datasets/splits.ts";
import { savingAccount } from "../../reports/goals/saving.ts";
import { comparisonsOf } from "../../reports/run-record.ts";
import { type CostName, judgeSaving, QUALITY_MARGIN, tasksToHoldQuality } from "../../scoring/saving.ts";
import { DROPPED_INSTRUCTIONS } from "../../skills/rules/instructions.ts";
import type { Skill } from "../../skills/skill.ts";
import { answersIn, type HoldoutDesign, MOST_TASKS } from "../allowance.ts";
import type { RunSettings } from "../options.ts";
import { planTasks } from "../task-source.ts";
import type { Goal, Outlook } from "./goal.ts";
import { qualityGoal } from "./quality.ts";

const HOLDOUT_SHARE = 0.8;
/** The graded answers of a usual search, and of the smallest that can still find a harmful cut. */
const SEARCH_ANSWERS = { usual: 300, least: 80 };

/** With fewer, even equal scores on every task leave room for a loss of the margin. */
const fewestTasks = (comparisons: number): number => tasksToHoldQuality([0], comparisons) ?? MOST_TASKS;

/** The search needs only a few dozen tasks, so the rest are held out, where that brings a verdict within reach. */
function sizesFor(count: number): Record<SplitName, number> {
  const usual = splitSizes(count);
  const holdout = Math.min(MOST_TASKS, Math.round(count * HOLDOUT_SHARE));
  if (holdout < fewestTasks(1) || holdout <= usual.holdout) return usual;
  const val = Math.round((count - holdout) / 3);
  return { train: count - holdout - val, val, holdout };
}

/** More tasks tell more than repeats do, since only a new task can show a rare failure. */
function design(affordable: number, holdoutTasks: number): HoldoutDesign {
  const tasks = Math.max(0, Math.min(holdoutTasks, MOST_TASKS, Math.floor(affordable / 2)));
  return { tasks, repeats: tasks <= MOST_TASKS * 0.6 && 4 * tasks <= affordable ? 2 : 1, noSkill: false };
}

function reserve(affordable: number, holdoutTasks: number): number {
  const whole = answersIn(design(Number.POSITIVE_INFINITY, holdoutTasks));
  return Math.min(whole, Math.max(Math.floor(affordable / 2), affordable - SEARCH_ANSWERS.least));
}

function outlook({ tasks }: HoldoutDesign, _criteria: number, comparisons: number): Outlook {
  const fewest = fewestTasks(comparisons);
  const claim = `the score falls by less than ${QUALITY_MARGIN}`;
  const proviso = tasks < 2 * fewest ? `, but only if scores hardly vary; ${MOST_TASKS} tasks allow for noise` : "";
  const statement =
    tasks >= fewest
      ? `can prove a saving, and that ${claim}${proviso}`
      : `Too few holdout tasks: ${tasks} cannot prove that ${claim}, which takes at least ${fewest}, and about ${MOST_TASKS} when scores vary. The saving is measured, and the best verdict is "unproven".`;
  return { provable: tasks >= fewest, detectableGain: null, statement };
}

/** Answers that cost less and are as good. */
export function savingGoal(skill: Skill, settings: RunSettings, cost: CostName): Goal {
  const quality = qualityGoal(skill, settings);
  return {
    ...quality,
    constraints(tasks) {
      const usual = quality.constraints(tasks);
      // Cutting is what the user asked for, and the search tests and reports each cut.
      return (text, files) => usual(text, files).filter(({ rule }) => rule !== DROPPED_INSTRUCTIONS);
    },
    // The criteria stand for quality, so the goal's name must not steer them.
    planTasks: (context) =>
      planTasks({ ...context, settings: { ...settings, goal: undefined }, layout: { folder: "savings", sizesFor } }),
    optimize: async (search) =>
      (await import("../../optimizers/savings/optimizer.ts")).optimizeForSavings(search, cost),
    searchAnswers: (trainTasks) => Math.min(SEARCH_ANSWERS.usual, 9 * trainTasks),
    // The search has checked its one finalist on the validation tasks.
    choose: async (_search, [finalist]) => finalist,
    reserve,
    design,
    outlook,
    conclude: (holdout) => judgeSaving(holdout, cost, comparisonsOf(holdout)),
    account: (record) => savingAccount(record, cost),
  };
}
