import { z } from "zod";
import { CallFailed } from "../../core/errors.ts";
import { excerpt } from "../../core/excerpt.ts";
import { languageOf } from "../../core/language.ts";
import { ask } from "../../models/program.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Failure } from "../feedback.ts";
import type { Search } from "../search.ts";
import type { Brief } from "./proposer.ts";

const MOST_RULES = 8;

const ENGLISH_EXAMPLES = `Check: Weights are in grams, such as "200 g"
{"rule": "Always give weights in grams, such as \\"200 g\\"."}

Check: It is not written in capital letters
{"rule": "Do not write in capital letters."}

Check: The answer is exactly "dessert"
Request: How do I bake a lemon cake?
{"rule": "For questions about cakes and sweets, answer exactly \\"dessert\\"."}`;

const CHINESE_EXAMPLES = `Check: 以「祝用餐愉快」結尾
{"rule": "回答一定要以「祝用餐愉快」結尾。"}

Check: 列出烹調時間
{"rule": "回答一定要列出烹調時間。"}`;

function instructions(language: string): string {
  return `An assistant's answer failed a check. Write one rule for the assistant, in ${language}, so that its answers pass the check from now on. The rule is a direct order and keeps every detail of the check.

${language.includes("Chinese") ? CHINESE_EXAMPLES : ENGLISH_EXAMPLES}`;
}

async function ruleFor(
  search: Search,
  { criterion, statement, failed, of }: Failure,
  { round, surveyed }: Brief,
): Promise<Edit> {
  // A criterion that only some tasks have needs a rule that says when it applies.
  const request = of < surveyed ? failed[round % failed.length]?.task.task_input : undefined;
  const { rule } = await ask(search.proposer, {
    instructions: instructions(languageOf(search.skill.text.slice(search.skill.bodyStart))),
    input: { check: statement, ...(request && { request: excerpt(request, 300) }) },
    output: z.object({ rule: z.string().meta({ minLength: 6, maxLength: 200 }) }),
    maxTokens: 300,
    temperature: 0.7,
    sample: `${search.seed}/rule/${round}`,
  });
  return {
    find: "",
    replace: `- ${rule.trim()}`,
    fixes: [criterion],
    reason: `${failed.length} of ${of} answers failed: ${statement}`,
  };
}

/**
 * Proposing as the embedded model can do it: one new rule a call, for one criterion. Shown the skill and whole answers,
 * it edits the answers instead, so it never changes or removes a line.
 */
export async function proposeRules(search: Search, brief: Brief): Promise<Edit[]> {
  const results = await Promise.allSettled(
    brief.failures.slice(0, MOST_RULES).map((failure) => ruleFor(search, failure, brief)),
  );
  const errors = results.flatMap((result): unknown[] => (result.status === "rejected" ? [result.reason] : []));
  const fatal = errors.find((error) => !(error instanceof CallFailed) || errors.length === results.length);
  if (fatal) throw fatal;
  return results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}
