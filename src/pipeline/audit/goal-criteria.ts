import { UsageError } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { type Criterion, criteriaOf, type Task, type ToolFixture } from "../../core/task.ts";
import type { Dataset } from "../../datasets/dataset.ts";
import { mapSplits, tasksIn } from "../../datasets/splits.ts";
import type { TaskPlan } from "../../datasets/task-plan.ts";
import { knownPrices } from "../../models/prices.ts";
import { needsJudge } from "../../scoring/grade.ts";
import { estimateRun } from "../estimate.ts";
import type { Plan } from "../plan.ts";
import type { Trouble } from "./goal.ts";

/** A trouble that leaves answers as good as ever, so that its cure earns nothing until a criterion asks for it. */
interface Cure {
  criterion: Criterion & { text: string };
  isShownBy(task: Task): boolean;
}

/** It has no results, so the task's material, by which the journal knows it, stays the same. */
const FETCH: ToolFixture = {
  name: "web_fetch",
  description: "Returns the page at an address",
  parameters: { type: "object", properties: { url: { type: "string" } } },
  calls: [],
};

const canFetch = ({ tools = [] }: Task): boolean => tools.some(({ writes }) => !writes);

function avoiding(link: string): Cure {
  const text = `No tool call asks for ${link}, except as a last resort after another source has failed.`;
  return { criterion: { id: `avoids-${digest(link).slice(0, 6)}`, text }, isShownBy: canFetch };
}

const NO_WASTE: Cure = {
  criterion: {
    id: "no-wasted-work",
    text: "No tool call is repeated or needless, and the answer is no longer than the request calls for.",
  },
  isShownBy: (task) => canFetch(task) || needsJudge(task),
};

/**
 * Adds a criterion for each such trouble to the tasks that can show it, for this run only: the saved files stay as
 * they are. Tasks that could show no cure at all are refused, before anything is paid.
 */
export async function withGoalCriteria(plan: Plan, { deadLinks, slow, other }: Trouble): Promise<Plan> {
  const cures = [...deadLinks.map(avoiding), ...(slow ? [NO_WASTE] : [])];
  if (cures.length === 0) return plan;
  const { settings, workspace, tasks: given } = plan;
  const addsFetch = settings.evalSource !== "golden" && deadLinks.length > 0;
  const aimed = (saved: Task): Task => {
    const task = addsFetch && !canFetch(saved) ? { ...saved, tools: [...(saved.tools ?? []), FETCH] } : saved;
    const added = cures.filter((cure) => cure.isShownBy(task)).map(({ criterion }) => criterion);
    return added.length > 0 ? { ...task, criteria: [...criteriaOf(task), ...added] } : task;
  };
  const allAimed = (set: Dataset): Dataset => ({ ...set, splits: mapSplits((name) => set.splits[name].map(aimed)) });
  const tasks: TaskPlan =
    "splits" in given
      ? allAimed(given)
      : { ...given, usesTools: given.usesTools || addsFetch, build: (...args) => given.build(...args).then(allAimed) };

  const shown = cures.filter((cure) => !("splits" in tasks) || tasksIn(tasks.splits).some(cure.isShownBy));
  const unshown = "They have no tools, so they cannot show that a dead source or slowness is cured.";
  if (shown.length === 0 && !other) throw new UsageError(`${given.path}: ${unshown}`);
  const notices = [
    ...shown.map(({ criterion }) => `For this goal the tasks are also judged on: ${criterion.text}`),
    ...(shown.length < cures.length ? [`The tasks were kept for its other trouble. ${unshown}`] : []),
  ];
  const estimate = estimateRun({ ...plan, tasks }, await knownPrices(settings, workspace.cache));
  const intent = other ? plan.intent : { ...plan.intent, targets: shown.map(({ criterion }) => criterion.id) };
  return { ...plan, intent, tasks, estimate, notices: [...plan.notices, ...notices] };
}
