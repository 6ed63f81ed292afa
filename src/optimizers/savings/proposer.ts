import { z } from "zod";
import { excerpt } from "../../core/excerpt.ts";
import { isFields } from "../../core/json.ts";
import { redact } from "../../core/secrets.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { textOf } from "../../datasets/reply-shapes.ts";
import { ask } from "../../models/program.ts";
import type { RejectedEdit } from "../../reports/run-record.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { requestInContext } from "../../scoring/request.ts";
import { COSTS, type CostName, outputTokens } from "../../scoring/saving.ts";
import { applyEdits } from "../../skills/edits.ts";
import { withLf } from "../../skills/lines.ts";
import type { SkillFiles } from "../../skills/skill.ts";
import { bodyOf } from "../body.ts";
import { WRITING_RULES } from "../feedback.ts";
import type { Search } from "../search.ts";
import { type Cut, editsOf } from "./cut.ts";
import { LONGEST_TOPIC, movableSections, moveOf, type Section } from "./sections.ts";

const EDIT_FIELDS = `Each edit is tested alone, so none may depend on another or overlap it. Never drop a rule, a fact, a number or a warning, even one that these requests do not need.
- find: text copied exactly from the skill, never from an answer, to change or remove; or "" to add a line at the end.
- replace: the new text.
- reason: one sentence on what it saves.
${WRITING_RULES}`;

const INSTRUCTIONS: Record<CostName, string> = {
  tokens: `You make a skill cheaper: the instructions that an AI assistant reads for every request. It should take at least a third fewer tokens, and its answers must stay as good.
moves: sections that few requests need, such as background, history, rare cases and long examples. Each goes whole to a file that is read on demand. Do not move what most requests need.
- heading: the section's heading, from movableSections.
- neededFor: the kind of request that does need the section, in a few words of the skill's language.
edits: in the text that stays, say wordy passages briefly, and remove what is said twice. ${EDIT_FIELDS}`,
  time: `You make a skill faster: the instructions that an AI assistant follows. Its slowest answers are shown. Work out which of the skill's lines make them slow. Propose up to four small edits to the skill so that the assistant makes fewer tool calls and writes less, and its answers stay as good. Look for repeated or needless calls, retries that cannot work, and text that nobody asked for. Prefer correcting the line that causes the waste to adding another. ${EDIT_FIELDS}
For a skill about recipes: {"find": "- Search three sites, and retell each recipe.", "replace": "- Search once, and give the best recipe.", "reason": "It saves two calls and most of the text."}`,
};

const SHOWN = { requests: 12, answers: 3, steps: 8, rejections: 12, referenceCharacters: 12_000 };

interface Reply {
  moves?: { heading: string; neededFor: string }[];
  edits: { file?: string; find: string; replace: string; reason: string }[];
}

/** A field is offered only when there is something to fill it with, or a model makes a value up. */
function replyShape(references: string[], canMove: boolean): z.ZodType<Reply> {
  const edit = z.object({ find: z.string(), replace: z.string(), reason: z.string() });
  const edits = z.array(references.length > 0 ? edit.extend({ file: z.enum(references).optional() }) : edit);
  if (!canMove) return z.object({ edits });
  const moves = z.array(z.object({ heading: z.string(), neededFor: textOf(2, LONGEST_TOPIC) }));
  return z.preprocess((reply) => (isFields(reply) ? { moves: [], ...reply } : reply), z.object({ moves, edits }));
}

/** What a proposer is told in one round. */
export interface SavingBrief {
  cost: CostName;
  kept: Cut[];
  /** The answers under the kept cuts. */
  rollouts: Scored[];
  rejected: RejectedEdit[];
  round: number;
}

const quote = (text: string, length: number): string => JSON.stringify(excerpt(text, length));

