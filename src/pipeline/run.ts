import { digest, seededOrder } from "../core/hash.ts";
import type { Task } from "../core/task.ts";
import { candidatesJudged, testsOf } from "../memory/history.ts";
import { readJournal } from "../memory/journal.ts";
import { candidateDigest } from "../memory/proposed-files.ts";
import { endpointAt } from "../models/endpoint.ts";
import { LOCAL_MODEL } from "../models/settings.ts";
import { type Candidate, OUT_OF_ROOM, type Search, type SearchResult } from "../optimizers/search.ts";
import type { RejectedEdit, RunRecord } from "../reports/run-record.ts";
import type { RunResult } from "../reports/run-result.ts";
import { meanScore } from "../scoring/comparison.ts";
import { versionKey } from "../scoring/evaluate.ts";
import { MOST_TRAIN_TASKS, MOST_VAL_TASKS } from "./allowance.ts";
import { gateFaults } from "./candidate-checks.ts";
import { runHoldout } from "./holdout.ts";
import { fixIntent } from "./intents/intent.ts";
import { outcomeOf } from "./intents/outcome.ts";
import { searchWith } from "./intents/search.ts";
import { saveGeneration, withExamplesAllowed } from "./optimizer-needs.ts";
import { type Pacer, refuseIfNothingScored } from "./pacer.ts";
import { namesOf, type Plan } from "./plan.ts";
import { type Prepared, prepare } from "./prepare.ts";
import { recordBasics, saveRun } from "./result.ts";
import { isBeyondScores, repairAgainstGate, withRepair, withScoredFiles } from "./skill-folder.ts";
import { isPrivate } from "./task-source.ts";
import { type RunContext, type Tracker, track } from "./tracker.ts";
import { takingTurns } from "./turns.ts";

type Proof = Pick<RunRecord, "verdict" | "faults" | "holdout">;

/** `forLater` is the answers to leave for the validation that follows a search. */
const spending = (pacer: Pacer, forLater: number): Pick<Search, "evaluate" | "room"> => ({
  evaluate: (attempts) => pacer.evaluateForSearch(attempts, forLater),
  room: () => pacer.searchRoom(forLater),
});

function searchFor(
  { skill, settings, models, goal: { constraints } }: Plan,
  { dataset, memory, proposer, pacer }: Prepared,
  { emit }: Tracker,
): Search {
  const { seed, iterations, goal } = settings;
  const shuffled = (tasks: Task[]): Task[] => seededOrder(tasks, seed, (task) => task.id);
  const train = shuffled(dataset.splits.train).slice(0, MOST_TRAIN_TASKS);
  const val = shuffled(dataset.splits.val).slice(0, MOST_VAL_TASKS);
  return {
    skill,
    train,
    val,
    seed,
    iterations,
    goal,
    proposer,
    emit,
    smallProposer: models.optimizer === LOCAL_MODEL,
    ownServer: endpointAt(settings.baseUrl).kind === "other",
    rejectedBefore: memory.rejected,
    lessons: memory.lessons,
    insights: memory.insights,
    population: memory.population,
    privateTasks: isPrivate(settings, dataset),
    ...spending(pacer, 2 * val.length),
    faultsOf: constraints([...train, ...val]),
  };
}

