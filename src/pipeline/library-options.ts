import { z } from "zod";
import { UsageError } from "../core/errors.ts";
import type { AuditOptions } from "./audit/options.ts";
import type { CompareOptions, EvolveOptions, SharedOptions } from "./options.ts";

// The command's flags are checked as they are read. Here a misspelt `dryRun` or a `maxCost` of NaN would spend money.

type Shape<Options> = Record<keyof Options, z.ZodType>;

const [text, flag, count] = [z.string(), z.boolean(), z.int().positive()];

const SHARED = {
  ...{ model: text, optimizerModel: text, evalModel: text, judgeModel: text, baseUrl: text, keyFile: text },
  ...{ workspace: text, skillsDirs: text.array(), hermesRepo: text },
  ...{ evalSource: text, sessions: text.array(), tasks: count, seed: z.int().nonnegative() },
  ...{ maxCost: z.number().positive(), maxCalls: count, maxAnswerTokens: count, concurrency: count },
  ...{ agent: text, agentTimeout: count, runner: z.function(), scorer: z.function() },
  ...{ dryRun: flag, signal: z.instanceof(AbortSignal), onEvent: z.function() },
};
const SEARCH = { intent: text, optimizer: text, iterations: count, gateCommand: text, runTests: flag };
const ONE_SKILL = { datasetPath: text, inputColumn: text, answerColumn: text, goal: text, privateGoal: flag };

const SHAPES = {
  evolve: {
    ...{ ...SHARED, ...SEARCH, ...ONE_SKILL },
    ...{ skill: text, file: text, refreshTasks: z.literal([true, false, "always"]) },
  } satisfies Shape<EvolveOptions>,
  compare: {
    ...{ ...SHARED, ...ONE_SKILL },
    ...{ a: text, b: text, versusModel: text, allTasks: flag },
  } satisfies Shape<CompareOptions>,
  audit: {
    ...{ ...SHARED, ...SEARCH },
    ...{ since: z.number().positive(), top: count, strategy: text, cycles: count, maxDrafts: z.int().nonnegative() },
    ...{ shard: z.object({ index: count, count }), thresholds: z.record(text, z.number()), notifyCommand: text },
  } satisfies Shape<AuditOptions>,
};

export function checkOptions(call: keyof typeof SHAPES, options: SharedOptions): void {
  const shape: z.ZodRawShape = SHAPES[call];
  const required = call === "compare" ? { a: text } : {};
  const [issue] = z.strictObject(shape).partial().extend(required).safeParse(options).error?.issues ?? [];
  if (!issue) return;
  throw new UsageError(`${[`${call}()`, ...issue.path].join(" ")}: ${issue.message}.`, {
    hint: `Its options are ${Object.keys(shape).sort().join(", ")}.`,
  });
}
