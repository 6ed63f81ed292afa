import { UsageError } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import type { ModelSettings } from "../models/settings.ts";
import { OPTIMIZERS, type OptimizerName } from "../optimizers/registry.ts";
import { INTENTS, type IntentName } from "../reports/intent-record.ts";
import { EVAL_SOURCES, type EvalSource } from "../reports/run-record.ts";
import type { CustomRunner, CustomScorer } from "../scoring/custom.ts";
import type { SkillSearch } from "../skills/find.ts";
import { isNamedGoal, NAMED_GOALS, readGoal } from "./goals/names.ts";

/** What a single run and an audit have in common. Each name is its flag's, in camel case. */
export interface SharedOptions extends ModelSettings, SkillSearch {
  workspace?: string;
  evalSource?: EvalSource;
  sessions?: string[];
  /** How many tasks a new synthetic or mined dataset gets. */
  tasks?: number;
  /** Overrides the intent that the signals would choose. */
  intent?: IntentName;
  optimizer?: OptimizerName;
  iterations?: number;
  seed?: number;
  maxCost?: number;
  maxCalls?: number;
  maxAnswerTokens?: number;
  gateCommand?: string;
  runTests?: boolean;
  /** Answer tasks with the user's own agent (`hermes`, `claude`, `codex` or a command), which really runs tools. */
  agent?: string;
  agentTimeout?: number;
  runner?: CustomRunner;
  scorer?: CustomScorer;
  signal?: AbortSignal;
  onEvent?: Emit;
}

export interface EvolveOptions extends SharedOptions {
  /** A skill's name or path. */
  skill?: string;
  /** Any other prompt file. */
  file?: string;
  datasetPath?: string;
  inputColumn?: string;
  answerColumn?: string;
  /** A named goal, or what to aim for in the user's words, which steer the proposer, and the criteria of a new dataset. */
  goal?: string;
  /** The goal quotes a conversation, so the run is as private as one on mined tasks. */
  privateGoal?: boolean;
  /** Take in new conversations and replace worn synthetic holdout tasks; "always" replaces unused ones too. */
  refreshTasks?: boolean | "always";
  /** Only the plan is wanted, so not even the index of conversations is written. */
  dryRun?: boolean;
}

type SearchOnly =
  "skill" | "file" | "intent" | "optimizer" | "iterations" | "gateCommand" | "runTests" | "refreshTasks";

export interface CompareOptions extends Omit<EvolveOptions, SearchOnly> {
  /** A skill's name, its folder, a file that holds a version of it, or "none". */
  a: string;
  /** The same; `a` again when only the model differs. */
  b?: string;
  /** Answers for `b`, in place of the eval model. */
  versusModel?: string;
  /** Use the training and validation tasks too, but for those that a search is known to have run. */
  allTasks?: boolean;
}

export const DEFAULTS = {
  optimizer: "edits" as OptimizerName,
  tasks: 60,
  seed: 0,
  maxCost: 2,
  maxCalls: 1000,
  agentTimeout: 300,
};

/** A run's options with every default filled in. */
export type RunSettings = EvolveOptions & typeof DEFAULTS & { evalSource: EvalSource };

function refuseUnknown(what: string, value: string | undefined, known: readonly string[]): void {
  if (value === undefined || known.includes(value)) return;
  throw new UsageError(`There is no ${what} named "${value}".`, { hint: `Choose from ${known.join(", ")}.` });
}

export function withDefaults(options: EvolveOptions): RunSettings {
  refuseUnknown("optimizer", options.optimizer, Object.keys(OPTIMIZERS));
  refuseUnknown("intent", options.intent, INTENTS);
  refuseUnknown("source of tasks", options.evalSource, EVAL_SOURCES);
  if (options.runner && options.agent) {
    throw new UsageError("Both a runner and an agent are set.", { hint: "Leave out one of the two." });
  }
  const goal = readGoal(options);
  const given: EvolveOptions = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  return {
    ...DEFAULTS,
    ...(isNamedGoal(goal) && NAMED_GOALS[goal]),
    // Naming a dataset means using it.
    evalSource: options.datasetPath ? "golden" : "synthetic",
    ...given,
    goal,
  };
}
