import { z } from "zod";
import { INTENTS } from "../reports/intent-record.ts";
import { EVAL_SOURCES, VERDICTS } from "../reports/run-record.ts";
import { discoveryEvent } from "./discovery-event.ts";
import { stamp } from "./journal-stamp.ts";

const edit = z.object({
  file: z.string().optional(),
  find: z.string(),
  replace: z.string(),
  fixes: z.array(z.string()),
  reason: z.string(),
});

/** What a run learned. It can retell a conversation, so a private run keeps it in its folder instead. */
export const findings = z.object({
  kept: z.array(edit),
  rejected: z.array(z.object({ edit, why: z.string() })),
  /** What the criteria that the kept edits fixed ask for, by id. */
  criteria: z.record(z.string(), z.string()).optional(),
});

const worth = z.object({
  text: z.string(),
  tasks: z.number(),
  withSkill: z.number(),
  without: z.number(),
  low: z.number(),
  high: z.number(),
});

const environment = z.object({
  version: z.string(),
  platform: z.string(),
  node: z.string(),
  host: z.string(),
  runner: z.string(),
});

/** Why the run was made. */
const reason = { intent: z.enum(INTENTS).optional(), signals: z.array(z.string()).optional() };

const runEvent = z.object({
  ...stamp,
  type: z.literal("run"),
  ...reason,
  /** Equal for runs of the same skill, tasks, settings and seed, which repeat one another. */
  key: z.string(),
  skill: z.string(),
  path: z.string(),
  /** The run folder, from the workspace's root. */
  folder: z.string(),
  verdict: z.enum(VERDICTS),
  source: z.enum(EVAL_SOURCES),
  optimizer: z.string(),
  evalModel: z.string(),
  seed: z.number(),
  goal: z.string().optional(),
  /** `digest` of each file's text. */
  baseline: z.string(),
  evolved: z.string(),
  /** The other files that it changed, which `evolved` then covers too. */
  files: z.record(z.string(), z.string()).optional(),
  /** On the holdout; null when it was not run. */
  baselineScore: z.number().nullable(),
  evolvedScore: z.number().nullable(),
  /** The baseline's score on the training tasks that it ran. */
  trainScore: z.number().nullable(),
  /** Each version against no skill, where both were run. */
  worth: z.array(worth).optional(),
  /** What the run paid. */
  cost: z.number().nullable(),
  calls: z.number(),
  ...findings.shape,
  private: z.boolean().optional(),
  description: z.string().optional(),
  environment: environment.optional(),
  /** Why it proved no gain. */
  why: z.string().optional(),
  /** Fingerprints of the tasks that the search ran, and of those that judged the candidate. */
  tasks: z.object({ train: z.array(z.string()), val: z.array(z.string()), holdout: z.array(z.string()) }),
});

/** Two versions were tested with no search. It proposes nothing, but it wears the holdout. */
const comparisonEvent = runEvent
  .pick({ format: true, at: true, skill: true, path: true, verdict: true, source: true })
  .extend(runEvent.pick({ baseline: true, evolved: true, seed: true, evalModel: true, tasks: true, worth: true }).shape)
  .extend({ type: z.literal("comparison"), withNoSkill: z.boolean() });

/** A run's change was found in the live skill, in whole or part. */
const mergeEvent = z.object({
  ...stamp,
  type: z.literal("merge"),
  skill: z.string(),
  folder: z.string(),
  /** When the skill's file was last written before this was noticed. */
  mergedAt: z.iso.datetime(),
  merged: z.number(),
  proposed: z.number(),
});

/** The user does not want a run's change. */
const dismissalEvent = z.object({ ...stamp, type: z.literal("dismissal"), skill: z.string(), folder: z.string() });

/** A run ended with no verdict. */
const unfinishedEvent = z.object({
  ...stamp,
  /** Version 0.2.0 wrote `failure` for an audit's setback, without the model, the environment and the cause. */
  type: z.enum(["unfinished", "failure"]).transform(() => "unfinished" as const),
  ...reason,
  skill: z.string(),
  path: z.string(),
  evalModel: z.string().optional(),
  environment: environment.optional(),
  why: z.string().optional(),
  /** The digest of the skill's text, when an audit's run failed through no fault of the provider's. */
  baseline: z.string().optional(),
});

/** Advice from another tool, which no holdout here has confirmed. */
const importEvent = z.object({
  ...stamp,
  type: z.literal("import"),
  /** The record's own id. */
  id: z.string(),
  text: z.string(),
  /** Words that say where it applies. */
  signals: z.array(z.string()),
  /** How it fared there. */
  worked: z.number(),
  failed: z.number(),
});

export const journalEvent = z.discriminatedUnion("type", [
  runEvent,
  comparisonEvent,
  mergeEvent,
  dismissalEvent,
  unfinishedEvent,
  importEvent,
  discoveryEvent,
]);

export type RunEvent = z.infer<typeof runEvent>;
/** An event that used tasks. */
export type TestEvent = RunEvent | z.infer<typeof comparisonEvent>;
export type UnfinishedEvent = z.infer<typeof unfinishedEvent>;
export type Findings = z.infer<typeof findings>;
export type Environment = z.infer<typeof environment>;
export type ImportEvent = z.infer<typeof importEvent>;
export type MergeEvent = z.infer<typeof mergeEvent>;
export type JournalEvent = z.infer<typeof journalEvent>;
