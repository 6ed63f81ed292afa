import { z } from "zod";
import { excerpt } from "../../core/excerpt.ts";
import { groupsOf } from "../../core/groups.ts";
import { languageOf } from "../../core/language.ts";
import { redact } from "../../core/secrets.ts";
import { textOf } from "../../datasets/reply-shapes.ts";
import type { Model } from "../../models/chat.ts";
import { ask } from "../../models/program.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Evidence } from "./evidence.ts";
import type { Described, Settled } from "./served.ts";
import { sharedWords, wordsOf } from "./topics.ts";

/** A skill, or an earlier draft, that may cover a kind of request. */
export interface Neighbour {
  name: string;
  description: string;
  /** Absent for a draft that was not merged. */
  skill?: Skill;
}

/** A model's reading of a kind of request. */
export interface Sizing {
  /** What the user brings and wants back. */
  job: string;
  name: string;
  callsForSkill: boolean;
  same?: Neighbour;
  overlapping?: Neighbour;
}

/** The nearest are described, and the others only named: words in common cannot find one in another language. */
const LISTED = { described: 30, named: 300, characters: 160 };
const NONE = "none";

const instructions = (
  language: string,
): string => `A user made these requests of an AI assistant, in different conversations. Do not answer them.
job: the one job that they all ask for: what the user brings and what they want back, in one sentence of ${language}. Leave out the details of any one request.
category: "repeatable job" if written instructions could help the assistant do it the user's way each time. Otherwise "small talk", "everyday programming", or "unrelated requests".
name: a name for the job, of two or three English words in lower case, joined by hyphens.
closest: the listed skill whose job is most like this one, in any language, or "${NONE}".
relation: "same job" if that skill already does what the requests ask. "variant" if it does this work on the same sort of material, but lacks what they ask for. Otherwise "different job".`;

function neighboursOf(text: string, library: Described[], settled: Settled[]): Neighbour[] {
  const asked = wordsOf(text);
  const nearestFirst = library
    .map(({ skill, words }) => ({ skill, shared: sharedWords(asked, words) }))
    .sort((a, b) => b.shared - a.shared)
    .map(({ skill }) => ({ name: skill.name, description: skill.description, skill }));
  const drafts = settled.flatMap(({ event: { action, skill: name }, description }) =>
    (action === "draft" || action === "fail") && name && !library.some(({ skill }) => skill.name === name)
      ? { name, description }
      : [],
  );
  const byName = groupsOf<Neighbour>([...drafts.reverse(), ...nearestFirst], ({ name }) => name);
  return [...byName.values()].flatMap(([first]) => first ?? []).slice(0, LISTED.named);
}

/** One call, before anything is drafted: whether the kind calls for a skill, and whether one exists. */
export async function sizeUp(
  model: Model,
  { input: { requests } }: Evidence,
  { library, settled, seed }: { library: Described[]; settled: Settled[]; seed: number },
): Promise<Sizing> {
  const neighbours = neighboursOf(requests, library, settled);
  const lines = neighbours.map(({ name, description }, index) =>
    index < LISTED.described ? `- ${name}: ${excerpt(redact(description), LISTED.characters)}` : `- ${name}`,
  );
  const reply = await ask(model, {
    instructions: instructions(languageOf(requests)),
    input: { skills: lines.join("\n") || NONE, requests },
    output: z.object({
      job: textOf(10, 300),
      category: z.enum(["repeatable job", "small talk", "everyday programming", "unrelated requests"]),
      name: textOf(3, 40),
      closest: z.enum([NONE, ...neighbours.map(({ name }) => name)]),
      relation: z.enum(["different job", "variant", "same job"]),
    }),
    maxTokens: 600,
    temperature: 0,
    sample: `size-up:${seed}`,
  });
  const closest = neighbours.find(({ name }) => name === reply.closest);
  return {
    job: redact(reply.job),
    name: reply.name,
    callsForSkill: reply.category === "repeatable job",
    same: reply.relation === "same job" ? closest : undefined,
    overlapping: reply.relation === "variant" ? closest : undefined,
  };
}
