import { readJournal } from "../../memory/journal.ts";
import { proposalsFor } from "../../memory/proposals.ts";
import { CYCLES_WITHOUT_GAIN, type EvolutionReport } from "../../reports/audit-record.ts";
import { type Choice, drawUp, type Remainder, runnable } from "./agenda.ts";
import { evolveChoices, type Work } from "./evolve-choices.ts";
import { errorRateSides } from "./innovation.ts";
import { AUDIT_DEFAULTS, capOf } from "./options.ts";
import type { Actions } from "./record.ts";
import type { Survey } from "./survey.ts";
import { triage } from "./triage.ts";

/**
 * Into how many parts the audit's error rate is cut for one cycle. The cycles take 1/2, 1/6, 1/12 and so on, and the
 * last takes the rest, so that an audit which saturates early has not paid for cycles that it never ran.
 */
export const errorRateParts = (cycle: number, most: number): number => (cycle < most ? cycle * (cycle + 1) : most);

/** The survey with what the runs so far have added. Conversations are not read again. */
async function afterRuns({ survey, workspace }: Work): Promise<Survey> {
  const journal = await readJournal(workspace);
  const cases = survey.cases.map(async (each) => ({
    ...each,
    proposals: await proposalsFor(each.skill, { workspace, journal, now: survey.now }),
  }));
  return { ...survey, journal, cases: await Promise.all(cases) };
}

function remainder({ journal }: Survey, { sitting, options, keptBack }: Work): Remainder {
  const runs = journal.filter((event) => event.type === "run").filter(({ at }) => Date.parse(at) >= sitting.startedAt);
  const calls = new Map<string, number>();
  for (const run of runs) calls.set(run.path, (calls.get(run.path) ?? 0) + run.calls);
  const spent = sitting.ledger.spent ?? 0;
  return { cost: Math.max(0, capOf(options) - spent - keptBack), usualCost: spent / Math.max(1, runs.length), calls };
}

/** The next cycle's choices, or why there is none. */
async function nextChoices(evolved: EvolutionReport[], work: Work): Promise<Choice[] | string> {
  const { sitting, options } = work;
  const done = sitting.cycles.length;
  if (done >= (options.cycles ?? AUDIT_DEFAULTS.cycles)) return "it reached its last cycle";
  const latest = evolved.filter(({ cycle }) => cycle === done);
  if (latest.length > 0 && latest.every(({ outcome }) => outcome === "failed")) return "every run of a cycle failed";

  const survey = await afterRuns(work);
  const failed = new Set(evolved.flatMap(({ path, outcome }) => (outcome === "failed" ? path : [])));
  const nominees = triage(survey, options, sitting.startedAt).nominees.filter(({ skill }) => !failed.has(skill.path));
  if (nominees.length === 0) return "it is saturated: no skill is left to try";
  const lastGain = evolved.findLast(({ outcome }) => outcome === "improved")?.cycle ?? 0;
  if (done - lastGain >= CYCLES_WITHOUT_GAIN)
    return `it is saturated: ${CYCLES_WITHOUT_GAIN} cycles in a row proved no gain`;
  const choices = await drawUp(nominees, options, remainder(survey, work));
  return choices.length > 0 ? choices : "what is left of the cap affords no further run";
}

/** Evolves cycle after cycle. Those that an interrupted audit had finished are read back from the journal. */
export async function runCycles(work: Work): Promise<Pick<Actions, "evolved" | "cycles">> {
  const { sitting, options } = work;
  const most = options.cycles ?? AUDIT_DEFAULTS.cycles;
  const evolved: EvolutionReport[] = [];
  for (let number = 1; ; number++) {
    const choices = sitting.cycles[number - 1] ?? [];
    const comparisons = runnable(choices).length * errorRateSides(sitting, options) * errorRateParts(number, most);
    evolved.push(...(await evolveChoices({ number, choices, comparisons }, work)));
    if (number < sitting.cycles.length) continue;
    const next = await nextChoices(evolved, work);
    if (typeof next === "string") return { evolved, cycles: { most, run: number, stopped: next } };
    await sitting.begin(next);
  }
}
