import { CallFailed, type CallFailure } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import { digest } from "../core/hash.ts";
import type { Task } from "../core/task.ts";
import type { SkillFiles } from "../skills/skill.ts";
import { type Grade, gradeAnswer } from "./grade.ts";
import type { Judge } from "./judge.ts";
import type { Answer, Runner } from "./runner.ts";

/** One answer to ask for. `skillText` is the whole file, or null for no skill. */
export interface Attempt {
  skillText: string | null;
  /** The skill's other files, where they differ from those on disk. */
  files?: SkillFiles;
  task: Task;
  sample: string;
  /** Answers in place of the run's own. */
  runner?: Runner;
}

/** One answer to one task, by whichever version. */
export type Draw = Pick<Attempt, "task" | "sample">;

/** Equal for attempts that run the same version of a skill. */
export const versionKey = ({ skillText, files = {} }: Pick<Attempt, "skillText" | "files">): string =>
  digest(skillText, Object.entries(files).sort());

/** Equal for attempts that ask for the same answer. */
export const attemptKey = (attempt: Attempt): string => `${versionKey(attempt)}/${attempt.sample}/${attempt.task.id}`;

export interface Scored {
  kind: "scored";
  task: Task;
  answer: Answer;
  grades: Grade[];
  /** The share of criteria met. */
  score: number;
}

export type Rollout = Scored | { kind: "unscored"; task: Task; reason: string; cause: CallFailure };

/** Runs the attempts side by side and returns their rollouts in the same order. */
export type Evaluate = (attempts: Attempt[]) => Promise<Rollout[]>;

export const isScored = (rollout: Rollout | undefined): rollout is Scored => rollout?.kind === "scored";

/** Asks for no answer twice, so that none takes up room under the cap twice. */
export function askingOnce(evaluate: Evaluate): Evaluate {
  const known = new Map<string, Rollout | undefined>();
  return async (attempts) => {
    const keyed = attempts.map((attempt) => [attemptKey(attempt), attempt] as const);
    const fresh = [...new Map(keyed)].filter(([key]) => !known.has(key));
    const rollouts = await evaluate(fresh.map(([, attempt]) => attempt));
    for (const [index, [key]] of fresh.entries()) known.set(key, rollouts[index]);
    return keyed.flatMap(([key]) => known.get(key) ?? []);
  };
}

/** Runs several versions on the same draws in one batch, and gives each version's rollouts. */
export async function evaluateEach(
  evaluate: Evaluate,
  versions: Pick<Attempt, "skillText" | "files">[],
  draws: Draw[],
): Promise<Rollout[][]> {
  const rollouts = await evaluate(versions.flatMap((version) => draws.map((draw) => ({ ...version, ...draw }))));
  return versions.map((_, index) => rollouts.slice(index * draws.length, (index + 1) * draws.length));
}

export function evaluator(usual: Runner, judge: Judge, seed: number, emit: Emit): Evaluate {
  async function rollOut({ skillText, files, task, sample: name, runner = usual }: Attempt): Promise<Rollout> {
    const sample = `${seed}/${name}`;
    try {
      const answer = await runner(skillText, task, sample, files);
      const grades = await gradeAnswer(judge, { task, answer, skillText, sample });
      return {
        kind: "scored",
        task,
        answer,
        grades,
        score: grades.filter((grade) => grade.met).length / grades.length,
      };
    } catch (error) {
      if (error instanceof CallFailed) return { kind: "unscored", task, reason: error.message, cause: error.reason };
      throw error;
    }
  }

  return async (attempts) => {
    let done = 0;
    const running = attempts.map(async (attempt) => {
      const rollout = await rollOut(attempt);
      emit({ type: "progress", done: ++done, total: attempts.length });
      return rollout;
    });
    // Calls in flight are paid for, so let them reach the cache before an error ends the run.
    await Promise.allSettled(running);
    return Promise.all(running);
  };
}
