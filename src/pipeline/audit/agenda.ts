import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { curable } from "../../health/worth.ts";
import { EVAL_SOURCES } from "../../reports/run-record.ts";
import { DEFAULTS } from "../options.ts";
import { goalFor } from "./goal.ts";
import { AUDIT_DEFAULTS, type AuditOptions, capOf } from "./options.ts";
import type { Candidate } from "./triage.ts";

export const choiceSchema = z.object({
  name: z.string(),
  path: z.string(),
  baseline: z.string(),
  goal: z.string(),
  seed: z.number(),
  source: z.enum(EVAL_SOURCES),
  notes: z.array(z.string()),
  estimate: z.number().nullable(),
  /** Its part of the cap, from 0 to 1. */
  share: z.number(),
  /** Why its run could not be planned. It then takes no place and no share. */
  error: z.string().optional(),
});

/** A skill to evolve, with every decision that its run depends on. */
export type Choice = z.infer<typeof choiceSchema>;

export const runnable = (choices: Choice[]): Choice[] => choices.filter(({ error }) => error === undefined);

const expectedCost = (choices: Choice[]): number => choices.reduce((sum, { estimate }) => sum + (estimate ?? 0), 0);

async function choiceFor(candidate: Candidate, options: AuditOptions): Promise<Choice> {
  const { skill, health, earlierRuns } = candidate;
  const aim = { goal: goalFor(curable(health.findings)), seed: (options.seed ?? DEFAULTS.seed) + earlierRuns };
  const choice = { name: skill.name, path: skill.path, baseline: digest(skill.text), ...aim, share: 0 };
  const { planSkill } = await import("./skill-plan.ts");
  try {
    const { settings, notices, estimate } = await planSkill(candidate, { ...options, ...aim });
    return { ...choice, source: settings.evalSource, notes: notices, estimate: estimate.cost };
  } catch (error) {
    options.signal?.throwIfAborted();
    return { ...choice, source: options.evalSource ?? "synthetic", notes: [], estimate: null, error: messageOf(error) };
  }
}

/**
 * Takes candidates in order while their estimates fit the cap, and divides all of it among them in proportion.
 * The shares are fixed here, so that no skill can starve another of its verdict.
 */
export async function drawUp(candidates: Candidate[], options: AuditOptions): Promise<Choice[]> {
  const top = Math.ceil((options.top ?? AUDIT_DEFAULTS.top) / (options.shard?.count ?? 1));
  const choices: Choice[] = [];
  for (const candidate of candidates) {
    const taken = runnable(choices).length;
    if (taken >= top) break;
    const choice = await choiceFor(candidate, options);
    if (taken > 0 && expectedCost([...choices, choice]) > capOf(options)) break;
    choices.push(choice);
  }
  const runs = runnable(choices);
  const priced = runs.every(({ estimate }) => estimate);
  for (const run of runs) run.share = priced ? (run.estimate ?? 0) / expectedCost(runs) : 1 / runs.length;
  return choices;
}
