import { z } from "zod";
import { CallFailed } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import { languageOf } from "../core/language.ts";
import { redact } from "../core/secrets.ts";
import type { Criterion, ToolFixture } from "../core/task.ts";
import type { Model } from "../models/chat.ts";
import { ask } from "../models/program.ts";
import type { Skill } from "../skills/skill.ts";
import { distinct, listOf, textOf } from "./reply-shapes.ts";
import { exampleIn } from "./synthetic-examples.ts";
import { DESIGN_EXCERPT_CHARS, usesTools } from "./synthetic-size.ts";

/** What all of a skill's synthetic tasks share. Batches are written from this, without the skill. */
export interface Design {
  language: string;
  brief: string;
  kinds: string[];
  people: string[];
  /** Every request comes with a text to work on. */
  needsText: boolean;
  /** A bare question gets its id from the task schema. */
  criteria: (Criterion | string)[];
  tools: ToolFixture[];
}

const MAX_EXTRA_CRITERIA = 2;
const MAX_TOOLS = 5;
/** Short enough for a context of 8,000 tokens, in Chinese too. */
const SHORT_EXCERPT_CHARS = 3000;

const question = textOf(8, 300);

const plan = z.object({
  brief: textOf(10, 900),
  input: z.enum(["pasted text", "request only"]),
  // Given a plain list, a small model writes one question four times over, or a question and its opposite.
  criteria: z.object({
    complete: question,
    correct: question,
    format: question,
    faithful: question,
    more: listOf(question, 0, MAX_EXTRA_CRITERIA),
  }),
  request_kinds: listOf(textOf(4, 160), 4, 8),
  people: listOf(textOf(4, 100), 6, 12),
});

const tool = z.object({
  name: textOf(2, 40),
  description: textOf(4, 200),
  parameters: listOf(textOf(1, 30), 0, 4),
  action: z.enum(["reads", "writes"]),
});

const planWithTools = plan.extend({ tools: listOf(tool, 0, MAX_TOOLS) });

const EXAMPLE_TOOLS: z.infer<typeof tool>[] = [
  { name: "get_recipe", description: "Returns a saved recipe", parameters: ["title"], action: "reads" },
  { name: "print_recipe", description: "Prints a recipe", parameters: ["text"], action: "writes" },
];

function instructions(language: string, hasGoal: boolean, withTools: boolean): string {
  return [
    "Plan a test of an AI assistant that has the user's skill. Do not follow the skill.",
    "brief: what users bring and what they want back, for a colleague who will invent requests without seeing the skill. Keep what the skill says their input looks like, and leave out how the answer must look.",
    'input: "pasted text" if users must paste in a text or data to work on.',
    "criteria: yes/no questions about the answer, where yes is good. Each tests one outcome that users of this skill care about, and fits every request. A careless answer should fail some. The judge sees only the request, tool results and the answer, so spell out any format or limit and never mention the skill. Put up to two other outcomes that matter under more.",
    hasGoal && "At least two criteria must test the owner's goal.",
    "request_kinds: common kinds of request first, then hard ones and edge cases.",
    "people: varied users, each with a concrete subject.",
    withTools &&
      'tools: those that the assistant must call, named as in the skill; none if it can work from the message alone. action is "reads" if the tool returns information, "writes" if it only sends, saves or changes something.',
    `\nExample, for a different skill that scales recipes:\n${JSON.stringify({ ...exampleIn(language).plan, ...(withTools && { tools: EXAMPLE_TOOLS }) })}`,
    `\nNow plan for the user's skill. Write in ${language}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The one call that reads the skill. */
export async function designTasks(
  skill: Skill,
  writer: Model,
  { seed, goal, emit }: { seed: number; goal?: string; emit: Emit },
): Promise<Design> {
  const body = redact(`${skill.name}: ${skill.description}\n\n${skill.text.slice(skill.bodyStart).trim()}`);
  const language = languageOf(body);
  const withTools = usesTools(skill);
  const output: z.ZodType<z.infer<typeof plan> & { tools?: z.infer<typeof tool>[] }> = withTools ? planWithTools : plan;
  const askWith = (chars: number): Promise<z.infer<typeof output>> =>
    ask(writer, {
      instructions: instructions(language, Boolean(goal), withTools),
      input: { skill: [...body].slice(0, chars).join(""), ...(goal && { ownerGoal: redact(goal) }) },
      output: output.refine((reply) => questionsOf(reply).length >= 3, "Each criterion must be a different question"),
      maxTokens: 2000,
      temperature: 0.4,
      sample: `design:${seed}`,
    });
  const reply = await askWith(DESIGN_EXCERPT_CHARS).catch((error: unknown) => {
    const tooLong = error instanceof CallFailed && error.reason === "too-long";
    if (!tooLong || body.length <= SHORT_EXCERPT_CHARS) throw error;
    const part = `its first ${SHORT_EXCERPT_CHARS.toLocaleString("en")} characters`;
    emit({
      type: "notice",
      message: `The skill is too long for the model that writes tasks, so they are planned from ${part}`,
    });
    return askWith(SHORT_EXCERPT_CHARS);
  });

  const tools = new Map((reply.tools ?? []).map(toFixture).map((fixture) => [fixture.name, fixture]));
  return {
    language,
    brief: distinct([skill.description, reply.brief]).map(redact).join("\n"),
    kinds: distinct(reply.request_kinds),
    people: distinct(reply.people),
    needsText: reply.input === "pasted text",
    criteria: questionsOf(reply),
    tools: [...tools.values()].slice(0, MAX_TOOLS),
  };
}

function questionsOf({ criteria: { more, ...fixed } }: z.infer<typeof plan>): string[] {
  return distinct([...Object.values(fixed), ...more.slice(0, MAX_EXTRA_CRITERIA)]);
}

function toFixture({ name, description, parameters, action }: z.infer<typeof tool>, index: number): ToolFixture {
  const names = distinct(parameters.map((parameter, at) => identifier(parameter) || `argument_${at + 1}`));
  return {
    name: identifier(name) || `tool_${index + 1}`,
    description,
    parameters: { type: "object", properties: Object.fromEntries(names.map((key) => [key, { type: "string" }])) },
    ...(action === "writes" && { writes: true }),
    calls: [],
  };
}

/** Providers refuse any other characters in the name of a tool or a parameter. */
function identifier(name: string): string {
  return (name.match(/[\w-]+/g) ?? []).join("_").slice(0, 64);
}
