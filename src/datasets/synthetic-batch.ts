import { z } from "zod";
import { seededOrder } from "../core/hash.ts";
import type { Task, ToolFixture } from "../core/task.ts";
import { taskSchema } from "../core/task-schema.ts";
import type { Model } from "../models/chat.ts";
import { ask } from "../models/program.ts";
import { redactTask } from "./redact-task.ts";
import { listOf, textUpTo } from "./reply-shapes.ts";
import { isRecord } from "./rows.ts";
import type { Design } from "./synthetic-design.ts";

/** Batches run side by side and cannot see each other, so each task is assigned what sets it apart. */
export interface Assignment {
  kind: string;
  topic: string;
  voice: string;
}

interface ToolResult {
  tool: string;
  argument: string;
  output: string;
}

const VOICES = ["terse", "chatty", "formal", "hurried", "detailed"];
const TOKENS_PER_TASK = 900;

/** Every kind comes round in turn, and meets every topic before any pair repeats. */
export function assignmentAt(index: number, design: Design, seed: string): Assignment {
  const pick = (options: string[], at: number): string => options[at % options.length] ?? "";
  const kinds = Math.max(1, design.kinds.length);
  const topics = seededOrder(design.topics, seed, (topic) => topic);
  const round = Math.floor(index / kinds);
  return {
    kind: pick(design.kinds, index),
    topic: pick(topics, (index % kinds) + round),
    voice: pick(VOICES, 2 * (index % kinds) + round),
  };
}

function instructions(language: string, count: number, withResults: boolean): string {
  return [
    `Invent ${count} realistic message${count > 1 ? "s" : ""} from users to the assistant described below, one for each line of the plan. Write in ${language}.`,
    "request: what the user types, in their own words, with specific names, numbers and dates. The user does not say how the answer should look.",
    withResults
      ? "pasted_text: any text that the user pastes in, written out in full; empty if the tools supply it."
      : "pasted_text: the text or data that the user wants worked on, written out in full with invented details, never a placeholder; empty if the request needs none.",
    withResults &&
      "tool_results: what each tool call that this request needs returns: raw, realistic data with invented details, not a description of it. argument is the call's first argument.",
    "good_answer: one or two sentences on what a good answer to this message gets right.",
  ]
    .filter(Boolean)
    .join("\n");
}

/** The writer never sees the criteria, so no request can give them away. */
export async function writeBatch(
  design: Design,
  writer: Model,
  batch: { assignments: Assignment[]; avoid: string[]; sample: string },
): Promise<Task[]> {
  const { assignments, avoid, sample } = batch;
  const readers = design.tools.filter(({ writes }) => !writes);
  const { messages } = await ask(writer, {
    instructions: instructions(design.language, assignments.length, readers.length > 0),
    input: {
      assistant: design.brief,
      ...(readers.length > 0 && { tools: readers.map(signatureOf).join("\n") }),
      ...(avoid.length > 0 && { takenAlready: avoid.join("\n") }),
      plan: assignments
        .map(({ kind, topic, voice }, index) => `${index + 1}. A ${voice} user. Situation: ${kind}. Subject: ${topic}.`)
        .join("\n"),
    },
    output: z.object({ messages: listOf(messageShape(readers), assignments.length, assignments.length) }),
    maxTokens: TOKENS_PER_TASK * assignments.length,
    temperature: 0.9,
    sample,
  });

  return messages.slice(0, assignments.length).flatMap((message, index) => {
    const results = message.tool_results?.filter(({ output }) => output.trim()) ?? [];
    const [request, pasted] = [message.request.trim(), message.pasted_text.trim()];
    if (!request || (readers.length > 0 && results.length === 0 && !pasted)) return [];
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

function messageShape(
  readers: ToolFixture[],
): z.ZodType<{ request: string; pasted_text: string; tool_results?: ToolResult[]; good_answer: string }> {
  const result = z.object({
    tool: z.enum(readers.map(({ name }) => name)),
    argument: textUpTo(200, "The call's first argument"),
    output: textUpTo(4000, "The data returned"),
  });
  const asked = { request: textUpTo(1000, "The user's words"), pasted_text: textUpTo(4000, "Pasted text, or empty") };
  const answer = { good_answer: textUpTo(500, "What a good answer gets right") };
  return readers.length > 0
    ? z.object({ ...asked, tool_results: listOf(result, 1, 4), ...answer })
    : z.object({ ...asked, ...answer });
}

function parametersOf({ parameters }: ToolFixture): string[] {
  return isRecord(parameters?.properties) ? Object.keys(parameters.properties) : [];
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
