import type { Task } from "../core/task.ts";
import { askingOnce, type Draw, type Evaluate, evaluateEach, isScored, type Scored } from "../scoring/evaluate.ts";
import type { Search } from "./search.ts";

export interface Pair {
  baseline: Scored;
  candidate: Scored;
}

export const NOTHING_FAILED = "the skill passed every training task that it ran";

/** Runs texts beside the baseline on the same draws. */
export class PairedRuns {
  private readonly evaluate: Evaluate;
  private readonly skillText: string;

  constructor({ skill, evaluate }: Search) {
    this.evaluate = askingOnce(evaluate);
    this.skillText = skill.text;
  }

  async baseline(draws: Draw[]): Promise<Scored[]> {
    return (await this.evaluate(draws.map((draw) => ({ skillText: this.skillText, ...draw })))).filter(isScored);
  }

  /** For each text, the draws on which both it and the baseline were scored. */
  async compare(texts: string[], draws: Draw[]): Promise<Pair[][]> {
    if (texts.length === 0) return [];
    const versions = [this.skillText, ...texts].map((skillText) => ({ skillText }));
    const [before = [], ...arms] = await evaluateEach(this.evaluate, versions, draws);
    return arms.map((arm) =>
      arm.flatMap((candidate, at) => {
        const baseline = before[at];
        return isScored(baseline) && isScored(candidate) ? [{ baseline, candidate }] : [];
      }),
    );
  }
}

/** `count` draws from position `from` of an endless round of the tasks. Each lap takes new samples. */
export function drawsFrom(tasks: Task[], from: number, count: number): Draw[] {
  return Array.from({ length: count }, (_, offset) => from + offset).flatMap((position) => {
    const task = tasks[position % tasks.length];
    return task ? [{ task, sample: `train/${Math.floor(position / tasks.length)}` }] : [];
  });
}

/** The baseline's first answers, on a share of the room that leaves most of it for the search. */
export function survey(search: Search, runs: PairedRuns, most: number): Promise<Scored[]> {
  const { train } = search;
  return runs.baseline(drawsFrom(train, 0, Math.min(most, train.length, Math.ceil(search.room() / 4))));
}
