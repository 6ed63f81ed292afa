import { z } from "zod";
import type { Task } from "../../core/task.ts";
import { fingerprint } from "../../core/task-fingerprint.ts";
import type { Model } from "../../models/chat.ts";
import { ask } from "../../models/program.ts";
import { isCorrection } from "../../sessions/corrections.ts";
import { distinct, listOf, textOf } from "../reply-shapes.ts";
import { unlessFailed } from "./batches.ts";
import { isChinese } from "./phrases.ts";
import { keywords } from "./search.ts";
import { MOST_VARIANTS } from "./workload.ts";

/** Only this much of a request's first paragraph is reworded. What it pastes below stays as it is. */
const OPENING_CHARACTERS = 400;
/** Addresses, paths, numbers and placeholders, which tool results and criteria depend on. */
const FACTS = /https?:\/\/[!-~]*\w|[\w~.-]*\/[\w./-]*\w|\d+/g;
const LEAST_SHARED = 0.3;

const INSTRUCTIONS = `Reword a user's message in several ways: terse, chatty, formal, hurried. Each version asks for exactly the same thing, in the same language and script, and keeps every name, number and link. Do not answer the message, and do not say how the answer should look.

Example: "Scale my lemon cake for 12 people" -> {"versions": ["lemon cake, 12 people, scale it", "Hi! Could you scale my lemon cake so that it feeds 12?"]}`;

const openingOf = (request: string): string => request.split(/\n\s*\n|\n(?=```)|(?<=[:：])\n/, 1)[0] ?? "";

/** The parent's tools and criteria must still fit, so a version that strays is dropped. */
function asksTheSame(version: string, original: string): boolean {
  const factsOf = (text: string): string =>
    distinct(text.match(FACTS) ?? [])
      .sort()
      .join(" ");
  const [before, after] = [new Set(keywords(original)), new Set(keywords(version))];
  const shared = [...before].filter((term) => after.has(term)).length;
  return (
    isChinese(version) === isChinese(original) &&
    factsOf(version) === factsOf(original) &&
    shared >= LEAST_SHARED * before.size &&
    version.length <= 40 + 2 * original.length &&
    !isCorrection(version)
  );
}

async function variantsOf(writer: Model, parent: Task, count: number, sample: string): Promise<Task[]> {
  const opening = openingOf(parent.task_input);
  const reply = await ask(writer, {
    instructions: INSTRUCTIONS,
    input: { message: opening, versionsWanted: String(count) },
    output: z.object({ versions: listOf(textOf(2, 60 + 3 * opening.length), count, count) }),
    maxTokens: 100 + count * (100 + 3 * opening.length),
    temperature: 0.8,
    sample,
  }).catch(unlessFailed);
  return distinct(reply?.versions ?? [])
    .slice(0, count)
    .filter((version) => asksTheSame(version, opening))
    .map((version) => {
      const task = { ...parent, task_input: version + parent.task_input.slice(opening.length), source: "variant" };
      return { ...task, id: `variant-${fingerprint(task).slice(0, 10)}` };
    });
}

/** Up to `count` rewordings of the tasks, spread evenly. Each keeps its parent's group, context, tools and criteria. */
export async function writeVariants(writer: Model, tasks: Task[], count: number, sample: string): Promise<Task[]> {
  const parents = tasks.filter(({ task_input }) => openingOf(task_input).length <= OPENING_CHARACTERS);
  const written = await Promise.all(
    parents.map((parent, index) => {
      const share = Math.min(MOST_VARIANTS, Math.ceil((count - index) / parents.length));
      return share > 0 ? variantsOf(writer, parent, share, sample) : [];
    }),
  );
  const prints = new Set(tasks.map(fingerprint));
  return written.flat().filter((task) => !prints.has(fingerprint(task)) && prints.add(fingerprint(task)));
}
