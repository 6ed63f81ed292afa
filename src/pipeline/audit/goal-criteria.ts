import { UsageError } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { type Criterion, criteriaOf, type Task, type ToolFixture } from "../../core/task.ts";
import type { Dataset } from "../../datasets/dataset.ts";
import { mapSplits, tasksIn } from "../../datasets/splits.ts";
import type { TaskPlan } from "../../datasets/task-plan.ts";
import type { Finding } from "../../health/finding.ts";
import { knownPrices } from "../../models/prices.ts";
import { needsJudge } from "../../scoring/grade.ts";
import { estimateRun } from "../estimate.ts";
import type { Plan } from "../plan.ts";

/** A trouble that leaves answers as good as ever, so that its cure earns nothing until a criterion asks for it. */
interface Aim {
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

function aimOf({ trigger, link }: Finding): Aim[] {
  if (link) {
    const text = `No tool call asks for ${link}, except as a last resort after another source has failed.`;
    return [{ criterion: { id: `avoids-${digest(link).slice(0, 6)}`, text }, isShownBy: canFetch }];
  }
  if (trigger !== "slow") return [];
  const text = "No tool call is repeated or needless, and the answer is no longer than the request calls for.";
  return [{ criterion: { id: "no-wasted-work", text }, isShownBy: (task) => canFetch(task) || needsJudge(task) }];
}

/** The errors of a dead source trip other triggers too, which are then no trouble of their own. */
function hasOtherTrouble(findings: Finding[]): boolean {
  const metDeadSource = new Set(findings.flatMap(({ link, uses }) => (link ? uses : [])));
  const isSymptom = ({ trigger, uses }: Finding): boolean =>
    (trigger === "repeated_error" || trigger === "consecutive_failures") && uses.every((use) => metDeadSource.has(use));
  return findings.some((finding) => aimOf(finding).length === 0 && !isSymptom(finding));
}

/**
 * Adds a criterion for each such trouble to the tasks that can show it, for this run only: the saved files stay as
 * they are. Tasks that could show no cure at all are refused, before anything is paid.
 */
export async function withGoalCriteria(plan: Plan, findings: Finding[]): Promise<Plan> {
  const aims = findings.flatMap(aimOf);
  if (aims.length === 0) return plan;
  const { skill, settings, workspace, tasks: given } = plan;
  const addsFetch = settings.evalSource !== "golden" && findings.some(({ link }) => link);
  const aimed = (saved: Task): Task => {
    const task = addsFetch && !canFetch(saved) ? { ...saved, tools: [...(saved.tools ?? []), FETCH] } : saved;
    const added = aims.filter((aim) => aim.isShownBy(task)).map(({ criterion }) => criterion);
    return added.length > 0 ? { ...task, criteria: [...criteriaOf(task), ...added] } : task;
  };
  const allAimed = (set: Dataset): Dataset => ({ ...set, splits: mapSplits((name) => set.splits[name].map(aimed)) });
  const tasks: TaskPlan =
    "splits" in given
      ? allAimed(given)
      : { ...given, usesTools: given.usesTools || addsFetch, build: (...args) => given.build(...args).then(allAimed) };

  const shown = aims.filter((aim) => !("splits" in tasks) || tasksIn(tasks.splits).some(aim.isShownBy));
  const unshown = "They have no tools, so they cannot show that a dead source or slowness is cured.";
  if (shown.length === 0 && !hasOtherTrouble(findings)) throw new UsageError(`${given.path}: ${unshown}`);
  const notices = [
    ...shown.map(({ criterion }) => `For this goal the tasks are also judged on: ${criterion.text}`),
    ...(shown.length < aims.length ? [`The tasks were kept for its other trouble. ${unshown}`] : []),
  ];
  const estimate = estimateRun(skill, tasks, settings, await knownPrices(settings, workspace.cache));
  return { ...plan, tasks, estimate, notices: [...plan.notices, ...notices] };
}
