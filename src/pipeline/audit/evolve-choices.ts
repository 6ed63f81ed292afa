import { join } from "node:path";
import { messageOf, ProviderError, UsageError } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import type { Workspace } from "../../core/workspace.ts";
import { readJournal } from "../../memory/journal.ts";
import type { RunEvent } from "../../memory/journal-events.ts";
import type { EvolutionReport } from "../../reports/audit-record.ts";
import { withConnection } from "../evolve.ts";
import { noteUnfinished } from "../experience.ts";
import type { Plan } from "../plan.ts";
import { rolesIn } from "../prepare.ts";
import { carryOut } from "../run.ts";
import { type Choice, runnable } from "./agenda.ts";
import { type AuditOptions, capOf } from "./options.ts";
import { plannedEvolution } from "./record.ts";
import type { Sitting } from "./sitting.ts";
import { planSkill } from "./skill-plan.ts";
import type { Survey } from "./survey.ts";

export interface Work {
  sitting: Sitting;
  survey: Survey;
  /** The dollars that the runs leave for drafts. */
  keptBack: number;
  options: AuditOptions;
  workspace: Workspace;
}

/** One cycle's choices, and the number of chances at a win that each of its runs is corrected for. */
interface Cycle {
  number: number;
  choices: Choice[];
  comparisons: number;
}

/** The runs that this sitting has finished for these choices. */
async function finishedRuns(choices: Choice[], { workspace, sitting }: Work): Promise<Map<Choice, RunEvent>> {
  const runs = (await readJournal(workspace))
    .filter((event) => event.type === "run")
    .filter(({ at }) => Date.parse(at) >= sitting.startedAt);
  return new Map(
    choices.flatMap((choice) => {
      const run = runs.findLast(({ path, seed }) => path === choice.path && seed === choice.seed);
      return run ? [[choice, run]] : [];
    }),
  );
}

async function planChoice(choice: Choice, { survey, options }: Work): Promise<Plan> {
  const sick = survey.cases.find(({ skill }) => skill.path === choice.path && digest(skill.text) === choice.baseline);
  if (!sick) throw new UsageError("The skill changed or moved while the audit was interrupted.");
  const { source: evalSource, maxCalls = options.maxCalls } = choice;
  return planSkill(sick, choice, { ...options, evalSource, maxCalls, maxCost: choice.share * capOf(options) });
}

/** Why a choice has no verdict. There is no plan when its run never began. */
interface Failure {
  error: unknown;
  plan?: Plan;
}

/** Runs the choices side by side on one connection, and returns those that failed. */
async function runTogether(choices: Choice[], skillsCompared: number, work: Work): Promise<Map<Choice, Failure>> {
  const { sitting, options, workspace } = work;
  const failures = new Map<Choice, Failure>();
  const plans = new Map<Choice, Plan>();
  for (const choice of choices) {
    await planChoice(choice, work).then(
      (plan) => plans.set(choice, plan),
      (error: unknown) => failures.set(choice, { error }),
    );
  }
  if (plans.size === 0) return failures;

  await withConnection(options, workspace, [...new Set([...plans.values()].flatMap(rolesIn))], (shared) => {
    const context = { ...shared, connection: sitting.ledger.watching(shared.connection), skillsCompared };
    return Promise.all(
      [...plans].map(([choice, plan]) =>
        carryOut(plan, context).catch((error: unknown) => failures.set(choice, { error, plan })),
      ),
    );
  }).catch((error: unknown) => {
    for (const choice of plans.keys()) failures.set(choice, { error });
  });
  if (options.signal?.aborted)
    for (const { error, plan } of failures.values()) if (plan) await noteUnfinished(plan, error);
  options.signal?.throwIfAborted();
  return failures;
}

/** Evolves the chosen skills that have no verdict yet. One that fails is reported, and stops no other. */
export async function evolveChoices({ number, choices, comparisons }: Cycle, work: Work): Promise<EvolutionReport[]> {
  const { options, workspace } = work;
  const done = await finishedRuns(choices, work);
  const pending = runnable(choices).filter((choice) => !done.has(choice));
  const failures = await runTogether(pending, comparisons, work);
  // One skill's refused prompts can close the connection for all, so each gets a turn alone. Nothing is paid twice.
  const halted = pending.filter((choice) => pending.length > 1 && failures.get(choice)?.error instanceof ProviderError);
  for (const choice of halted) {
    const again = (await runTogether([choice], comparisons, work)).get(choice);
    if (again) failures.set(choice, again);
  }

  const runs = await finishedRuns(choices, work);
  for (const [choice, { error, plan }] of failures) {
    if (runs.has(choice)) continue;
    // It is saved with the next cycle's choices, so that an audit that resumes there does not come back to this one.
    choice.error = messageOf(error);
    const isOutage = error instanceof ProviderError && runs.size === 0;
    if (plan) await noteUnfinished(plan, error, !isOutage);
  }
  return choices.map((choice) => {
    const planned = plannedEvolution(choice, number, options);
    const run = runs.get(choice);
    if (!run) return planned;
    return {
      ...planned,
      outcome: run.verdict,
      why: run.why,
      baseline_score: run.baselineScore ?? run.trainScore,
      evolved_score: run.evolvedScore,
      cost_usd: run.cost,
      folder: join(workspace.root, run.folder),
    };
  });
}
