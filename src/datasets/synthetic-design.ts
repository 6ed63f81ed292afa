import { z } from "zod";
import { CallFailed } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import { digest } from "../core/hash.ts";
import { redact } from "../core/secrets.ts";
import { languageOf } from "../core/similarity.ts";
import type { Criterion, ToolFixture } from "../core/task.ts";
import type { Model } from "../models/chat.ts";
import { ask } from "../models/program.ts";
import type { Skill } from "../skills/skill.ts";
import { distinct, listOf, textUpTo } from "./reply-shapes.ts";
import { DESIGN_EXCERPT_CHARS, usesTools } from "./synthetic-size.ts";

/** What all of a skill's synthetic tasks share. Batches are written from this, without the skill. */
export interface Design {
  language: string;
  brief: string;
  kinds: string[];
  topics: string[];
  criteria: Criterion[];
  tools: ToolFixture[];
}

const MAX_CRITERIA = 6;
const MAX_TOOLS = 5;
/** Short enough for a context of 8,000 tokens, in Chinese too. */
const SHORT_EXCERPT_CHARS = 3000;

const plan = z.object({
  brief: textUpTo(900, "What users bring and what they want back"),
  criteria: listOf(textUpTo(300, "A yes/no question about the answer"), 4, MAX_CRITERIA),
  request_kinds: listOf(textUpTo(160, "A kind of request"), 4, 8),
  topics: listOf(textUpTo(80, "A concrete subject"), 6, 12),
});

const tool = z.object({
  name: textUpTo(40, "snake_case"),
  description: textUpTo(200, "What it does"),
  parameters: listOf(textUpTo(30, "A parameter's name"), 0, 4),
  action: z.enum(["reads", "writes"]),
});

const planWithTools = plan.extend({ tools: listOf(tool, 0, MAX_TOOLS) });

function instructions(language: string, hasGoal: boolean, withTools: boolean): string {
  return [
    `You plan a test of an AI assistant that has the skill below. Do not follow the skill. Write in ${language}.`,
    "brief: two to four sentences for a colleague who will invent test requests without seeing the skill: what users bring, and what they want back. Leave out how the answer must look.",
    `criteria: 4 to 6 different yes/no questions about the assistant's answer, such as "Does the answer ...?". Yes means good. Each tests one outcome that the user cares about, given the skill's purpose, and fits every request. A careless answer should fail some. The judge sees only the request, tool results and the answer, so spell out any format or limit and never mention the skill.`,
    hasGoal && "At least two criteria must test the owner's goal.",
    "request_kinds: different situations in which users need this skill: common ones first, then hard ones and edge cases.",
    "topics: varied, concrete subjects that the requests could be about, a few words each.",
    withTools &&
      'tools: the tools that the assistant must call, named as in the skill; none if it can work from the message alone. action is "reads" if the tool returns information, "writes" if it only sends, saves or changes something.',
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
  const body = redact(`# ${skill.name}\n${skill.description}\n\n${skill.text.slice(skill.bodyStart).trim()}`);
  const language = languageOf(body);
  const withTools = usesTools(skill);
  const output: z.ZodType<z.infer<typeof plan> & { tools?: z.infer<typeof tool>[] }> = withTools ? planWithTools : plan;
  const askWith = (chars: number): Promise<z.infer<typeof output>> =>
    ask(writer, {
      instructions: instructions(language, Boolean(goal), withTools),
      input: { skill: [...body].slice(0, chars).join(""), ...(goal && { ownerGoal: redact(goal) }) },
      output: output.refine(({ criteria }) => distinct(criteria).length >= 3, "Give at least 4 different criteria"),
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
    topics: distinct(reply.topics),
    criteria: distinct(reply.criteria)
      .slice(0, MAX_CRITERIA)
      .map((text) => ({ id: `c-${digest(text).slice(0, 6)}`, text })),
    tools: [...tools.values()].slice(0, MAX_TOOLS),
  };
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
