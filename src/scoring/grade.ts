import { type Criterion, criteriaOf, type Task } from "../core/task.ts";
import { linksIn } from "../skills/markdown.ts";
import { describeCheck, passesCheck } from "./checks.ts";
import type { Judge, Ruling } from "./judge.ts";
import type { Answer } from "./runner.ts";

export interface Grade extends Ruling {
  criterion: string;
}

export function describeCriterion(criterion: Criterion): string {
  return criterion.check ? (criterion.text ?? describeCheck(criterion.check)) : criterion.text;
}

export function needsJudge(task: Task): boolean {
  return criteriaOf(task).some((criterion) => !criterion.check);
}

/** With no tool result to draw on, a link that nobody supplied can only be made up. */
function inventedLink(task: Task, answer: Answer, skillText: string | null): string | undefined {
  if (!task.tools?.some((tool) => !tool.writes) || answer.steps.some((step) => step.outcome === "served"))
    return undefined;
  const supplied = JSON.stringify([skillText, task.task_input, task.context, task.files, answer.steps]);
  return linksIn(answer.text).find((link) => /^https?:/.test(link) && !supplied.includes(link));
}

/** One grade for each criterion of the task. No answer, or one that invents tool results, fails them all. */
export async function gradeAnswer(
  judge: Judge,
  { task, answer, skillText, sample }: { task: Task; answer: Answer; skillText: string | null; sample: string },
): Promise<Grade[]> {
  const criteria = criteriaOf(task);
  const failAll = (reason: string): Grade[] => criteria.map(({ id }) => ({ criterion: id, met: false, reason }));
  if (!answer.text.trim()) return failAll("There was no final answer.");
  const link = inventedLink(task, answer, skillText);
  if (link) return failAll(`It invents a tool result: no tool returned ${link}.`);

  const judged = criteria.filter((criterion) => !criterion.check);
  const judgement =
    judged.length > 0 ? await judge(task, answer, judged.map(describeCriterion), sample) : { rulings: [] };
  if ("invented" in judgement) return failAll(`It invents a tool result: ${judgement.invented}`);
  const { rulings } = judgement;

  return criteria.flatMap((criterion) => {
    const { check } = criterion;
    const ruling = check
      ? { met: passesCheck(check, answer), reason: describeCheck(check) }
      : rulings[judged.indexOf(criterion)];
    return ruling ? [{ criterion: criterion.id, ...ruling }] : [];
  });
}
