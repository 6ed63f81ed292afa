import type { Task } from "../../core/task.ts";
import { type Attempt, type Rollout, versionKey } from "../../scoring/evaluate.ts";
import type { Arms } from "../../scoring/saving.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Search } from "../search.ts";
import { type Cut, editsOf } from "./cut.ts";

/** Runs sets of cuts on tasks, and remembers the answers, so that asking again takes no room under the cap. */
export class Trials {
  private readonly answers = new Map<string, Rollout>();
  private readonly search: Search;

  constructor(search: Search) {
    this.search = search;
  }

  /** For each set, its answers to every task under every draw, from one batch. */
  async run(sets: Cut[][], tasks: Task[], draws: number[] = [0]): Promise<Rollout[][]> {
    const wanted = sets.map((cuts) => this.attempts(cuts, tasks, draws));
    const missing = [...new Map(wanted.flat())].filter(([key]) => !this.answers.has(key));
    const rollouts = missing.length > 0 ? await this.search.evaluate(missing.map(([, attempt]) => attempt)) : [];
    for (const [index, [key]] of missing.entries()) {
      const rollout = rollouts[index];
      if (rollout) this.answers.set(key, rollout);
    }
    return wanted.map((attempts) => attempts.flatMap(([key]) => this.answers.get(key) ?? []));
  }

  async compare(before: Cut[], after: Cut[], tasks: Task[], draws?: number[]): Promise<Arms> {
    const [baseline = [], candidate = []] = await this.run([before, after], tasks, draws);
    return { baseline, candidate };
  }

  private attempts(cuts: Cut[], tasks: Task[], draws: number[]): [key: string, Attempt][] {
    const { skill, val } = this.search;
    const { text: skillText, files } = applyEdits(skill, editsOf(cuts));
    const version = versionKey({ skillText, files });
    return draws.flatMap((draw) =>
      tasks.map((task): [string, Attempt] => {
        const sample = `${val.includes(task) ? "val" : "train"}/${draw}`;
        return [`${version}/${sample}/${task.id}`, { skillText, files, task, sample }];
      }),
    );
  }
}
