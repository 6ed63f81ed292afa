import { languageOf } from "../../core/language.ts";
import type { ChatMessage } from "../../models/chat.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Search } from "../search.ts";
import { type Brief, gathered } from "./proposer.ts";
import { BLANK, holds, type Kind, type Need, needsOf } from "./rule-needs.ts";

const MOST_RULES = 8;
/** Figures, blanks and quoted text. */
const SPECIFICS = /\w*\d\w*|_{3}|["“「]([^"”」]+?)[.,]?["”」]/g;

const INSTRUCTIONS =
  "An assistant's answer failed a check. Write one rule for the assistant, so that its answers pass the check from now on. The rule is a direct order and keeps every detail of the check.";

/** The model copies the form of its examples, so each kind of rule has its own. */
const EXAMPLES: Record<"english" | "chinese", Record<Kind, [failure: string, rule: string][]>> = {
  english: {
    check: [
      ['Check: Weights are in grams, such as "200 g"', 'Always give weights in grams, such as "200 g".'],
      ["Check: It is one paragraph alone, with no heading", "Reply with one paragraph alone. Do not add a heading."],
    ],
    tool: [
      ["Check: It calls find_recipe", "Before you answer, always call the find_recipe tool. Never guess its result."],
      ["Check: The tool set_timer must be called", "Always call the set_timer tool first, and only then answer."],
    ],
    value: [
      [
        'Job: Explains recipes.\nSource: {"dish": "pie", "oven_heat": ___, "serves": 4}\nCheck: The answer must contain "___"',
        "Always give the oven heat.",
      ],
      [
        'Job: Finds the table number in an order.\nSource: Two soups for ___, please.\nCheck: The answer must contain "___"',
        "Always give the table number.",
      ],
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
    form: [
      [
        'Job: Files a recipe in a chapter of the book.\nCheck: The answer is one name alone, such as "soups", "cakes"',
        "Reply with only the name of the chapter. Do not write a sentence.",
      ],
      [
        'Job: Says which spice level a dish has.\nCheck: The answer is one name alone, such as "mild", "hot"',
        "Reply with only the name of the spice level, and no other word.",
      ],
    ],
  },
  chinese: {
    check: [
      ["Check: 以「祝用餐愉快」結尾", "回答一定要以「祝用餐愉快」結尾。"],
      ["Check: 列出烹調時間", "回答一定要列出烹調時間。"],
    ],
    tool: [
      ["Check: 呼叫 find_recipe", "回答之前，一定要先呼叫 find_recipe 工具，不要猜測結果。"],
      ["Check: The tool set_timer must be called", "一定要先呼叫 set_timer 工具，然後才回答。"],
    ],
    value: [
      [
        'Job: 解說食譜。\nSource: {"菜名": "蘋果派", "烤箱溫度": ___}\nCheck: The answer must contain "___"',
        "回答一定要寫出烤箱溫度。",
      ],
      [
        'Job: 從點餐內容找出桌號。\nSource: 請送兩碗湯到 ___。\nCheck: The answer must contain "___"',
        "回答一定要寫出桌號。",
      ],
    ],
    label: [
      ['Check: The answer is exactly "甜點"\nRequest: 檸檬蛋糕怎麼烤？', "訊息和蛋糕或甜食有關時，只輸出：甜點"],
      ['Check: The answer is exactly "故障"\nRequest: 我的烤箱不會熱。', "訊息和烤箱壞掉有關時，只輸出：故障"],
    ],
    form: [
      [
        'Job: 把食譜歸入書中的章節。\nCheck: The answer is one name alone, such as "湯品", "甜點"',
        "只輸出章節的名稱，不要寫成句子。",
      ],
      [
        'Job: 判斷一道菜的辣度。\nCheck: The answer is one name alone, such as "小辣", "大辣"',
        "只輸出辣度的名稱，不加其他文字。",
      ],
    ],
  },
};

/** The reply's first line, up to any example of its own making, which an assistant would go on to give as fact. */
function ruleIn(reply: string, known: string): string {
  const [line = ""] = reply
    .trim()
    .replace(/^[-*] /, "")
    .split("\n");
  // JSON or a fence is no rule.
  if (/^[{[`]/.test(line)) return "";
  const invented = [...line.matchAll(SPECIFICS)].find(
    ([piece, quoted = piece]) => !holds(known, quoted) || piece.includes(BLANK),
  );
  if (!invented) return line;
  const sentence = new Intl.Segmenter("en", { granularity: "sentence" }).segment(line).containing(invented.index);
  return line.slice(0, sentence?.index).trim();
}

async function ruleFor(search: Search, need: Need, attempt: number): Promise<Edit[]> {
  const { kind, prompt, statement, fixes, reason } = need;
  const examples = EXAMPLES[languageOf(search.skill.text).includes("Chinese") ? "chinese" : "english"][kind];
  // Plain text, because asked for JSON it writes rules that demand JSON.
  const { text } = await search.proposer({
    messages: [
      { role: "system", content: [INSTRUCTIONS, ...search.insights].join("\n") },
      ...examples.flatMap(([failure, rule]): ChatMessage[] => [
        { role: "user", content: failure },
        { role: "assistant", content: rule },
      ]),
      { role: "user", content: prompt },
    ],
    maxTokens: 100,
    temperature: attempt === 1 ? 0 : 0.7,
    sample: `${search.seed}/rule/${attempt}`,
  });
  const rule = ruleIn(text, `${statement}\n${search.skill.text}`);
  return rule ? [{ find: "", replace: `- ${rule}`, fixes, reason }] : [];
}

/**
 * Proposing as a small model can do it: one new rule a call, for one cause of failure. Shown the skill and whole
 * answers, it edits the answers instead, so it never changes or removes a line.
 */
export async function proposeRules(search: Search, brief: Brief): Promise<Edit[]> {
  const needs = needsOf(search, brief).slice(0, MOST_RULES);
  return gathered(needs.map((need) => ruleFor(search, need, brief.attempt)));
}
