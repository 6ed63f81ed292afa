import type { Task } from "../../core/task.ts";
import { askingOnce, type Evaluate, evaluateEach, type Rollout } from "../../scoring/evaluate.ts";
import type { Arms } from "../../scoring/saving.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Search } from "../search.ts";
import { type Cut, editsOf } from "./cut.ts";

/** Runs sets of cuts on tasks. */
export class Trials {
  private readonly evaluate: Evaluate;
  private readonly search: Search;

  constructor(search: Search) {
    this.evaluate = askingOnce(search.evaluate);
    this.search = search;
  }

  /** For each set, its answers to every task under every draw, from one batch. */
  run(sets: Cut[][], tasks: Task[], draws: number[] = [0]): Promise<Rollout[][]> {
    const { skill, val } = this.search;
    const versions = sets.map((cuts) => applyEdits(skill, editsOf(cuts)));
    return evaluateEach(
      this.evaluate,
      versions.map(({ text, files }) => ({ skillText: text, files })),
      draws.flatMap((draw) =>
        tasks.map((task) => ({ task, sample: `${val.includes(task) ? "val" : "train"}/${draw}` })),
      ),
    );
  }

  async compare(before: Cut[], after: Cut[], tasks: Task[], draws?: number[]): Promise<Arms> {
    const [baseline = [], candidate = []] = await this.run([before, after], tasks, draws);
    return { baseline, candidate };
  }
}
