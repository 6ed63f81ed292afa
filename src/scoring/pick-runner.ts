import { z } from "zod";
import type { Task } from "../core/task.ts";
import type { Model } from "../models/chat.ts";
import { ask } from "../models/program.ts";
import { descriptionIn } from "../skills/description.ts";
import { type Library, listingOf } from "../skills/library.ts";
import { requestInContext } from "./request.ts";
import { type Runner, TEMPERATURE } from "./runner.ts";

/** The ids of the two criteria that grade a pick. */
export const OWN_REQUEST = "own-request";
export const NEAR_MISS = "near-miss";

export const isOwnRequest = ({ criteria }: Task): boolean => criteria?.[0]?.id === OWN_REQUEST;

const NO_SKILL = "(none)";
const INSTRUCTIONS = `You are an assistant with a list of skills. Do not answer the request. Name the one skill that you would load for it, or "${NO_SKILL}" if none of them fits.`;

/** Its answer is the name of the skill that the model picks, seeing only what the host would list. */
export function pickRunner({ skill, others }: Library, model: Model): Runner {
  const names = [skill, ...others].map(({ name }) => name).sort();
  const output = z.object({ skill: z.enum([...names, NO_SKILL]) });
  const listings = new Map<string | null, string>();

  function listingWith(skillText: string | null): string {
    const own = skillText === null ? [] : [{ ...skill, description: descriptionIn(skillText) || skill.description }];
    const listing = listings.get(skillText) ?? listingOf(skill.host, [...own, ...others]);
    listings.set(skillText, listing);
    return listing;
  }

  return async (skillText, task, sample) => {
    const input = { skills: listingWith(skillText), request: requestInContext(task) };
    const step = { instructions: INSTRUCTIONS, input, output, maxTokens: 100, temperature: TEMPERATURE, sample };
    return { text: (await ask(model, step)).skill, steps: [], tokens: null };
  };
}
