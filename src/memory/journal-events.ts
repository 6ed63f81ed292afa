import { z } from "zod";
import { EVAL_SOURCES, VERDICTS } from "../reports/run-record.ts";

export const JOURNAL_FORMAT = 1;

export const stampAt = (time: number): { format: typeof JOURNAL_FORMAT; at: string } => ({
  format: JOURNAL_FORMAT,
  at: new Date(time).toISOString(),
});

const stamp = { format: z.literal(JOURNAL_FORMAT), at: z.iso.datetime() };
const edit = z.object({ find: z.string(), replace: z.string(), fixes: z.array(z.string()), reason: z.string() });

const runEvent = z.object({
  ...stamp,
  type: z.literal("run"),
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
  /** On the holdout; null when it was not run. */
  baselineScore: z.number().nullable(),
  evolvedScore: z.number().nullable(),
  /** The baseline's score on the training tasks that it ran. */
  trainScore: z.number().nullable(),
  /** What the run paid. */
  cost: z.number().nullable(),
  calls: z.number(),
  kept: z.array(edit),
  rejected: z.array(z.object({ edit, why: z.string() })),
  /** Fingerprints of the tasks that the search ran, and of those that judged the candidate. */
  tasks: z.object({ train: z.array(z.string()), val: z.array(z.string()), holdout: z.array(z.string()) }),
});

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

/** An audit's run ended without a verdict, through no fault of the provider's. */
const failureEvent = z.object({
  ...stamp,
  type: z.literal("failure"),
  skill: z.string(),
  path: z.string(),
  baseline: z.string(),
});

export const journalEvent = z.discriminatedUnion("type", [runEvent, mergeEvent, dismissalEvent, failureEvent]);

export type RunEvent = z.infer<typeof runEvent>;
export type MergeEvent = z.infer<typeof mergeEvent>;
export type JournalEvent = z.infer<typeof journalEvent>;
