import { criteriaOf, isFromConversation, type Task } from "../core/task.ts";
import { type Comparison, compareArms, meanScore, type TaskPair } from "../scoring/comparison.ts";
import { isScored, type Rollout, type Scored } from "../scoring/evaluate.ts";
import { describeCriterion } from "../scoring/grade.ts";
import { type Tally, tally } from "../scoring/tally.ts";
import type { Evidence, Holdout, RunRecord } from "./run-record.ts";

const isReal = ({ task }: Rollout): boolean => isFromConversation(task);

/** The holdout's real and synthetic tasks, each compared by themselves; null when it has no real task. */
export function realAndSynthetic({ arms }: Holdout): { real: Comparison; synthetic: Comparison } | null {
  if (!arms.baseline.some(isReal)) return null;
  const compare = (wanted: boolean): Comparison =>
    compareArms(
      arms.baseline.filter((rollout) => isReal(rollout) === wanted),
      arms.candidate.filter((rollout) => isReal(rollout) === wanted),
    );
  return { real: compare(true), synthetic: compare(false) };
}

/** Null when over a tenth of its answers are missing: those that remain would be the short ones, not a fair sample. */
export function noSkillScore({ arms: { noSkill } }: Holdout): number | null {
  return noSkill.filter(isScored).length >= 0.9 * noSkill.length ? meanScore(noSkill) : null;
}

/** The worst first. */
export function worseTasks({ pairs }: Holdout): TaskPair[] {
  const change = (pair: TaskPair): number => pair.candidate - pair.baseline;
  return pairs.filter((pair) => change(pair) < -1e-9).sort((a, b) => change(a) - change(b));
}

/** Of a task's repeats, the two answers that best show its gain (1) or its loss (-1). */
export function tellingAnswers({ arms }: Holdout, task: Task, direction: 1 | -1): Evidence["example"] {
  const pick = (arm: Rollout[], order: number): Scored | undefined =>
    arm
      .filter(isScored)
      .filter((rollout) => rollout.task === task)
      .sort((a, b) => order * (a.score - b.score))[0];
  const [before, after] = [pick(arms.baseline, direction), pick(arms.candidate, -direction)];
  return before && after && { before, after };
}

export interface SharedCriterion {
  id: string;
  statement: string;
  baseline: Tally;
  candidate: Tally;
}

/** How often each arm met each criterion that several tasks share. */
export function sharedCriteria({ pairs, arms }: Holdout): SharedCriterion[] {
  const tasks = pairs.map(({ task }) => task);
  const all = tasks.flatMap(criteriaOf);
  const count = (arm: Rollout[], id: string): Tally =>
    tally(
      arm.filter(isScored).filter(({ task }) => tasks.includes(task)),
      [id],
    );
  return [...new Set(all.map(({ id }) => id))].flatMap((id) => {
    const uses = all.filter((criterion) => criterion.id === id).map(describeCriterion);
    const statement = new Set(uses).size === 1 ? (uses[0] ?? id) : id;
    return uses.length > 1
      ? [{ id, statement, baseline: count(arms.baseline, id), candidate: count(arms.candidate, id) }]
      : [];
  });
}

/** Tool calls, over the whole run, that no recording could answer. */
export function unavailableCalls({ searchRollouts, holdout }: RunRecord): { unavailable: number; of: number } {
  const rollouts = [...searchRollouts.map(({ rollout }) => rollout), ...Object.values(holdout?.arms ?? {}).flat()];
  const steps = rollouts.filter(isScored).flatMap(({ answer }) => answer.steps);
  return { unavailable: steps.filter(({ outcome }) => outcome === "unavailable").length, of: steps.length };
}
