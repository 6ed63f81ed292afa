import { type Reading, revise, rewritten, rulesIn } from "./proposer.ts";
import { chance, conventionsIn, type World, word } from "./world.ts";

/** What the simulated models read of a request. */
export interface Prompt {
  system: string;
  user: string;
  /** The properties of the reply's JSON Schema, when one was asked for. */
  // biome-ignore lint/suspicious/noExplicitAny: a schema of any depth
  fields?: Record<string, any>;
}

export const part = (user: string, name: string): string =>
  new RegExp(`<${name}>\\n([^]*?)\\n</${name}>`).exec(user)?.[1] ?? "";

function judge(world: World, { user }: Prompt, draw: unknown) {
  const answer = part(user, "answer");
  const grades = part(user, "criteria")
    .split("\n")
    .map((line) => {
      // The self-test names no convention; of its three answers, only the good one has the room number.
      const selfTest = part(user, "request").includes("204");
      return [
        line.split(":")[0],
        selfTest ? { reason: "Read.", met: answer.includes("204") } : world.grade(answer, line, [draw, line]),
      ];
    });
  return Object.fromEntries(grades);
}

/** The conventions that the feedback says were missed, each with the criteria that failed for it. */
function missed(user: string): Map<string, string[]> {
  const reasons = new Map([...user.matchAll(/^Failed (\S+): (.*)$/gm)].map(([, id, reason]) => [id, reason]));
  const criteria = new Map<string, string[]>();
  for (const [, id, statement] of part(user, "failingCriteria").matchAll(/^- (\S+) \(.*?\): (.*)$/gm)) {
    const named = conventionsIn(statement);
    for (const name of named.length > 1 ? conventionsIn(reasons.get(id) ?? "") : named)
      criteria.set(name, [...(criteria.get(name) ?? []), id]);
  }
  return criteria;
}

const readingOf = (user: string): Reading => ({
  skill: part(user, "skill"),
  missed: [...missed(user).keys()],
  room: Number(part(user, "charactersYouMayAdd") || Number.POSITIVE_INFINITY),
});

function edits(world: World, { user }: Prompt, draw: unknown) {
  const failures = missed(user);
  const all = [...failures.values()];
  const claims = (convention: string) =>
    chance(world.seed, draw, convention, "aim") < world.settings.misaimed
      ? all[Math.floor(chance(world.seed, draw, convention, "at") * all.length)]
      : failures.get(convention);
  return revise(world, readingOf(user), draw).map(({ find, replace, conventions }) => ({
    find,
    replace,
    fixes: [...new Set(conventions.flatMap(claims))],
    reason: `Answers missed ${conventions.join(", ")}.`,
  }));
}

function design(world: World) {
  const [complete, correct, format, faithful, ...more] = world.conventions
    .slice(-6)
    .map((name) => `Does the answer follow ${name}?`);
  const list = (count: number, noun: string) =>
    Array.from({ length: count }, (_, index) => `${noun} ${word(noun, index)}`);
  const criteria = { complete, correct, format, faithful, more };
  return {
    brief: "Users ask for documents.",
    input: "request only",
    criteria,
    request_kinds: list(4, "kind"),
    people: list(6, "user"),
    tools: [],
  };
}

function messages(count: number, draw: unknown) {
  return Array.from({ length: count }, (_, index) => ({
    pasted_text: "",
    request: `Write about ${Array.from({ length: 8 }, (_, at) => word(draw, index, at)).join(" ")}.`,
    good_answer: "A document in the house style.",
  }));
}

/** Plays whichever role the prompt asks for. `draw` should differ from call to call. */
export function reply(world: World, prompt: Prompt, draw: unknown): string {
  const { fields } = prompt;
  if (!fields) return world.answer(prompt.system, prompt.user, draw);
  if (fields.c1) return JSON.stringify(judge(world, prompt, draw));
  if (fields.edits) return JSON.stringify({ edits: edits(world, prompt, draw) });
  if (fields.newSkill) return JSON.stringify({ newSkill: rewritten(world, readingOf(prompt.user), draw) });
  if (fields.rules) return JSON.stringify({ rules: revise(world, readingOf(prompt.user), draw).flatMap(rulesIn) });
  if (fields.summary) return JSON.stringify({ summary: "Users ask for documents, each with a few conventions." });
  if (fields.brief) return JSON.stringify(design(world));
  if (fields.messages) return JSON.stringify({ messages: messages(fields.messages.minItems, [world.seed, draw]) });
  throw new Error(`No simulated role writes ${Object.keys(fields).join(", ")}`);
}

/** A handler for `startProvider`. Equal requests get new draws, in the order that they arrive. */
export function worldHandler(world: World) {
  const seen = new Map<number, number>();
  return (request: {
    system: string;
    user: string;
    response_format?: { json_schema: { schema: { properties: Prompt["fields"] } } };
  }): string => {
    const key = chance(request.system, request.user);
    seen.set(key, (seen.get(key) ?? 0) + 1);
    const { system, user } = request;
    return reply(world, { system, user, fields: request.response_format?.json_schema.schema.properties }, [
      key,
      seen.get(key),
    ]);
  };
}
