import type { Emit } from "../../core/events.ts";
import type { Criterion, SplitName, Splits, Task, ToolFixture } from "../../core/task.ts";
import type { Model } from "../../models/chat.ts";
import type { Skill } from "../../skills/skill.ts";
import { mapSplits, tasksIn } from "../splits.ts";
import { writeSyntheticTasks } from "../synthetic.ts";
import { unlessFailed } from "./batches.ts";
import { emptied } from "./recorded-tools.ts";
import { writeVariants } from "./variants.ts";

interface Gap {
  skill: Skill;
  saved: Splits;
  /** The real tasks that are being added. */
  real: Splits;
  shared: Criterion[];
  missing: Record<SplitName, number>;
  /** A task that was written before and is now gone was deleted by the user, or retired. */
  seen: ReadonlySet<string>;
  seed: number;
  goal: string | undefined;
  emit: Emit;
}

/** Each host has its own name for a tool, so new tasks get the set that most real ones have, not every set at once. */
function usualTools(tasks: Task[]): ToolFixture[] | undefined {
  const namesOf = (tools: ToolFixture[]): string => `${tools.map(({ name }) => name).sort()}`;
  const sets = tasks.flatMap(({ tools, source }) => (tools && source === "sessiondb" ? [tools] : []));
  const uses = (tools: ToolFixture[]): number => sets.filter((other) => namesOf(other) === namesOf(tools)).length;
  return sets.toSorted((a, b) => uses(b) - uses(a))[0]?.map(emptied);
}

/** New tasks with no parent. The writer is shown nothing of a holdout conversation. */
async function writeFresh(writer: Model, gap: Gap, count: number): Promise<Task[]> {
  const { skill, saved, real, shared, seen, seed, goal, emit } = gap;
  if (count === 0) return [];
  const open = [...saved.train, ...saved.val, ...real.train, ...real.val];
  const tools = usualTools(open);
  const like = [...open, ...saved.holdout.filter(({ source }) => source === "synthetic")].map((task) => ({
    ...task,
    criteria: shared,
    tools: tools ?? task.tools,
  }));
  const written = await writeSyntheticTasks(skill, writer, { count, seed, goal, emit, like }).catch(unlessFailed);
  if (!written) emit({ type: "notice", message: "The model could not write any synthetic task." });
  const taken = new Set([...seen, ...tasksIn(saved).map(({ id }) => id)]);
  return (written ?? []).filter(({ id }) => !taken.has(id)).map((task) => ({ ...task, criteria: shared }));
}

/** Train and val get variants of their own real tasks. The holdout, and whatever variants cannot fill, gets new tasks. */
export async function fillSplits(writer: Model, gap: Gap): Promise<Splits> {
  const { saved, real, missing, seen, seed } = gap;
  const vary = async (name: SplitName): Promise<Task[]> => {
    const varied = new Set(saved[name].flatMap(({ source, group }) => (source === "variant" ? [group] : [])));
    const waiting = saved[name].filter(({ source, group }) => source === "sessiondb" && !varied.has(group));
    const variants = await writeVariants(writer, [...real[name], ...waiting], missing[name], `variants:${seed}`);
    return variants.filter(({ id }) => !seen.has(id));
  };
  const [train, val] = await Promise.all([vary("train"), vary("val")]);
  const filler: Splits = { train, val, holdout: [] };
  const lack = mapSplits((name) => missing[name] - filler[name].length);
  const fresh = await writeFresh(writer, gap, lack.train + lack.val + lack.holdout);
  // Dealt in proportion, so that a shortfall leaves no split empty.
  const places = (["holdout", "train", "val"] as const)
    .flatMap((name) => Array.from({ length: lack[name] }, (_, index) => ({ name, turn: index / lack[name] })))
    .sort((a, b) => a.turn - b.turn);
  for (const [index, task] of fresh.entries()) filler[places[index]?.name ?? "holdout"].push(task);
  return filler;
}
