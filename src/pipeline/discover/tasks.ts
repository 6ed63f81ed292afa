import { CallFailed } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { terms } from "../../core/similarity.ts";
import type { Criterion, Splits, Task } from "../../core/task.ts";
import { readExchanges } from "../../datasets/mined/exchanges.ts";
import { candidatesIn } from "../../datasets/mined/turns.ts";
import { protectHoldout } from "../../datasets/split.ts";
import { sharedCriteria, writeSyntheticTasks } from "../../datasets/synthetic.ts";
import type { Model } from "../../models/chat.ts";
import type { Skill } from "../../skills/skill.ts";
import { demandOf, type Evidence } from "./evidence.ts";
import { idOf, type Request } from "./requests.ts";

/** What a dataset needs to be run at all. */
const FEWEST = { train: 2, holdout: 2 };

/** Words running that no two texts share by chance. */
const QUOTED_TERMS = 6;

/** A criterion that quotes what only one request holds can be met on no other task. A correction's words are a rule. */
function isAboutOne({ text = "" }: Criterion, shown: Request[]): boolean {
  const own = terms(text);
  const runs = own.slice(QUOTED_TERMS - 1).map((_, start) => own.slice(start, start + QUOTED_TERMS).join(" "));
  const holders = (texts: string[], run: string): number =>
    texts.filter((each) => terms(each).join(" ").includes(run)).length;
  const [requests, remarks] = [shown.map((request) => request.text), shown.flatMap((request) => request.remarks)];
  return runs.some((run) => holders(requests, run) === 1 && holders(remarks, run) === 0);
}

/** The requests in full, with the tool results that were recorded for them. */
async function realTasks(demand: Skill, requests: Request[]): Promise<Task[]> {
  const said = requests.flatMap((request) => request.said ?? []);
  const candidates = candidatesIn(
    said.map(({ conversation }) => conversation),
    demand,
  ).filter((candidate) => said.some(({ turn }) => turn === candidate.turn));
  return (await readExchanges(demand, candidates, [])).exchanges.map(({ task }) => task);
}

/** The requests that the drafter saw are the training tasks. Up to half of the holdout is real ones that it did not. */
export async function writeTasks(
  writer: Model,
  { job, evidence, count, seed, emit }: { job: string; evidence: Evidence; count: number; seed: number; emit: Emit },
): Promise<Splits> {
  const demand = demandOf(job, evidence);
  const real = await realTasks(demand, evidence.keptBack.slice(0, Math.floor(count / 2)));
  const seen = [...new Map(evidence.shown.map((request) => [request.text, request])).values()];
  const spare = Math.max(0, FEWEST.train - seen.length);
  const written = await writeSyntheticTasks(demand, writer, { count: count - real.length + spare, seed, emit });
  const criteria = sharedCriteria(written).filter((criterion) => !isAboutOne(criterion, evidence.shown));
  const train = seen.map((request) => ({ id: `real-${idOf(request)}`, task_input: request.text, source: "sessiondb" }));
  const graded = (tasks: Task[]): Task[] => tasks.map((task) => ({ ...task, criteria }));
  const given = {
    train: [...graded(train), ...graded(written.slice(0, spare))],
    val: [],
    holdout: [...graded(real), ...graded(written.slice(spare))],
  };
  // What is nearly a request that the drafter saw is no test of the draft.
  const { splits } = protectHoldout(given, new Map());
  if (criteria.length > 0 && splits.holdout.length >= FEWEST.holdout) return splits;
  throw new CallFailed("empty", "The model wrote too few usable tasks to test the draft on.");
}
