import { CapReached } from "../core/errors.ts";
import type { Task } from "../core/task.ts";
import { type Attempt, isScored, type Rollout, type Scored, versionKey } from "../scoring/evaluate.ts";
import { OUT_OF_ROOM, type Search } from "./search.ts";

/** One answer to one task. */
export interface Draw {
  task: Task;
  sample: string;
}

export interface Pair {
  baseline: Scored;
  candidate: Scored;
}

export const NOTHING_FAILED = "the skill passed every training task that it ran";

/** A search that meets the cap stops, and keeps what it has found. */
export function outOfRoom(error: unknown): string {
  if (error instanceof CapReached) return OUT_OF_ROOM;
  throw error;
}

const keyOf = (attempt: Attempt): string => `${versionKey(attempt)}/${attempt.sample}/${attempt.task.id}`;

/** Runs texts beside the baseline on the same draws. It asks for no answer twice, so none takes up room twice. */
export class PairedRuns {
  private readonly known = new Map<string, Rollout | undefined>();
  private readonly search: Search;

  constructor(search: Search) {
    this.search = search;
  }

  async baseline(draws: Draw[]): Promise<Scored[]> {
    const [arm = []] = await this.run([this.search.skill.text], draws);
    return arm.filter(isScored);
  }

  /** For each text, the draws on which both it and the baseline were scored. */
  async compare(texts: string[], draws: Draw[]): Promise<Pair[][]> {
    if (texts.length === 0) return [];
    const [before = [], ...arms] = await this.run([this.search.skill.text, ...texts], draws);
    return arms.map((arm) =>
      arm.flatMap((candidate, at) => {
        const baseline = before[at];
        return isScored(baseline) && isScored(candidate) ? [{ baseline, candidate }] : [];
      }),
    );
  }

  private async run(texts: string[], draws: Draw[]): Promise<(Rollout | undefined)[][]> {
    const arms = texts.map((skillText) => draws.map((draw): Attempt => ({ skillText, ...draw })));
    const distinct = new Map(arms.flat().map((attempt) => [keyOf(attempt), attempt]));
    const fresh = [...distinct].filter(([key]) => !this.known.has(key));
    const rollouts = await this.search.evaluate(fresh.map(([, attempt]) => attempt));
    for (const [index, [key]] of fresh.entries()) this.known.set(key, rollouts[index]);
    return arms.map((arm) => arm.map((attempt) => this.known.get(keyOf(attempt))));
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
