import { join } from "node:path";
import { messageOf, ProviderError, UsageError } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import type { Workspace } from "../../core/workspace.ts";
import { appendEvent, readJournal } from "../../memory/journal.ts";
import { type RunEvent, stampAt } from "../../memory/journal-events.ts";
import type { EvolutionReport } from "../../reports/audit-record.ts";
import { withConnection } from "../evolve.ts";
import type { Plan } from "../plan.ts";
import { carryOut, type RunContext, rolesIn } from "../run.ts";
import { type Choice, runnable } from "./agenda.ts";
import { type AuditOptions, capOf } from "./options.ts";
import { plannedEvolution } from "./record.ts";
import type { Sitting } from "./sitting.ts";
import { planSkill } from "./skill-plan.ts";
import type { Case } from "./survey.ts";

/** The journal's runs of this sitting, by the skill's path. */
async function finishedRuns(workspace: Workspace, { startedAt }: Sitting): Promise<Map<string, RunEvent>> {
  const journal = await readJournal(workspace);
  return new Map(
    journal.flatMap((event) =>
      event.type === "run" && Date.parse(event.at) >= startedAt ? [[event.path, event]] : [],
    ),
  );
}

function planChoice(choice: Choice, cases: Case[], options: AuditOptions): Promise<Plan> {
  const sick = cases.find(({ skill }) => skill.path === choice.path && digest(skill.text) === choice.baseline);
  if (!sick) return Promise.reject(new UsageError("The skill changed or moved while the audit was interrupted."));
  const { goal, seed, source: evalSource } = choice;
  return planSkill(sick, { ...options, goal, seed, evalSource, maxCost: choice.share * capOf(options) });
}

/** Evolves the chosen skills side by side. One that fails is reported, and stops no other. */
export async function evolveChoices(
  sitting: Sitting,
  cases: Case[],
  options: AuditOptions,
  workspace: Workspace,
): Promise<EvolutionReport[]> {
  const errors = new Map(sitting.choices.map(({ path, error }) => [path, error]));
  const fail = (path: string, error: unknown): void => {
    options.signal?.throwIfAborted();
    errors.set(path, messageOf(error));
  };
  const done = await finishedRuns(workspace, sitting);
  const plans: Plan[] = [];
  for (const choice of runnable(sitting.choices).filter(({ path }) => !done.has(path))) {
    await planChoice(choice, cases, options).then(
      (plan) => plans.push(plan),
      (error: unknown) => fail(choice.path, error),
    );
  }

  // A shard cannot see how many skills the others chose, so each takes an equal part of the error rate.
  const skillsCompared = runnable(sitting.choices).length * (options.shard?.count ?? 1);
  async function evolveOne(plan: Plan, context: RunContext): Promise<void> {
    const { name, path, text } = plan.skill;
    try {
      await carryOut(plan, { ...context, connection: sitting.ledger.watching(context.connection), skillsCompared });
    } catch (error) {
      fail(path, error);
      if (error instanceof ProviderError) return;
      await appendEvent(workspace, {
        ...stampAt(Date.now()),
        type: "failure",
        skill: name,
        path,
        baseline: digest(text),
      });
    }
  }
  if (plans.length > 0) {
    await withConnection(options, workspace, [...new Set(plans.flatMap(rolesIn))], (context) =>
      Promise.allSettled(plans.map((plan) => evolveOne(plan, context))),
    ).catch((error: unknown) => {
      for (const { skill } of plans) fail(skill.path, error);
    });
  }
  options.signal?.throwIfAborted();

  const runs = await finishedRuns(workspace, sitting);
  return sitting.choices.map((choice) => {
    const planned = plannedEvolution(choice, options);
    const run = runs.get(choice.path);
    if (!run) return { ...planned, outcome: "failed", error: errors.get(choice.path) };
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
