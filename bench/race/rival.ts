import { CallFailed } from "../../src/core/errors.ts";
import { criteriaOf, type Task } from "../../src/core/task.ts";
import { estimateTokens } from "../../src/core/tokens.ts";
import type { Model, Role } from "../../src/models/chat.ts";
import { chatRunner } from "../../src/scoring/chat-runner.ts";
import { type Evaluate, evaluator, isScored, type Rollout } from "../../src/scoring/evaluate.ts";
import { describeCriterion } from "../../src/scoring/grade.ts";
import { modelJudge } from "../../src/scoring/judge.ts";
import { requestInContext } from "../../src/scoring/request.ts";
import { withBody } from "../../src/skills/edits.ts";
import { loadSkill } from "../../src/skills/load.ts";
import type { Skill } from "../../src/skills/skill.ts";
import { type Course, type Entrant, NOTHING, type Point } from "./course.ts";
import { Meter } from "./meter.ts";

const ANSWER_TOKENS = 2048;

/** A graded answer as a rival's proposer may read it. */
export interface Result {
  request: string;
  answer: string;
  score: number;
  /** For each criterion missed, what it asks and what the judge said. */
  failures: string[];
}

/** What a rival works with. It edits the body of the skill; the frontmatter stays, as in the product. */
export interface Lane {
  skill: Skill;
  body: string;
  train: Task[];
  val: Task[];
  seed: number;
  proposer: Model;
  /** The product's own runner and judge. */
  evaluate: Evaluate;
  /** Grades bodies on tasks, all at once. A pair that was graded before is free. */
  score(pairs: { body: string; task: Task }[]): Promise<Result[]>;
  /** One plain prompt to the optimizer model; empty when the reply was unusable. */
  complete(prompt: string): Promise<string>;
  /** Records the body that the rival would return if it were stopped now. */
  choose(body: string): void;
  outOfBudget(): boolean;
}

function resultOf(rollout: Rollout): Result {
  const request = requestInContext(rollout.task);
  // The peers need a number for every task, and their own adapters give a failed call zero.
  if (!isScored(rollout)) return { request, answer: "", score: 0, failures: [rollout.reason] };
  const statements = new Map(criteriaOf(rollout.task).map((each) => [each.id, describeCriterion(each)]));
  const calls = rollout.answer.steps.map((step) => `Tool ${step.name} ${step.arguments} gave ${step.result}`);
  return {
    request,
    answer: [...calls, rollout.answer.text].join("\n"),
    score: rollout.score,
    failures: rollout.grades
      .filter(({ met }) => !met)
      .map(({ criterion, reason }) => [...new Set([statements.get(criterion), reason])].join(": ")),
  };
}

async function openLane(course: Course, meter: Meter, points: Point[]): Promise<Lane> {
  const { seed, splits, options } = course;
  const skill = await loadSkill(course.skillPath);
  const body = skill.text.slice(skill.bodyStart).trim();
  const model =
    (role: Role): Model =>
    (request) =>
      meter.call(role, request).reply;
  const runner = await chatRunner(skill, model("eval"), options?.maxAnswerTokens ?? ANSWER_TOKENS);
  const evaluate = evaluator(runner, modelJudge(model("judge")), seed, () => {});
  const proposer = model("optimizer");
  const graded = new Map<string, { text: string; results: Map<Task, Promise<Result>> }>();
  let prompts = 0;

  function versionOf(candidate: string) {
    if (!graded.has(candidate)) graded.set(candidate, { text: withBody(skill, candidate), results: new Map() });
    return graded.get(candidate);
  }

  function grade(candidate: string, task: Task): Promise<Result> {
    const { text, results } = versionOf(candidate);
    const attempt = { skillText: text, task, sample: splits.val.includes(task) ? "val/0" : "train/0" };
    if (!results.has(task))
      results.set(
        task,
        evaluate([attempt]).then(([rollout]) => resultOf(rollout)),
      );
    return results.get(task);
  }

  async function complete(content: string): Promise<string> {
    try {
      const reply = await proposer({
        messages: [{ role: "user", content }],
        maxTokens: 1000 + 2 * estimateTokens(body),
        temperature: 0.7,
        sample: `${seed}/prompt/${prompts++}`,
      });
      return reply.text;
    } catch (error) {
      if (error instanceof CallFailed) return "";
      throw error;
    }
  }

  points.push({ ...NOTHING, text: skill.text });
  return {
    skill,
    body,
    train: splits.train,
    val: splits.val,
    seed,
    proposer,
    evaluate,
    complete,
    score: (pairs) => Promise.all(pairs.map((pair) => grade(pair.body, pair.task))),
    choose: (candidate) => void points.push({ ...meter.spent, text: versionOf(candidate).text }),
    outOfBudget: () => meter.spent.tokens >= course.budget,
  };
}

/** Makes an entrant of a search that reports its choices to a lane. */
export function rival(search: (lane: Lane) => Promise<void>): Entrant {
  return async (course) => {
    const meter = new Meter(course);
    const points: Point[] = [];
    await search(await openLane(course, meter, points));
    return { points, search: meter.spent };
  };
}
