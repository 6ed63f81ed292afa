import { join } from "node:path";
import { messageOf, ProviderError, UsageError } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import type { Workspace } from "../../core/workspace.ts";
import { appendEvent, readJournal } from "../../memory/journal.ts";
import { type RunEvent, stampAt } from "../../memory/journal-events.ts";
import type { EvolutionReport } from "../../reports/audit-record.ts";
import { withConnection } from "../evolve.ts";
import type { Plan } from "../plan.ts";
import { rolesIn } from "../prepare.ts";
import { carryOut } from "../run.ts";
import { type Choice, runnable } from "./agenda.ts";
import { type AuditOptions, capOf } from "./options.ts";
import { plannedEvolution } from "./record.ts";
import type { Sitting } from "./sitting.ts";
import { planSkill } from "./skill-plan.ts";
import type { Case } from "./survey.ts";

export interface Work {
  sitting: Sitting;
  cases: Case[];
  options: AuditOptions;
  workspace: Workspace;
}

/** The journal's runs of this sitting, by the skill's path. */
async function finishedRuns({ workspace, sitting }: Work): Promise<Map<string, RunEvent>> {
  const runs = (await readJournal(workspace)).filter((event) => event.type === "run");
  return new Map(runs.filter(({ at }) => Date.parse(at) >= sitting.startedAt).map((run) => [run.path, run]));
}

async function planChoice(choice: Choice, { cases, options }: Work): Promise<Plan> {
  const sick = cases.find(({ skill }) => skill.path === choice.path && digest(skill.text) === choice.baseline);
  if (!sick) throw new UsageError("The skill changed or moved while the audit was interrupted.");
  const { goal, seed, source: evalSource } = choice;
  return planSkill(sick, { ...options, goal, seed, evalSource, maxCost: choice.share * capOf(options) });
}

/** Runs the choices side by side on one connection, and returns the errors of those that failed. */
async function runTogether(choices: Choice[], work: Work): Promise<Map<Choice, unknown>> {
  const { sitting, options, workspace } = work;
  const errors = new Map<Choice, unknown>();
  const plans = new Map<Choice, Plan>();
  for (const choice of choices) {
    await planChoice(choice, work).then(
      (plan) => plans.set(choice, plan),
      (error: unknown) => errors.set(choice, error),
    );
  }
  if (plans.size === 0) return errors;

  // A shard cannot see how many skills the others chose, so each takes an equal part of the error rate.
  const skillsCompared = runnable(sitting.choices).length * (options.shard?.count ?? 1);
  await withConnection(options, workspace, [...new Set([...plans.values()].flatMap(rolesIn))], (shared) => {
    const context = { ...shared, connection: sitting.ledger.watching(shared.connection), skillsCompared };
    return Promise.all(
      [...plans].map(([choice, plan]) => carryOut(plan, context).catch((error: unknown) => errors.set(choice, error))),
    );
  }).catch((error: unknown) => {
    for (const choice of plans.keys()) errors.set(choice, error);
  });
  options.signal?.throwIfAborted();
  return errors;
}

/** Evolves the chosen skills that have no verdict yet. One that fails is reported, and stops no other. */
export async function evolveChoices(work: Work): Promise<EvolutionReport[]> {
  const { sitting, options, workspace } = work;
  const done = await finishedRuns(work);
  const pending = runnable(sitting.choices).filter(({ path }) => !done.has(path));
  const errors = await runTogether(pending, work);
  // One skill's refused prompts can close the connection for all, so each gets a turn alone. Nothing is paid twice.
  const halted = pending.length > 1 ? pending.filter((choice) => errors.get(choice) instanceof ProviderError) : [];
  for (const choice of halted) errors.set(choice, (await runTogether([choice], work)).get(choice));

  const runs = await finishedRuns(work);
  for (const [{ name, path, baseline }, error] of errors) {
    const outage = error instanceof ProviderError && runs.size === 0;
    if (runs.has(path) || outage) continue;
    await appendEvent(workspace, { ...stampAt(Date.now()), type: "failure", skill: name, path, baseline });
  }
  return sitting.choices.map((choice) => {
    const planned = plannedEvolution(choice, options);
    const run = runs.get(choice.path);
    if (!run) return { ...planned, outcome: "failed", error: choice.error ?? messageOf(errors.get(choice)) };
    const scores = { baseline_score: run.baselineScore ?? run.trainScore, evolved_score: run.evolvedScore };
    return {
      ...planned,
      outcome: run.verdict,
      ...scores,
      cost_usd: run.cost,
      folder: join(workspace.root, run.folder),
    };
  });
}
