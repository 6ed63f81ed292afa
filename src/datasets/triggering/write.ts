import { z } from "zod";
import { CallFailed, ProviderError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { excerpt } from "../../core/excerpt.ts";
import { seededOrder } from "../../core/hash.ts";
import { languageOf } from "../../core/language.ts";
import { redact } from "../../core/secrets.ts";
import { nearDuplicateGroups, terms } from "../../core/similarity.ts";
import type { Task } from "../../core/task.ts";
import { fingerprint } from "../../core/task-fingerprint.ts";
import type { Model } from "../../models/chat.ts";
import { ask } from "../../models/program.ts";
import { sum } from "../../scoring/statistics.ts";
import type { Library } from "../../skills/library.ts";
import type { Skill } from "../../skills/skill.ts";
import { listOf, textOf } from "../reply-shapes.ts";
import type { Workload } from "../task-plan.ts";

const BATCH = 10;
const NEIGHBOURS = 5;
const OWN_EXCERPT = 3000;
const STYLES = [
  "short and casual",
  "with concrete details, such as names, files or dates",
  "stating a problem and not the solution",
  "polite, with a sentence of background",
  "terse commands",
  "questions",
];

const COMMON = "Each is one message that a user would really type, and differs from the rest. None names a skill.";
const INSTRUCTIONS = {
  own: `Write requests that this skill is meant for. Cover all that it does, and use the user's words and not the skill's. ${COMMON}`,
  neighbour: `Write requests that this skill is meant for, and that the other skill is not, though they may share words with it. ${COMMON}`,
  none: `Think of a different job, which this skill does not do, but which has a word or a subject in common with it. Write requests for that job only. ${COMMON}`,
};

/** The skill that a batch of requests belongs to; null for requests that merely sound like this one's. */
type Owner = Skill | null;

/** The body too, since the description is what is in doubt. */
const portrait = (skill: Skill, length: number): string =>
  excerpt(redact(`${skill.name}: ${skill.description}\n${skill.text.slice(skill.bodyStart).trim()}`), length);

/** The skills that share the most rare words with this one, and so are the likeliest to be mixed up with it. */
function neighboursOf({ skill, others }: Library): Skill[] {
  const wordsOf = ({ name, text }: Skill): Set<string> => new Set(terms(`${name} ${text.slice(0, OWN_EXCERPT)}`));
  const [own, all] = [[...wordsOf(skill)], others.map(wordsOf)];
  const rarity = own.map((word) => Math.log((all.length + 1) / (all.filter((words) => words.has(word)).length || 1)));
  const likeness = all.map(
    (words) => sum(rarity.filter((_, index) => words.has(own[index] ?? ""))) / Math.sqrt(words.size || 1),
  );
  return [...others.keys()]
    .sort((a, b) => (likeness[b] ?? 0) - (likeness[a] ?? 0))
    .slice(0, NEIGHBOURS)
    .flatMap((index) => others[index] ?? []);
}

/** Half of the requests are the skill's own. The rest go round its neighbours. */
function batchesFor(library: Library, count: number): { owner: Owner; size: number }[] {
  const dealt = (owners: Owner[], total: number): { owner: Owner; size: number }[] => {
    const length = Math.max(Math.ceil(total / BATCH), Math.min(owners.length, Math.floor(total / 2)));
    return Array.from({ length }, (_, index) => ({
      owner: owners[index % owners.length] ?? null,
      size: Math.floor((total + index) / length),
    }));
  };
  const own = Math.ceil(count / 2);
  return [...dealt([library.skill], own), ...dealt([...neighboursOf(library), null], count - own)];
}

export function triggerWorkload(count: number): Workload {
  const calls = 2 * Math.ceil(count / BATCH);
  return { calls, promptTokens: calls * 900, completionTokens: count * 40 };
}

async function writeBatch(
  skill: Skill,
  owner: Owner,
  size: number,
  style: string,
  writer: Model,
  sample: string,
): Promise<Task[]> {
  const kind = owner === skill ? "own" : owner ? "neighbour" : "none";
  const { requests } = await ask(writer, {
    instructions: INSTRUCTIONS[kind],
    input: {
      skill: portrait(owner ?? skill, kind === "own" ? OWN_EXCERPT : 1200),
      ...(kind === "neighbour" && { otherSkill: portrait(skill, 500) }),
      wanted: `${size} requests in ${languageOf(skill.text)}, ${style}`,
    },
    output: z.object({
      ...(kind === "none" && { differentJob: textOf(3, 100).optional() }),
      requests: listOf(textOf(8, 400), size, size),
    }),
    maxTokens: 200 + 120 * size,
    temperature: 0.9,
    sample,
  });
  return requests
    .map((request) => redact(request.trim()))
    .filter(Boolean)
    .slice(0, size)
    .map((task_input) => ({
      id: `t-${fingerprint({ task_input }).slice(0, 10)}`,
      task_input,
      expected_behavior: String(kind === "own"),
      source: "synthetic",
      category: owner?.name ?? "no skill",
    }));
}

/** A writer drifts back to the skill that it has just read, so each label has to survive a reading that is blind to it. */
async function confirmed(skill: Skill, tasks: Task[], writer: Model, draw: string): Promise<Task[]> {
  const mixed = seededOrder(tasks, draw, ({ id }) => id);
  const batches = Array.from({ length: Math.ceil(mixed.length / BATCH) }, async (_, index) => {
    const batch = mixed.slice(index * BATCH, (index + 1) * BATCH);
    const verdicts = await ask(writer, {
      instructions: "For each request, say whether this skill is meant for it.",
      input: {
        skill: portrait(skill, OWN_EXCERPT),
        requests: batch.map(({ task_input }, at) => `r${at + 1}: ${JSON.stringify(task_input)}`).join("\n"),
      },
      output: z.object(Object.fromEntries(batch.map((_task, at) => [`r${at + 1}`, z.boolean()]))),
      maxTokens: 300,
      temperature: 0,
      sample: `triggers:${draw}:check`,
    });
    return batch.filter((task, at) => String(verdicts[`r${at + 1}`]) === task.expected_behavior);
  });
  return (await Promise.all(batches)).flat();
}

/** Writes up to `count` requests, each marked true if the skill should be picked for it. */
export async function writeTriggerTasks(
  library: Library,
  writer: Model,
  { count, draw, emit }: { count: number; draw: string; emit: Emit },
): Promise<Task[]> {
  const failures: CallFailed[] = [];
  let done = 0;
  const batches = batchesFor(library, count).map(async ({ owner, size }, index) => {
    const style = STYLES[index % STYLES.length] ?? "";
    const written = await writeBatch(library.skill, owner, size, style, writer, `triggers:${draw}:${index}`).catch(
      (error: unknown) => {
        if (!(error instanceof CallFailed)) throw error;
        failures.push(error);
        return [];
      },
    );
    done += size;
    emit({ type: "progress", done, total: count });
    return written;
  });
  const written = (await Promise.all(batches)).flat();
  // A request that was written both for this skill and for another has no right answer.
  const unique = nearDuplicateGroups(written.map(({ task_input }) => task_input)).flatMap((group) => {
    const alike = group.flatMap((index) => written[index] ?? []);
    return new Set(alike.map((task) => task.expected_behavior)).size === 1 ? alike.slice(0, 1) : [];
  });
  const tasks = await confirmed(library.skill, unique, writer, draw);
  if (new Set(tasks.map((task) => task.expected_behavior)).size < 2) {
    throw new ProviderError(
      `The model could not write both requests for the skill and near misses. ${failures[0]?.message ?? ""}`,
      {
        hint: "Choose a stronger --eval-model, or pass your own with --dataset-path.",
      },
    );
  }
  if (tasks.length < count)
    emit({ type: "notice", message: `The model wrote ${tasks.length} usable requests of ${count}.` });
  return tasks;
}
