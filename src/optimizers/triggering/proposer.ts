import { z } from "zod";
import { excerpt } from "../../core/excerpt.ts";
import { languageOf } from "../../core/language.ts";
import { distinct, listOf, textOf } from "../../datasets/reply-shapes.ts";
import { ask } from "../../models/program.ts";
import type { RejectedEdit } from "../../reports/run-record.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { isOwnRequest } from "../../scoring/pick-runner.ts";
import { HERMES_SHOWS, type Library, listingOf, shownDescription } from "../../skills/library.ts";
import type { SkillHost } from "../../skills/skill.ts";
import { WRITING_RULES } from "../feedback.ts";
import type { Search } from "../search.ts";

const PROPOSALS = 3;
const SHOWN = { mistakes: 10, rivals: 12, rejections: 9, body: 4000 };

const INSTRUCTIONS = `An AI assistant picks a skill for each request, and sees only each skill's name and description. It picked wrongly for some requests. Write ${PROPOSALS} different descriptions for this skill, so that it is picked for its own requests and for no others.
Say what the skill does and when to use it, in the words that users type. Claim only what the skill really does, and name every job of it, also those that no example shows. Use no < or >.
${WRITING_RULES}`;

const LENGTH_ADVICE: Partial<Record<SkillHost, string>> = {
  hermes: `The assistant sees only the first ${HERMES_SHOWS} characters. Put the telling words first, and stay within that length.`,
  openclaw: "One line of under 160 characters, or 50 in Chinese.",
};

/** What a proposer is told in one round. */
export interface TriggerBrief {
  description: string;
  mistakes: Scored[];
  rejected: RejectedEdit[];
  round: number;
}

export async function proposeDescriptions(search: Search, library: Library, brief: TriggerBrief): Promise<string[]> {
  const { skill, others } = library;
  const listed = (own: boolean, say: (mistake: Scored) => string): string =>
    brief.mistakes
      .filter(({ task }) => isOwnRequest(task) === own)
      .slice(0, SHOWN.mistakes)
      .map((mistake) => `- ${JSON.stringify(excerpt(mistake.task.task_input, 240))}${say(mistake)}`)
      .join("\n");
  const involved = new Set(brief.mistakes.flatMap(({ task, answer }) => [task.category, answer.text]));
  const input = {
    skill: `${skill.name}\n${excerpt(skill.text.slice(skill.bodyStart).trim(), SHOWN.body)}`,
    descriptionAsSeen: shownDescription(skill.host, { ...skill, description: brief.description }),
    otherSkills: listingOf(skill.host, others.filter(({ name }) => involved.has(name)).slice(0, SHOWN.rivals)),
    ownRequestsThatItMissed: listed(true, ({ answer }) => ` went to ${answer.text}`),
    otherRequestsThatItTook: listed(false, () => ""),
    rejectedDescriptions: brief.rejected
      .slice(-SHOWN.rejections)
      .map(({ edit, why }) => `- ${JSON.stringify(excerpt(edit.replace, 300))}: ${why}`)
      .join("\n"),
    form: `In ${languageOf(skill.text)}. ${LENGTH_ADVICE[skill.host] ?? "One to three sentences."}`,
  };
  const { descriptions } = await ask(search.proposer, {
    instructions: INSTRUCTIONS,
    input: Object.fromEntries(Object.entries(input).filter(([, value]) => value)),
    output: z.object({ descriptions: listOf(textOf(8, 600), PROPOSALS, PROPOSALS) }),
    maxTokens: 1500,
    temperature: 0.7,
    sample: `${search.seed}/descriptions/${brief.round}`,
  });
  return distinct(descriptions.map((text) => text.replace(/[\s\p{Cc}]+/gu, " "))).slice(0, PROPOSALS);
}
