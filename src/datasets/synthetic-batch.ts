import { z } from "zod";
import { seededOrder } from "../core/hash.ts";
import { fieldsOf } from "../core/json.ts";
import { terms } from "../core/similarity.ts";
import type { Task, ToolFixture } from "../core/task.ts";
import { taskSchema } from "../core/task-schema.ts";
import type { Model } from "../models/chat.ts";
import { ask } from "../models/program.ts";
import { redactTask } from "./redact-task.ts";
import { listOf, textOf } from "./reply-shapes.ts";
import type { Design } from "./synthetic-design.ts";
import { exampleIn } from "./synthetic-examples.ts";

/** Batches run side by side and cannot see each other, so each task is assigned what sets it apart. */
export interface Assignment {
  kind: string;
  person: string;
  voice: string;
}

interface ToolResult {
  tool: string;
  argument: string;
  output: string;
}

const VOICES = ["terse", "chatty", "formal", "hurried", "detailed"];
/** Such as "[paste the notes here]", in place of the notes. JSON and log lines have quotes or digits. */
const PLACEHOLDER = /^[[<(（【][^\d\n"]*[\]>)）】]$/;
const TOKENS_PER_TASK = 900;

/** Every kind comes round in turn, and meets every person before any pair repeats. */
export function assignmentAt(index: number, design: Design, seed: string): Assignment {
  const pick = (options: string[], at: number): string => options[at % options.length] ?? "";
  const kinds = Math.max(1, design.kinds.length);
  const people = seededOrder(design.people, seed, (person) => person);
  const round = Math.floor(index / kinds);
  return {
    kind: pick(design.kinds, index),
    person: pick(people, (index % kinds) + round),
    voice: pick(VOICES, 2 * (index % kinds) + round),
  };
}

function instructions(language: string, withResults: boolean): string {
  const { pasted, withTool } = exampleIn(language);
  return [
    "Invent realistic messages that users send to an assistant, one for each line of the plan.",
    `pasted_text: the user's raw text or data, word for word, with invented names, numbers and dates. Empty if ${withResults ? "the tools supply it" : "the request needs none"}.`,
    "request: the user's own words. The user does not say how the answer should look.",
    withResults &&
      "tool_results: each tool call that the request needs, with its first argument and the raw, realistic data that it returns, with every fact that the answer needs.",
    "good_answer: the facts that a good answer gets right, in a sentence or two.",
    `\nExample, for a different assistant that scales recipes:\n${JSON.stringify({ messages: [withResults ? withTool : pasted] })}`,
    `\nNow write for the assistant below, in ${language}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The writer never sees the criteria, so no request can give them away. */
export async function writeBatch(
  design: Design,
  writer: Model,
  { assignments, sample }: { assignments: Assignment[]; sample: string },
): Promise<Task[]> {
  const plan = assignments
    .map(({ kind, person, voice }, index) => `${index + 1}. Invent ${kind}. The user is ${person}, and is ${voice}.`)
    .join("\n");
  const prompted = new Set(terms(`${design.brief} ${plan} ${exampleIn(design.language).pasted.pasted_text}`));
  const readers = design.tools.filter(({ writes }) => !writes);
  const { messages } = await ask(writer, {
    instructions: instructions(design.language, readers.length > 0),
    input: {
      assistant: design.brief,
      ...(readers.length > 0 && { tools: readers.map(signatureOf).join("\n") }),
      plan,
    },
    output: z.object({
      messages: listOf(messageShape(readers, design.needsText), assignments.length, assignments.length),
    }),
    maxTokens: TOKENS_PER_TASK * assignments.length,
    temperature: 0.9,
    sample,
  });

  return messages.slice(0, assignments.length).flatMap((message, index) => {
    const results = message.tool_results?.filter(({ output }) => output.trim()) ?? [];
    const [request, pasted] = [message.request.trim(), message.pasted_text.trim()];
    const hasMaterial = results.length > 0 || !(design.needsText || readers.length > 0) || isInvented(pasted, prompted);
    if (!request || !hasMaterial || PLACEHOLDER.test(pasted)) return [];
    const task = taskSchema.parse({
      task_input: request.includes(pasted) ? request : `${request}\n\n${pasted}`,
      expected_behavior: message.good_answer,
      criteria: design.criteria,
      source: "synthetic",
      category: assignments[index]?.kind,
      tools: design.tools.length > 0 ? design.tools.map((tool) => withResults(tool, results)) : undefined,
    });
    return redactTask(task);
  });
}

/** A weak writer hands back the words of its prompt in place of a text. */
function isInvented(pasted: string, prompted: Set<string>): boolean {
  const used = terms(pasted);
  return used.filter((term) => !prompted.has(term)).length > used.length / 3;
}

function messageShape(
  readers: ToolFixture[],
  needsText: boolean,
): z.ZodType<{ request: string; pasted_text: string; tool_results?: ToolResult[]; good_answer: string }> {
  const result = z.object({
    tool: z.enum(readers.map(({ name }) => name)),
    argument: textOf(0, 200),
    output: textOf(2, 4000),
  });
  // The text comes first: once it has written the request, a small model takes the text as given.
  const asked = { pasted_text: textOf(needsText && readers.length === 0 ? 60 : 0, 4000), request: textOf(6, 1000) };
  const answer = { good_answer: textOf(4, 400) };
  return readers.length > 0
    ? z.object({ ...asked, tool_results: listOf(result, 1, 4), ...answer })
    : z.object({ ...asked, ...answer });
}

function parametersOf({ parameters }: ToolFixture): string[] {
  return Object.keys(fieldsOf(parameters?.properties));
}

function signatureOf(tool: ToolFixture): string {
  return `${tool.name}(${parametersOf(tool).join(", ")}): ${tool.description ?? ""}`;
}

/** An agent seldom words a call as the writer did, so a call that matches none gets all that the tool knows. */
function withResults(tool: ToolFixture, results: ToolResult[]): ToolFixture {
  const own = results.filter((result) => result.tool === tool.name);
  const [key] = parametersOf(tool);
  if (own.length < 2 || !key) return { ...tool, calls: own.map(({ output }) => ({ result: output })) };
  const exact = own.map(({ argument, output }) => ({ arguments: { [key]: argument }, result: output }));
  const all = own.map(({ argument, output }) => `${argument}\n${output}`).join("\n\n");
  return { ...tool, calls: [...exact, { result: all }] };
}
