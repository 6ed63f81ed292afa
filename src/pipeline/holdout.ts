import { CapReached } from "../core/errors.ts";
import { seededOrder } from "../core/hash.ts";
import type { Task } from "../core/task.ts";
import type { Holdout } from "../reports/run-record.ts";
import { compareArms } from "../scoring/comparison.ts";
import type { Evaluate, Rollout } from "../scoring/evaluate.ts";
import type { HoldoutDesign } from "./allowance.ts";

export interface HoldoutTest extends Pick<Holdout, "earlierCandidates" | "skillsCompared"> {
  baseline: string;
  candidate: string;
  tasks: Task[];
  design: HoldoutDesign;
  evaluate: Evaluate;
}

/** Compares the two texts, once. The most telling answers come first, in case the cap falls before the last. */
export async function runHoldout(test: HoldoutTest): Promise<Holdout> {
  const { design, earlierCandidates, skillsCompared } = test;
  const tasks = seededOrder(test.tasks, "holdout", (task) => task.id).slice(0, design.tasks);
  const texts = { baseline: test.baseline, candidate: test.candidate, noSkill: null };
  const arms: Record<keyof typeof texts, Rollout[]> = { baseline: [], candidate: [], noSkill: [] };

  async function draw(names: (keyof typeof texts)[], repeat: number): Promise<void> {
    const rollouts = await test.evaluate(
      names.flatMap((name) => tasks.map((task) => ({ skillText: texts[name], task, sample: `holdout/${repeat}` }))),
    );
    for (const name of names) arms[name].push(...rollouts.splice(0, tasks.length));
  }

  let repeats = 0;
  try {
    for (; repeats < design.repeats; repeats++) await draw(["baseline", "candidate"], repeats);
    if (design.noSkill) await draw(["noSkill"], 0);
  } catch (error) {
    if (!(error instanceof CapReached)) throw error;
  }
  const comparison = compareArms(arms.baseline, arms.candidate, (earlierCandidates + 1) * skillsCompared);
  return { ...comparison, repeats, arms, earlierCandidates, skillsCompared };
}
