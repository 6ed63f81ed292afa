import { CapReached } from "../core/errors.ts";
import { seededOrder } from "../core/hash.ts";
import type { Task } from "../core/task.ts";
import { comparisonsOf, type Holdout } from "../reports/run-record.ts";
import { compareArms } from "../scoring/comparison.ts";
import type { Attempt, Evaluate, Rollout } from "../scoring/evaluate.ts";
import { designHoldout, type HoldoutDesign } from "./allowance.ts";

type Arm = Pick<Attempt, "skillText" | "files" | "runner">;

export interface HoldoutTest extends Pick<Holdout, "earlierCandidates" | "skillsCompared"> {
  baseline: Arm;
  candidate: Arm;
  tasks: Task[];
  design: HoldoutDesign;
  evaluate: Evaluate;
}

/** Compares the two texts, once. The most telling answers come first, in case the cap falls before the last. */
export async function runHoldout(test: HoldoutTest): Promise<Holdout> {
  const { design, earlierCandidates, skillsCompared } = test;
  let tasks = seededOrder(test.tasks, "holdout", (task) => task.id).slice(0, design.tasks);
  const texts = { baseline: test.baseline, candidate: test.candidate, noSkill: { skillText: null } };
  const arms: Record<keyof typeof texts, Rollout[]> = { baseline: [], candidate: [], noSkill: [] };

  /** False when the cap fell before the last answer; then none of them is used. */
  async function draw(names: (keyof typeof texts)[], repeat: number): Promise<boolean> {
    const attempts = tasks.flatMap((task) =>
      names.map((name) => ({ ...texts[name], task, sample: `holdout/${repeat}` })),
    );
    try {
      const rollouts = await test.evaluate(attempts);
      for (const [offset, name] of names.entries())
        arms[name].push(...rollouts.filter((_, index) => index % names.length === offset));
      return true;
    } catch (error) {
      if (error instanceof CapReached) return false;
      throw error;
    }
  }

  // The answers to the first tasks are cached by now, so dropping the last ones costs nothing more.
  while (!(await draw(["baseline", "candidate"], 0))) tasks = tasks.slice(0, Math.floor(tasks.length * 0.9));
  const repeats = design.repeats === 2 && (await draw(["baseline", "candidate"], 1)) ? 2 : 1;
  if (design.noSkill && repeats === design.repeats) await draw(["noSkill"], 0);
  const comparison = compareArms(arms.baseline, arms.candidate, comparisonsOf(test));
  const cutByCap = tasks.length < designHoldout(Number.POSITIVE_INFINITY, test.tasks.length).tasks;
  return { ...comparison, repeats, cutByCap, arms, earlierCandidates, skillsCompared };
}
