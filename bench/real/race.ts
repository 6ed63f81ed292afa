import type { Task } from "../../src/core/task.ts";
import { chatRunner } from "../../src/scoring/chat-runner.ts";
import { evaluator, isScored } from "../../src/scoring/evaluate.ts";
import { modelJudge } from "../../src/scoring/judge.ts";
import { sum } from "../../src/scoring/statistics.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { axGepa } from "../race/ax-gepa.ts";
import { bestOf, rewrite } from "../race/controls.ts";
import type { Entrant, Spend, Trace } from "../race/course.ts";
import { gepa, skillOpt } from "../race/entrants.ts";
import { product } from "../race/product.ts";
import { modelsFor, type Server } from "./client.ts";
import { PROPOSER, skillPathOf, splitsOf, TRACKS, type Track } from "./tracks.ts";

/** A whole batch waits at the server together, so that its skill is read once. */
const CONCURRENCY = 32;
/** The product's holdout takes five answers a task, so it gets only the first of the test tasks. */
const HOLDOUT_TASKS = 6;

export const OURS = "edits";

export const ENTRANTS: Record<string, (track: Track) => Entrant> = {
  rewrite: ({ shown }) => rewrite({ trainTasks: 2 * shown }),
  gepa: ({ shown }) => gepa({ minibatch: shown, selection: "current_best" }),
  skillopt: ({ shown }) => skillOpt({ editBudget: 4, trainTasks: 2 * shown, metric: "soft" }),
  "ax-gepa": ({ shown }) => axGepa({ minibatch: shown }),
  "best-of-3": ({ shown }) => bestOf(3, { trainTasks: 2 * shown }),
  [OURS]: () => product(),
};

export interface Run {
  /** The skill that it returned. */
  text: string;
  /** The score on each test task, with that skill and with the original. */
  scores: number[];
  baseline: number[];
  search: Spend;
  /** What it had spent when it first chose that skill. */
  found: Spend;
  proposals: { made: number; cutOff: number };
  holdout?: Spend;
  verdict?: Trace["verdict"];
}

async function scoresOf(server: Server, id: string, seed: number, skillText: string, tasks: Task[]): Promise<number[]> {
  const { models } = modelsFor(server, TRACKS[id]);
  const runner = await chatRunner(await loadSkill(skillPathOf(id)), models.eval, TRACKS[id].answerTokens);
  const evaluate = evaluator(runner, modelJudge(models.judge), seed, () => {});
  const rollouts = await evaluate(tasks.map((task) => ({ skillText, task, sample: "holdout/0" })));
  return rollouts.map((rollout) => {
    if (!isScored(rollout)) throw new Error(`${rollout.task.id} has no score: ${rollout.reason}`);
    return rollout.score;
  });
}

export async function race(server: Server, id: string, name: string, seed: number): Promise<Run> {
  const track = TRACKS[id];
  const splits = await splitsOf(id, seed);
  const { models, calls } = modelsFor(server, track);
  const { points, search, holdout, verdict } = await ENTRANTS[name](track)({
    skillPath: skillPathOf(id),
    splits: { ...splits, holdout: splits.holdout.slice(0, HOLDOUT_TASKS) },
    seed,
    models,
    budget: track.budget,
    concurrency: CONCURRENCY,
    options: { baseUrl: server.url, model: PROPOSER, evalModel: track.evalModel, maxAnswerTokens: track.answerTokens },
  });
  const timed = (spend: Spend, from = 0): Spend => ({
    tokens: spend.tokens,
    calls: spend.calls,
    dollars: spend.dollars,
    seconds: sum(calls.slice(from, from + spend.calls).map(({ seconds }) => seconds)),
  });
  const { text } = points.at(-1);
  const proposals = calls.filter(({ role }) => role === "optimizer");
  return {
    text,
    baseline: await scoresOf(server, id, seed, points[0].text, splits.holdout),
    scores: await scoresOf(server, id, seed, text, splits.holdout),
    search: timed(search),
    found: timed(points.find((point) => point.text === text)),
    proposals: { made: proposals.length, cutOff: proposals.filter(({ cutOff }) => cutOff).length },
    holdout: holdout && timed(holdout, search.calls),
    verdict,
  };
}
