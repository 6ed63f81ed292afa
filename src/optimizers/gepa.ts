import { AxGEPA, type AxGEPAAdapter, type AxGenOut, type AxOptimizerArgs, type AxProgrammable } from "@ax-llm/ax";
import { z } from "zod";
import { CallFailed, CapReached } from "../core/errors.ts";
import type { Task } from "../core/task.ts";
import { estimateTokens } from "../core/tokens.ts";
import { axService } from "../models/ax-service.ts";
import { ask } from "../models/program.ts";
import type { RejectedEdit } from "../reports/run-record.ts";
import { meanScore } from "../scoring/comparison.ts";
import { isScored, type Rollout } from "../scoring/evaluate.ts";
import { withBody } from "../skills/edits.ts";
import { describeFailures, describeSkill, failuresIn, WRITING_RULES } from "./feedback.ts";
import { OUT_OF_ROOM, proposerFailed, type Search, type SearchResult } from "./search.ts";
import { validationAttempts } from "./select.ts";

const INSTRUCTIONS = `You improve a skill: the instructions that an AI assistant follows. Its answers failed some criteria. Work out why, then write the whole skill again so that its next answers pass. Keep every line that is not at fault exactly as it is.
${WRITING_RULES}`;

const ITERATIONS = 10;
const MINIBATCH = 4;
const FINALISTS = 2;
const MOST_SET_ASIDE = 24;

/** One text that GEPA has tried. */
interface Version {
  text: string;
  validation?: Rollout[];
}

async function rewrite(search: Search, text: string, rollouts: Rollout[], round: number): Promise<string> {
  const reply = await ask(search.proposer, {
    instructions: INSTRUCTIONS,
    input: { ...describeSkill(search, text), ...describeFailures(failuresIn(rollouts.filter(isScored))) },
    output: z.object({ newSkill: z.string() }),
    maxTokens: 600 + Math.ceil(estimateTokens(text) * 1.5),
    temperature: 0.7,
    sample: `${search.seed}/gepa/${round}`,
  });
  return withBody(search.skill, reply.newSkill);
}

/** GEPA ranks its candidates on validation tasks, and with none it would keep nothing. */
function withValidationTasks(search: Search): Search {
  if (search.val.length > 0) return search;
  const count = Math.min(MOST_SET_ASIDE, Math.ceil(search.train.length / 3));
  return { ...search, val: search.train.slice(0, count), train: search.train.slice(count) };
}

/**
 * Ax's own GEPA over the whole body. Its one component holds an index into our archive rather than the text, because
 * AxGEPA falls back to a proposer of its own whenever ours returns the same string, and keeps nothing when it is stopped.
 */
export async function optimizeWithGepa(given: Search, minibatch = MINIBATCH): Promise<SearchResult> {
  const search = withValidationTasks(given);
  const baseline: Version = { text: search.skill.text };
  const versions = [baseline];
  const rejected: RejectedEdit[] = [];
  const unreadable: CallFailed[] = [];
  const tasks = [...search.train, ...search.val];
  const examples = (split: Task[]): { task: number }[] => split.map((task) => ({ task: tasks.indexOf(task) }));
  const versionOf = (candidate: Readonly<Record<string, string>>): Version =>
    versions[Number(candidate.version)] ?? baseline;
  let rounds = 0;
  // AxGEPA swallows what an adapter throws and goes on by its stock path, which starts at applyOptimizedComponents.
  let failure: unknown;
  const remember = (error: unknown): never => {
    failure ??= error;
    throw error;
  };
  const rethrow = (): never => {
    throw failure;
  };

  async function propose(parent: Version, rollouts: Rollout[]): Promise<string> {
    search.emit({ type: "stage", stage: "search", detail: `round ${++rounds}` });
    try {
      const text = await rewrite(search, parent.text, rollouts, rounds);
      const [fault] = search.faultsOf(text);
      if (!fault) return text;
      rejected.push({
        edit: { find: "", replace: `(the rewrite of round ${rounds})`, fixes: [], reason: "" },
        why: fault.message,
      });
    } catch (error) {
      if (!(error instanceof CallFailed)) throw error;
      unreadable.push(error);
    }
    // The parent's answers are cached, so this ties with it for free and is dropped.
    return parent.text;
  }

  const gepaAdapter: AxGEPAAdapter<{ task: number }, Rollout, Rollout> = {
    async evaluate(batch, candidate) {
      if (failure) rethrow();
      const version = versionOf(candidate);
      const chosen = batch.flatMap(({ task }) => tasks[task] ?? []);
      const validating = chosen.every((task) => search.val.includes(task));
      const attempts = validating
        ? validationAttempts(version.text, chosen)
        : chosen.map((task) => ({ skillText: version.text, task, sample: "train/0" }));
      const rollouts = await search.evaluate(attempts).catch(remember);
      const average = meanScore(rollouts) ?? 0;
      if (validating && chosen.length === search.val.length) {
        version.validation = rollouts;
        search.emit({ type: "score", score: average, detail: `on ${chosen.length} validation tasks` });
      }
      // GEPA needs a number for every task. A lost one takes the batch's mean, so that it moves nothing.
      return {
        outputs: rollouts,
        trajectories: rollouts,
        scores: rollouts.map((rollout) => (isScored(rollout) ? rollout.score : average)),
      };
    },
    make_reflective_dataset: (_candidate, batch) => ({ version: batch.trajectories ?? [] }),
    async propose_new_texts(candidate, dataset) {
      const text = await propose(versionOf(candidate), dataset.version ?? []).catch((error: unknown) => {
        failure ??= error;
        return baseline.text;
      });
      return { version: String(versions.push({ text }) - 1) };
    },
  };
  const program = {
    getOptimizableComponents: () => [{ key: "version", kind: "instruction", current: "0" }],
    applyOptimizedComponents: (): void => (failure ? rethrow() : undefined),
    forward: rethrow,
  } as unknown as AxProgrammable<{ task: number }, AxGenOut>;

  const settings: AxOptimizerArgs & { paretoSetSize: number } = {
    studentAI: axService(search.proposer),
    numTrials: search.iterations ?? ITERATIONS,
    minibatchSize: Math.min(minibatch, search.train.length),
    earlyStoppingTrials: Number.POSITIVE_INFINITY,
    paretoSetSize: search.val.length,
    seed: search.seed + 1,
  };
  const options = { gepaAdapter, validationExamples: examples(search.val), maxMetricCalls: Number.MAX_SAFE_INTEGER };
  await new AxGEPA(settings).compile(program, examples(search.train), rethrow, options).catch((error: unknown) => {
    failure ??= error;
  });
  if (failure && !(failure instanceof CapReached)) throw failure;
  if (rounds > 0 && unreadable.length === rounds) throw proposerFailed(unreadable[0]);

  const scoreOf = ({ validation = [] }: Version): number => meanScore(validation) ?? 0;
  const finalists = versions
    .filter((version) => version.text !== baseline.text && scoreOf(version) > scoreOf(baseline))
    .sort((a, b) => scoreOf(b) - scoreOf(a))
    // With no validation tasks of the run's own to choose by, the best is the choice.
    .slice(0, given.val.length > 0 ? FINALISTS : 1);
  return {
    finalists: finalists.map(({ text }) => ({ text, kept: [] })),
    rejected,
    rounds,
    stopped: failure ? OUT_OF_ROOM : "it reached its last round",
  };
}