/** The free checks first, so that an invalid candidate neither costs money nor wears the holdout. */
async function prove(
  plan: Plan,
  prepared: Prepared,
  tracker: Tracker,
  search: Search,
  { text: candidate, files }: Candidate,
): Promise<Proof> {
  const { skill, settings } = plan;
  const { emit, signal, skillsCompared = 1 } = tracker;
  const faults = search.faultsOf(candidate, files);
  if (faults.length === 0 && (settings.gateCommand || settings.runTests)) {
    emit({ type: "stage", stage: "gate", detail: "running your check on a copy" });
    faults.push(...(await gateFaults(skill, { text: candidate, files }, settings, signal)));
  }
  if (faults.length > 0) return { verdict: "invalid", faults, holdout: null };
  if (isBeyondScores(skill, { text: candidate, files }, settings))
    return { verdict: "unproven", faults, holdout: null };

  const { dataset, evaluate, pacer } = prepared;
  const tasks = dataset.splits.holdout;
  const design = plan.goal.design(pacer.answersLeft(), tasks.length);
  emit({ type: "stage", stage: "holdout", detail: `comparing on ${design.tasks} unseen tasks` });
  // The journal as it is now: under another cap the same start can lead to another candidate, and another run may have ended.
  const earlierCandidates = candidatesJudged(testsOf(await readJournal(plan.workspace), skill), tasks, {
    baseline: digest(skill.text),
    evolved: candidateDigest(candidate, files),
    seed: settings.seed,
    evalModel: namesOf(plan).eval,
  });
  const tested = await runHoldout({
    baseline: { skillText: skill.text },
    candidate: { skillText: candidate, files },
    tasks,
    design,
    evaluate,
    earlierCandidates,
    skillsCompared,
  });
  const holdout = plan.goal.conclude(tested);
  refuseIfNothingScored([...holdout.arms.baseline, ...holdout.arms.candidate]);
  if (holdout.candidateScore !== null)
    emit({ type: "score", score: holdout.candidateScore, detail: `on ${holdout.pairs.length} holdout tasks` });
  return { verdict: holdout.verdict, faults, holdout };
}

function rejectedIn({ finalists, rejected }: SearchResult, winner: Candidate | undefined): RejectedEdit[] {
  const editsOf = (candidate: Candidate | undefined): RejectedEdit["edit"][] =>
    candidate?.kept.map(({ edit }) => edit) ?? [];
  const passedOver = [...new Set(finalists.flatMap(editsOf))].filter((edit) => !editsOf(winner).includes(edit));
  return [...rejected, ...passedOver.map((edit) => ({ edit, why: "it brought no gain on the validation tasks" }))];
}

async function evolveSkill(plan: Plan, context: RunContext): Promise<RunResult> {
  const { skill, settings } = plan;
  const startedAt = new Date();
  const tracker = track(plan, context, plan.estimate.calls);
  await fixIntent(plan);
  const prepared = await prepare(plan, tracker);

  const whole = withExamplesAllowed(searchFor(plan, prepared, tracker), plan, prepared.pacer);
  const scriptRepair = await repairAgainstGate(whole, settings, tracker.signal);
  const search = withScoredFiles(whole, plan, scriptRepair);
  tracker.emit({ type: "stage", stage: "search", detail: "running the skill as it is" });
  const found = await searchWith(plan.intent, search, plan.goal.optimize);
  saveGeneration(plan, prepared.key, found);
  const chosen = await plan.goal.choose({ ...search, ...spending(prepared.pacer, 0) }, found.finalists);
  const winner = withRepair(skill, chosen, scriptRepair);
  const proof: Proof = winner
    ? await prove(plan, prepared, tracker, search, winner)
    : { verdict: "unchanged", faults: [], holdout: null };

  const { dataset, pacer } = prepared;
  const baseline = versionKey({ skillText: skill.text });
  const onBaseline = pacer.rollouts.filter(
    ({ attempt }) => attempt.sample === "train/0" && versionKey(attempt) === baseline,
  );
  const record: RunRecord = {
    ...recordBasics(plan, prepared, tracker, startedAt),
    ...proof,
    ...outcomeOf(
      plan,
      proof,
      found.reproduction,
      onBaseline.map(({ rollout }) => rollout),
    ),
    evolvedText: winner?.text ?? skill.text,
    evolvedFiles: winner?.files ?? {},
    scriptRepair,
    optimizer: settings.optimizer,
    search: {
      rounds: found.rounds,
      stopped: found.stopped,
      cutByCap: found.stopped === OUT_OF_ROOM,
      trainScore: meanScore(onBaseline.map(({ rollout }) => rollout)),
    },
    kept: winner?.kept ?? [],
    rejected: rejectedIn(found, winner),
  };
  return saveRun(plan, { ...record, account: plan.goal.account(record) }, prepared.key, dataset.splits);
}

/** Carries out a plan: tasks, search, validation, the user's gate, the holdout, and the run folder. */
export function carryOut(plan: Plan, context: RunContext): Promise<RunResult> {
  const job = { what: "making the same run", key: plan.intent.key };
  return takingTurns(plan, job, context, () => evolveSkill(plan, context));
}
