import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { INTENTS } from "../../reports/intent-record.ts";
import { EVAL_SOURCES } from "../../reports/run-record.ts";
import { requestedIn } from "../intents/choose.ts";
import { statementOf } from "../intents/statement.ts";
import { DEFAULTS } from "../options.ts";
import type { Plan } from "../plan.ts";
import { goalFor, troubleIn, troubleSchema } from "./goal.ts";
import { AUDIT_DEFAULTS, type AuditOptions, capOf } from "./options.ts";
import type { Aim } from "./skill-plan.ts";
import type { Nominee } from "./triage.ts";

const sentences = z.array(z.string());

export const choiceSchema = z.object({
  name: z.string(),
  path: z.string(),
  baseline: z.string(),
  intent: z.object({
    name: z.enum(INTENTS),
    signals: sentences,
    why: z.string(),
    approach: sentences,
    scope: z.string(),
    validation: sentences,
    stop: sentences,
  }),
  trouble: troubleSchema,
  goal: z.string(),
  /** The goal is a feature request, in the user's words. */
  privateGoal: z.boolean(),
  seed: z.number(),
  source: z.enum(EVAL_SOURCES),
  notes: sentences,
  estimate: z.number().nullable(),
  /** Its part of the cap, from 0 to 1. */
  share: z.number(),
  /** What earlier cycles left of the skill's calls. */
  maxCalls: z.number().optional(),
  /** Why it has no verdict. One that could not even be planned takes no place and no share. */
  error: z.string().optional(),
});

/** A skill to evolve, with every decision that its run depends on. */
export type Choice = z.infer<typeof choiceSchema>;

/** What the earlier cycles of an audit have left. */
export interface Remainder {
  cost: number;
  /** What a run has cost here, for a model that has no listed price. */
  usualCost: number;
  /** The calls that each skill has made, by its path. */
  calls: Map<string, number>;
}

export const runnable = (choices: Choice[]): Choice[] => choices.filter(({ error }) => error === undefined);

/** Each try on a text takes a seed of its own, or it would only repeat an earlier one. */
function nextSeed({ tries: { runs } }: Nominee, options: AuditOptions): number {
  let seed = (options.seed ?? DEFAULTS.seed) + runs.length;
  while (runs.some((run) => run.seed === seed)) seed++;
  return seed;
}

function aimFor(nominee: Nominee, options: AuditOptions): Aim {
  const { findings, reason } = nominee;
  const adds = reason.name === "innovate" || findings.every(({ requests }) => requests);
  const request = adds ? requestedIn(findings) : "";
  return {
    intent: reason,
    trouble: troubleIn(request ? [] : findings),
    goal: request || goalFor(findings),
    privateGoal: request !== "",
    seed: nextSeed(nominee, options),
  };
}

/** `room` is the money that the choices before this one leave. There is no plan when it failed. */
async function choiceFor(nominee: Nominee, room: number, options: AuditOptions): Promise<[Choice, Plan?]> {
  const { skill, reason } = nominee;
  const aim = aimFor(nominee, options);
  const choice = { name: skill.name, path: skill.path, baseline: digest(skill.text), ...aim, share: 0 };
  const { planBest } = await import("./skill-plan.ts");
  try {
    const plan = await planBest(nominee, aim, { ...options, maxCost: room });
    const { settings, notices: notes, estimate } = plan;
    const planned = { intent: statementOf(plan), goal: settings.goal ?? aim.goal, source: settings.evalSource };
    return [{ ...choice, ...planned, notes, estimate: estimate.cost }, plan];
  } catch (error) {
    options.signal?.throwIfAborted();
    const intent = { ...reason, approach: [], scope: "nothing", validation: [], stop: [] };
    const source = options.evalSource ?? "synthetic";
    return [{ ...choice, intent, source, notes: [], estimate: null, error: messageOf(error) }];
  }
}

/**
 * Takes nominees in order while their estimates fit what is left of the cap, and divides all of that among them in
 * proportion. The shares are fixed here, so that no skill can starve another of its verdict.
 */
export async function drawUp(nominees: Nominee[], options: AuditOptions, left?: Remainder): Promise<Choice[]> {
  const top = Math.ceil((options.top ?? AUDIT_DEFAULTS.top) / (options.shard?.count ?? 1));
  const money = left?.cost ?? capOf(options);
  const choices: Choice[] = [];
  let expected = 0;
  for (const nominee of nominees) {
    const taken = runnable(choices).length;
    if (taken >= top) break;
    const [choice, plan] = await choiceFor(nominee, money - expected, options);
    const called = left?.calls.get(choice.path);
    if (plan && called !== undefined) {
      choice.maxCalls = plan.settings.maxCalls - called;
      if (plan.estimate.calls > choice.maxCalls) continue;
    }
    const cost = plan ? (plan.estimate.cost ?? left?.usualCost ?? 0) : 0;
    // Only an audit's very first run shrinks to fit.
    if ((taken > 0 || left) && expected + cost > money) break;
    expected += cost;
    choices.push(choice);
  }
  const runs = runnable(choices);
  const priced = runs.every(({ estimate }) => estimate);
  for (const run of runs)
    run.share = (money / capOf(options)) * (priced ? (run.estimate ?? 0) / expected : 1 / runs.length);
  return choices;
}
