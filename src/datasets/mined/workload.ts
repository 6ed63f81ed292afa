import { estimateTokens } from "../../core/tokens.ts";
import type { Skill } from "../../skills/skill.ts";
import { syntheticWorkload } from "../synthetic-size.ts";
import type { Workload } from "../task-plan.ts";
import type { Exchange } from "./exchanges.ts";

export const CONFIRM_BATCH = 8;
export const WORDING_BATCH = 4;
/** More rewordings of one request would teach a search that request, and nothing else. */
export const MOST_VARIANTS = 5;

const TOKENS_PER_CALL = { prompt: 500, completion: 150 };

/** What it is likely to take to add `missing` tasks, the exchanges among them. About half of the rest are variants. */
export function minedWorkload(skill: Skill, exchanges: Exchange[], missing: number): Workload {
  const searched = exchanges.filter(({ usedSkill }) => !usedSkill).length;
  const complaints = exchanges.flatMap((exchange) => exchange.complaints.map(({ text }) => text));
  const filler = Math.max(0, missing - exchanges.length);
  const parents = Math.min(filler, Math.ceil(exchanges.length / 2));
  const synthetic = syntheticWorkload(skill, filler - Math.min(parents * MOST_VARIANTS, Math.floor(filler * 0.6)));
  const calls =
    Math.ceil(searched / CONFIRM_BATCH) +
    Math.max(1, Math.ceil(complaints.length / CONFIRM_BATCH)) +
    Math.ceil(exchanges.filter(({ followUp }) => followUp).length / CONFIRM_BATCH) +
    Math.ceil(complaints.length / WORDING_BATCH) +
    parents;
  return {
    calls: synthetic.calls + calls,
    promptTokens: synthetic.promptTokens + calls * TOKENS_PER_CALL.prompt + 2 * estimateTokens(complaints.join()),
    completionTokens: synthetic.completionTokens + calls * TOKENS_PER_CALL.completion,
  };
}
