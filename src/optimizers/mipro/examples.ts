import { languageOf } from "../../core/language.ts";
import { criteriaOf, type Task } from "../../core/task.ts";
import { passesCheck } from "../../scoring/checks.ts";
import { isScored, type Rollout } from "../../scoring/evaluate.ts";
import { describeCriterion } from "../../scoring/grade.ts";
import type { Answer } from "../../scoring/runner.ts";
import { withBody } from "../../skills/edits.ts";
import { withLf } from "../../skills/lines.ts";
import { templateVariables } from "../../skills/rules/host-syntax.ts";
import type { Skill } from "../../skills/skill.ts";
import { bodyOf } from "../body.ts";

/** A training task with an answer that met all its criteria, as it would stand in the skill. */
export interface Example {
  task: Task;
  answer: string;
  text: string;
}

const ENGLISH = {
  heading: "Worked examples",
  lead: "Answer in the same way, with the facts of the request in hand.",
  request: "Request:",
  tools: "Tool calls:",
  answer: "Answer:",
  coaching: "Your answer must meet all of these, without mentioning them:",
};
const WORDINGS: Record<string, typeof ENGLISH> = {
  "Traditional Chinese": {
    heading: "範例",
    lead: "照同樣的方式回答，內容以當下的請求為準。",
    request: "請求：",
    tools: "工具呼叫：",
    answer: "回答：",
    coaching: "回答必須符合下列每一項，但不要提到它們：",
  },
  "Simplified Chinese": {
    heading: "示例",
    lead: "照同样的方式回答，内容以当前的请求为准。",
    request: "请求：",
    tools: "工具调用：",
    answer: "回答：",
    coaching: "回答必须符合下列每一项，但不要提到它们：",
  },
};

const EXAMPLE = /<example>\n[\s\S]*?\n<\/example>/g;
/** It ends with its last example, so that whatever was written below it since stays. */
const BLOCK = new RegExp(String.raw`\n*^#+ .*\(evolve-skill\) *(?:\n+[^\n<#].*)?(?:\n+${EXAMPLE.source})+`, "m");
/** An importer names its own source, so only these are known not to be conversations. */
const PUBLIC_SOURCES = ["golden", "synthetic"];

/** The block of examples in a version of the skill, or "". */
export const blockIn = (skill: Skill, text: string): string => BLOCK.exec(bodyOf(skill, text))?.[0].trim() ?? "";

export const examplesIn = (block: string): string[] => block.match(EXAMPLE) ?? [];

/** A version of the skill with `block` at its end, in place of any earlier one. "" leaves it with none. */
export function withBlock(skill: Skill, text: string, block: string): string {
  return withBody(skill, `${bodyOf(skill, text).replace(BLOCK, "").trimEnd()}\n\n${block}`);
}

export const withoutExamples = (skill: Skill): Skill => ({ ...skill, text: withBlock(skill, skill.text, "") });

/** An example shows one message, so it cannot stand for a task that needs earlier turns or files. */
export function mayBeShown({ source, context = [], files = {} }: Task): boolean {
  return PUBLIC_SOURCES.includes(source) && context.length + Object.keys(files).length === 0;
}

/** The answer that a task spells out, if that meets the rest of its criteria too. */
function labelledAnswer(task: Task): Answer | undefined {
  const checks = criteriaOf(task).map(({ check }) => check);
  const label = checks.find((check) => check?.op === "equals");
  const answer = { text: String(label?.arg), steps: [], tokens: null };
  return label && checks.every((check) => check && passesCheck(check, answer)) ? answer : undefined;
}

/** Writes examples for one skill, in its language. */
export class ExampleWriter {
  private readonly skill: Skill;
  private readonly words: typeof ENGLISH;

  constructor(skill: Skill) {
    this.skill = skill;
    this.words = WORDINGS[languageOf(bodyOf(skill, withoutExamples(skill).text))] ?? ENGLISH;
  }

  block(examples: string[]): string {
    return [`## ${this.words.heading} (evolve-skill)`, this.words.lead, ...examples].join("\n\n");
  }

  /** The skill, told what one task will be graded on. Told in another language, a small model answers in that one. */
  coachedFor(task: Task): string {
    const { skill, words } = this;
    const needs = criteriaOf(task).map((criterion) => `- ${describeCriterion(criterion)}`);
    return withBody(skill, [bodyOf(skill).trimEnd(), "", words.coaching, ...needs].join("\n"));
  }

  /** The example that a rollout gives: its answer if that passed, else the task's own label. */
  from(rollout: Rollout): Example[] {
    const { task } = rollout;
    if (!mayBeShown(task)) return [];
    const answer = isScored(rollout) && rollout.score === 1 ? rollout.answer : labelledAnswer(task);
    if (!answer) return [];
    // Without its calls, an example would teach making results up. The results themselves are untrusted, and stay out.
    const calls = answer.steps.filter(({ outcome }) => outcome !== "skill-file");
    const content = [
      `${this.words.request}\n${task.task_input.trim()}`,
      ...(calls.length > 0
        ? [[this.words.tools, ...calls.map((call) => `${call.name} ${call.arguments}`)].join("\n")]
        : []),
      `${this.words.answer}\n${answer.text.trim()}`,
    ].join("\n\n");
    // Such text would end the example early, or be filled in by a host.
    if (/<\/?example>/i.test(content) || templateVariables(this.skill, content).length > 0) return [];
    const lines = withLf(content)
      .split("\n")
      .map((line) => line.trimEnd());
    return [{ task, answer: answer.text.trim(), text: ["<example>", "", ...lines, "</example>"].join("\n") }];
  }
}
