import type { Task } from "../../src/core/task.ts";
import { sum } from "../../src/scoring/statistics.ts";
import type { Entrant } from "./course.ts";
import { type Lane, type Result, rival } from "./rival.ts";

const scoreOn = (lane: Lane, body: string, tasks: Task[]) => lane.score(tasks.map((task) => ({ body, task })));

function rewritePrompt(body: string, failed: Result[]): string {
  const examples = failed.map(({ request, answer, failures }) =>
    [`Request: ${request}`, `Answer: ${answer}`, ...failures.map((failure) => `Failed: ${failure}`)].join("\n"),
  );
  return `An assistant follows the skill below, and its answers failed some criteria.

<skill>
${body}
</skill>

<failures>
${examples.join("\n\n")}
</failures>

Write the whole skill again, with general rules that make its next answers pass. Keep the lines that are not at fault. Reply with the new skill alone.`;
}

/** Rewrites of `body`, each from all its failures on `tasks`; none when nothing failed. */
async function rewrites(lane: Lane, body: string, tasks: Task[], count: number): Promise<string[]> {
  const failed = (await scoreOn(lane, body, tasks)).filter(({ score }) => score < 1);
  if (failed.length === 0) return [];
  const replies = await Promise.all(Array.from({ length: count }, () => lane.complete(rewritePrompt(body, failed))));
  // A small model goes on to echo the rest of the prompt.
  return replies
    .map((reply) =>
      reply
        .split(/<\/skill>|<failures?>/)[0]
        .replace("<skill>", "")
        .trim(),
    )
    .filter(Boolean);
}

/** One rewrite from all the failures, taken on trust. Each further round rewrites the last, on the next tasks. */
export function rewrite({ trainTasks = Number.POSITIVE_INFINITY, rounds = 1 } = {}): Entrant {
  return rival(async (lane) => {
    const { train } = lane;
    const size = Math.min(trainTasks, train.length);
    let body = lane.body;
    for (let round = 0; round < rounds && !lane.outOfBudget(); round++) {
      const tasks = Array.from({ length: size }, (_, index) => train[(round * size + index) % train.length]);
      [body = body] = await rewrites(lane, body, tasks, 1);
      lane.choose(body);
    }
  });
}

/** The best of several rewrites and the baseline, on the validation tasks. */
export function bestOf(count: number, { trainTasks = Number.POSITIVE_INFINITY } = {}): Entrant {
  return rival(async (lane) => {
    const bodies = [lane.body, ...(await rewrites(lane, lane.body, lane.train.slice(0, trainTasks), count))];
    const results = await Promise.all(bodies.map((body) => scoreOn(lane, body, lane.val)));
    const totals = results.map((each) => sum(each.map(({ score }) => score)));
    lane.choose(bodies[totals.indexOf(Math.max(...totals))]);
  });
}
