import { CallFailed } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import { digest } from "../core/hash.ts";
import { nearDuplicateGroups } from "../core/similarity.ts";
import type { Criterion, Task, ToolFixture } from "../core/task.ts";
import { materialOf } from "../core/task-fingerprint.ts";
import type { Model } from "../models/chat.ts";
import type { Skill } from "../skills/skill.ts";
import { assignmentAt, writeBatch } from "./synthetic-batch.ts";
import { type Design, designTasks } from "./synthetic-design.ts";
import { BATCH_SIZE } from "./synthetic-size.ts";

export interface SyntheticOptions {
  count: number;
  seed: number;
  /** The user's aim in their own words; it steers the criteria. */
  goal?: string;
  emit: Emit;
  /** Existing tasks: the new ones take their shared criteria and tools, and differ from them. */
  like?: Task[];
}

/** A trial batch, the rest, and two top-ups. */
const ROUNDS = 4;

/** Writes up to `count` tasks; fewer, with a notice, if the writer keeps failing or repeating itself. */
export async function writeSyntheticTasks(skill: Skill, writer: Model, options: SyntheticOptions): Promise<Task[]> {
  const { count, seed, emit, like = [] } = options;
  const design = inherit(await designTasks(skill, writer, options), like);
  const draw = digest(seed, like.map(({ id }) => id).sort());
  const failures: CallFailed[] = [];
  let tasks: Task[] = [];
  let assigned = 0;
  let size = BATCH_SIZE;

  for (let round = 0; round < ROUNDS && tasks.length < count; round++) {
    const missing = round === 0 ? Math.min(count, size) : count - tasks.length;
    let done = tasks.length;
    const batches = Array.from({ length: Math.ceil(missing / size) }, async (_, index) => {
      const length = Math.min(size, missing - index * size);
      const assignments = Array.from({ length }, () => assignmentAt(assigned++, design, draw));
      const sample = `tasks:${draw}:${round}:${index}`;
      try {
        return await writeBatch(design, writer, { assignments, sample });
      } catch (error) {
        if (!(error instanceof CallFailed)) throw error;
        failures.push(error);
        return [];
      } finally {
        done += length;
        emit({ type: "progress", done, total: count });
      }
    });
    const written = (await Promise.all(batches)).flat();
    const kept = novel(written, [...like, ...tasks]);
    tasks = [...tasks, ...kept];
    // A small model fills a batch with copies of its first task, so it does better with one task a call.
    if (kept.length < written.length / 2) size = 1;
  }

  const [failure] = failures;
  if (tasks.length === 0 && failure) throw failure;
  if (tasks.length < count) {
    const cause = failure ? `failed calls: ${failures.length} (${failure.message})` : "the rest were repeats or empty";
    emit({ type: "notice", message: `The model wrote ${tasks.length} usable tasks of ${count}; ${cause}` });
  }
  return tasks;
}

function inherit(design: Design, like: Task[]): Design {
  if (like.length === 0) return design;
  const criteria = sharedCriteria(like);
  const tools = new Map<string, ToolFixture>();
  for (const tool of like.flatMap((task) => task.tools ?? [])) tools.set(tool.name, { ...tool, calls: [] });
  return { ...design, criteria: criteria.length > 0 ? criteria : design.criteria, tools: [...tools.values()] };
}

/** Those that most of the tasks have, word for word. A label is one task's answer, however common. */
export function sharedCriteria(tasks: Task[]): Criterion[] {
  const uses = new Map<string, { criterion: Criterion; count: number }>();
  for (const criterion of tasks.flatMap((task) => task.criteria ?? [])) {
    const key = digest(criterion.id, criterion.text, criterion.check);
    uses.set(key, { criterion, count: (uses.get(key)?.count ?? 0) + 1 });
  }
  return [...uses.values()]
    .filter(({ criterion, count }) => count > tasks.length / 2 && criterion.check?.op !== "equals")
    .map(({ criterion }) => criterion);
}

/** The written tasks that are like no known task, and like no written task before them. */
function novel(written: Task[], known: Task[]): Task[] {
  const all = [...known, ...written];
  const firsts = new Set(nearDuplicateGroups(all.map(materialOf)).map(([first]) => first));
  const ids = new Set(known.map(({ id }) => id));
  return written.filter(({ id }, index) => firsts.has(known.length + index) && !ids.has(id) && ids.add(id));
}