function describeAnswer({ task, answer }: Scored): string {
  return [
    `Request: ${quote(requestInContext(task), 400)}`,
    ...answer.steps
      .slice(0, SHOWN.steps)
      .map((step) => `Tool ${quote(`${step.name} ${step.arguments}`, 160)} gave ${quote(step.result, 160)}`),
    `Answer, with ${answer.steps.length} tool calls and ${outputTokens(answer)} tokens: ${quote(answer.text, 900)}`,
  ].join("\n");
}

/** Only the references that answers read cost anything. */
function referencesRead(files: SkillFiles, rollouts: Scored[]): [path: string, text: string][] {
  const steps = rollouts.flatMap(({ answer }) => answer.steps);
  let room = SHOWN.referenceCharacters;
  return Object.entries(files)
    .filter(([path]) => steps.some((step) => step.arguments.includes(path)))
    .filter(([, text]) => {
      room -= text.length;
      return room >= 0;
    });
}

function evidence({ cost, rollouts, rejected }: SavingBrief): Record<string, string> {
  const costliest = rollouts.toSorted((a, b) => COSTS[cost](b.answer) - COSTS[cost](a.answer));
  const requests = cost === "tokens" ? rollouts.slice(0, SHOWN.requests) : [];
  return {
    typicalRequests: requests.map(({ task }) => `- ${quote(task.task_input, 160)}`).join("\n"),
    costliestAnswers: costliest
      .slice(0, cost === "tokens" ? 1 : SHOWN.answers)
      .map(describeAnswer)
      .join("\n\n"),
    rejectedEdits: rejected
      .slice(-SHOWN.rejections)
      .map(({ edit, why }) => `- ${quote(edit.find, 100)} to ${quote(edit.replace, 100)}: ${why}`)
      .join("\n"),
  };
}

function movesIn(search: Search, { moves = [] }: Reply, sections: Section[], taken: string[]): Cut[] {
  const bare = (heading: string): string => heading.replace(/^[#\s-]+|\s*\(\d+ tokens\)\s*$/g, "").toLowerCase();
  const cuts: Cut[] = [];
  for (const { heading, neededFor } of moves) {
    const section = sections.find(({ title }) => bare(title) === bare(heading));
    const paths = [...taken, ...cuts.flatMap(({ moved }) => moved?.file ?? [])];
    if (section) cuts.push(moveOf(search.skill, section, neededFor, paths));
  }
  return cuts;
}

/** Moves come first, so that where two proposals overlap, the one that loses nothing wins. */
export async function proposeCuts(search: Search, brief: SavingBrief): Promise<Cut[]> {
  const { skill } = search;
  const { text, files } = applyEdits(skill, editsOf(brief.kept));
  const body = bodyOf(skill, text);
  const sections = brief.cost === "tokens" ? movableSections(skill, body) : [];
  const references = referencesRead({ ...skill.editable, ...files }, brief.rollouts);
  const input = {
    ...evidence(brief),
    referencesToEditByFile: references.map(([path, text]) => `File ${path}:\n${redact(withLf(text))}`).join("\n\n"),
    movableSections: sections.map(({ title, text }) => `- ${title} (${estimateTokens(text)} tokens)`).join("\n"),
    skill: body,
    // Without this, a small model shortens the answers that it was shown.
    question:
      brief.cost === "time"
        ? "Which line of the skill just above causes the waste, and what should it say instead?"
        : "",
  };
  const reply = await ask(search.proposer, {
    instructions: INSTRUCTIONS[brief.cost],
    input: Object.fromEntries(Object.entries(input).filter(([, value]) => value)),
    output: replyShape(
      references.map(([path]) => path),
      sections.length > 0,
    ),
    maxTokens: brief.cost === "tokens" ? Math.min(8000, 800 + estimateTokens(body)) : 1500,
    temperature: 0.7,
    sample: `${search.seed}/savings/${brief.round}`,
  });
  const edits = reply.edits.map((each): Cut => ({ edit: { ...each, fixes: [] } }));
  return [...movesIn(search, reply, sections, Object.keys(files)), ...edits];
}
