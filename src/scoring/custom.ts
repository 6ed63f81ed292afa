import { once } from "node:events";
import { CallFailed, messageOf } from "../core/errors.ts";
import { digest } from "../core/hash.ts";
import type { Task } from "../core/task.ts";
import type { Budget } from "../models/budget.ts";
import { ownFiles } from "../skills/files.ts";
import type { Skill, SkillFiles } from "../skills/skill.ts";
import type { Judge } from "./judge.ts";
import type { Runner } from "./runner.ts";

export interface CustomAnswer {
  text: string;
  toolCalls?: { name: string; arguments: string; result: string }[];
  /** Prompt and completion tokens, which the goals that save tokens need. */
  tokens?: number;
}

/** Answers one task in place of the eval model. If it throws, that answer is lost, and is never a score. */
export type CustomRunner = (request: {
  /** The whole skill file; null for the answers with no skill. */
  skill: string | null;
  /** This version's other text files, by their paths in its folder. */
  files: SkillFiles;
  /** The request and its material, without the criteria. */
  task: Omit<Task, "criteria" | "expected_behavior">;
  signal: AbortSignal;
}) => Promise<string | CustomAnswer> | string | CustomAnswer;

type CustomRuling = boolean | { met: boolean; reason?: string };

/** Decides one criterion in place of the judge. A `reason` for a failure is shown to the proposer. */
export type CustomScorer = (request: {
  task: Task;
  answer: string;
  criterion: string;
  signal: AbortSignal;
}) => Promise<CustomRuling> | CustomRuling;

interface Terms {
  signal: AbortSignal;
  concurrency?: number;
}

/** Calls the caller's code once for each key, a few at a time. Its failure is that of one call. */
async function caller<T>(
  what: string,
  { signal, concurrency = 8 }: Terms,
): Promise<(key: string, call: () => Promise<T>) => Promise<T>> {
  const limit = (await import("p-limit")).default(concurrency);
  const results = new Map<string, Promise<T>>();
  // Code that ignores the signal must not hold up an abort. Listening to a copy leaves nothing on the caller's signal.
  const copy = AbortSignal.any([signal]);
  const aborted = once(copy, "abort");
  async function attempt(call: () => Promise<T>): Promise<T> {
    copy.throwIfAborted();
    return Promise.race([call(), aborted.then(() => Promise.reject(signal.reason))]).catch((cause: unknown) => {
      signal.throwIfAborted();
      throw new CallFailed("provider", `Your ${what} failed: ${messageOf(cause)}`, { cause });
    });
  }
  return (key, call) => {
    const result = results.get(key) ?? limit(attempt, call);
    results.set(key, result);
    return result;
  };
}

const ONE_FREE_CALL = { calls: 1, promptTokens: 0, completionTokens: 0, cost: 0 };

export async function customRunner(run: CustomRunner, home: Skill, budget: Budget, terms: Terms): Promise<Runner> {
  const call = await caller<CustomAnswer>("runner", terms);
  const onDisk = await ownFiles(home);
  return async (skill, { criteria: _criteria, expected_behavior: _expected, ...task }, sample, changed) => {
    const files = skill === null ? {} : { ...onDisk, ...changed };
    const key = digest("runner", skill, files, task, sample);
    await budget.replay(key, ONE_FREE_CALL);
    const {
      text,
      toolCalls = [],
      tokens = null,
    } = await call(key, async () => {
      const given = await run({ skill, files, task, signal: terms.signal });
      const answer = typeof given === "string" ? { text: given } : given;
      if (typeof answer?.text !== "string") throw new Error("it returned neither a string nor { text }.");
      return answer;
    });
    return { text, steps: toolCalls.map((step) => ({ ...step, outcome: "served" })), tokens };
  };
}

export async function customJudge(score: CustomScorer, terms: Terms): Promise<Judge> {
  const call = await caller<{ met: boolean; reason: string }>("scorer", terms);
  return async (task, { text: answer }, criteria, sample) => {
    const rule = (criterion: string): ReturnType<typeof call> =>
      call(digest(task.id, answer, criterion, sample), async () => {
        const given = await score({ task, answer, criterion, signal: terms.signal });
        const ruling = typeof given === "boolean" ? { met: given, reason: undefined } : given;
        if (typeof ruling?.met !== "boolean") throw new Error("it returned neither a boolean nor { met }.");
        return { met: ruling.met, reason: ruling.reason ?? criterion };
      });
    return { rulings: await Promise.all(criteria.map(rule)) };
  };
}
