import { seededOrder } from "../../core/hash.ts";
import type { Task } from "../../core/task.ts";
import type { Rollout, Scored } from "../../scoring/evaluate.ts";
import type { Search } from "../search.ts";
import { type Example, ExampleWriter, mayBeShown, withBlock } from "./examples.ts";

const MOST_EXAMPLES = 6;
const SET_SIZES = [2, 4, 1, 3];
/** Two of these, and some instructions, fit in what any skill may grow by. */
const LONGEST_EXAMPLE = 600;

/** Tasks that the skill failed teach most, and one example for each answer covers more labels than two alike. */
function mostTeaching(examples: Example[], surveyed: Scored[]): Example[] {
  const scoreOn = (task: Task): number => surveyed.find((rollout) => rollout.task === task)?.score ?? 0;
  const hardestFirst = examples.toSorted((a, b) => scoreOn(a.task) - scoreOn(b.task));
  const isRepeat = (example: Example): number =>
    Number(hardestFirst.find(({ answer }) => answer === example.answer) !== example);
  return hardestFirst.toSorted((a, b) => isRepeat(a) - isRepeat(b));
}

/** Worked examples that break no constraint. At least half the training tasks are left to test them on. */
export async function bootstrap(search: Search, surveyed: Scored[]): Promise<Example[]> {
  if (search.privateTasks) return [];
  const { skill } = search;
  const writer = new ExampleWriter(skill);
  const usable = (rollouts: Rollout[]): Example[] =>
    rollouts
      .flatMap((rollout) => writer.from(rollout))
      .filter(({ text }) => text.length <= LONGEST_EXAMPLE)
      .filter(({ text }) => search.faultsOf(withBlock(skill, skill.text, writer.block([text]))).length === 0);

  const wanted = Math.min(MOST_EXAMPLES, Math.floor(search.train.length / 2));
  const unsolved = surveyed
    .filter((rollout) => rollout.score < 1 && writer.from(rollout).length === 0)
    .map(({ task }) => task)
    .filter((task) => mayBeShown(task) && task.task_input.length < LONGEST_EXAMPLE)
    .slice(0, Math.min(wanted, Math.floor(search.room() / 5)));
  const second = await search.evaluate(
    unsolved.map((task) => ({ skillText: writer.coachedFor(task), task, sample: "train/coached" })),
  );
  return mostTeaching(usable([...surveyed, ...second]), surveyed).slice(0, wanted);
}

/** Different blocks of a few sizes, none longer than `room` characters. */
export function exampleBlocks(search: Search, examples: Example[], room: number): string[] {
  const writer = new ExampleWriter(search.skill);
  const blocks = SET_SIZES.flatMap((size, index) => {
    const order = index === 0 ? examples : seededOrder(examples, `${search.seed}/${index}`, ({ task }) => task.id);
    const chosen: string[] = [];
    for (const { text } of order) {
      if (chosen.length < size && writer.block([...chosen, text]).length <= room) chosen.push(text);
    }
    return chosen.length > 0 ? [writer.block(chosen.sort())] : [];
  });
  return [...new Set(blocks)];
}
