import { excerpt } from "../../core/excerpt.ts";
import { languageOf } from "../../core/language.ts";
import type { ChatMessage } from "../../models/chat.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Failure } from "../feedback.ts";
import type { Search } from "../search.ts";
import { bearsOn } from "./panel.ts";
import { type Brief, gathered } from "./proposer.ts";

const MOST_RULES = 8;

const INSTRUCTIONS =
  "An assistant's answer failed a check. Write one rule for the assistant, so that its answers pass the check from now on. The rule is a direct order and keeps every detail of the check.";

/** The model copies the form of its examples, so each kind of rule has its own. */
const EXAMPLES: Record<"english" | "chinese" | "label", [failure: string, rule: string][]> = {
  english: [
    ['Check: Weights are in grams, such as "200 g"', 'Always give weights in grams, such as "200 g".'],
    ["Check: It is one paragraph alone, with no heading", "Reply with one paragraph alone. Do not add a heading."],
  ],
  chinese: [
    ["Check: 以「祝用餐愉快」結尾", "回答一定要以「祝用餐愉快」結尾。"],
    ["Check: 列出烹調時間", "回答一定要列出烹調時間。"],
  ],
  label: [
    [
      'Check: The answer is exactly "sweet_dish"\nRequest: How do I bake a lemon cake?',
      "When the request is about cakes or sweets, reply with only: sweet_dish",
    ],
    [
      'Check: The answer is exactly "oven_fault"\nRequest: My oven will not heat up.',
      "When the request is about a broken oven, reply with only: oven_fault",
    ],
  ],
};

async function ruleFor(
  search: Search,
  { criterion, statement, failed, of }: Failure,
  { attempt }: Brief,
): Promise<Edit[]> {
  // A criterion that only some tasks have needs a rule that says when it applies.
  const isShared = search.train.every((task) => bearsOn(task, [criterion]));
  const request = isShared ? undefined : failed[attempt % failed.length]?.task.task_input;
  const isChinese = languageOf(search.skill.text).includes("Chinese");
  const examples = EXAMPLES[isChinese ? "chinese" : request && statement.includes('exactly "') ? "label" : "english"];
  // Plain text, because asked for JSON it writes rules that demand JSON.
  const { text } = await search.proposer({
    messages: [
      { role: "system", content: [INSTRUCTIONS, ...search.insights].join("\n") },
      ...examples.flatMap(([failure, rule]): ChatMessage[] => [
        { role: "user", content: failure },
        { role: "assistant", content: rule },
      ]),
      { role: "user", content: `Check: ${statement}${request ? `\nRequest: ${excerpt(request, 300)}` : ""}` },
    ],
    maxTokens: 100,
    temperature: attempt === 1 ? 0 : 0.7,
    sample: `${search.seed}/rule/${attempt}`,
  });
  const [rule = ""] = text
    .trim()
    .replace(/^[-*] /, "")
    .split("\n");
  // JSON or a fence is no rule.
  if (/^([{[`]|$)/.test(rule)) return [];
  const reason = `${failed.length} of ${of} answers failed: ${statement}`;
  return [{ find: "", replace: `- ${rule}`, fixes: [criterion], reason }];
}

/**
 * Proposing as a small model can do it: one new rule a call, for one criterion. Shown the skill and whole answers,
 * it edits the answers instead, so it never changes or removes a line.
 */
export async function proposeRules(search: Search, brief: Brief): Promise<Edit[]> {
  return gathered(brief.failures.slice(0, MOST_RULES).map((failure) => ruleFor(search, failure, brief)));
}
