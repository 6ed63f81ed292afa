import { z } from "zod";
import { digest } from "../../core/hash.ts";
import { languageOf, nearDuplicateGroups, terms } from "../../core/similarity.ts";
import type { Criterion } from "../../core/task.ts";
import type { Model } from "../../models/chat.ts";
import { ask } from "../../models/program.ts";
import { isCorrection } from "../../sessions/corrections.ts";
import { textOf } from "../reply-shapes.ts";
import { inBatches, keyAt, numbered, oneForEach, unlessFailed } from "./batches.ts";
import type { Complaint, Exchange } from "./exchanges.ts";
import { WORDING_BATCH } from "./workload.ts";

const ID_PREFIX = "correction-";

/** What the user asked for in one or more equal corrections. */
export interface Lesson {
  criterion: Criterion;
  /** It is a preference for every answer, not a fact about one. */
  general: boolean;
  /** The ids of the tasks that it corrected. */
  tasks: string[];
}

interface Wording {
  question: string;
  general: boolean;
}

const INSTRUCTIONS = `Each message is a user's complaint about an assistant's answer. Turn each into a test of future answers.
question: a yes/no question about the answer, where yes means that the user gets what they asked for. Use the message's language and words, and add nothing. If a known question, or one that you wrote above, already asks the same, repeat it word for word. Leave it empty if the message does not say what should change.
general: true for a taste in format, length, tone or method that holds for other requests too; false for a fact or a wish about this one request.

Examples, for an assistant that scales recipes:
"Stop using cups, I want grams." -> {"question": "Does the answer give amounts in grams?", "general": true}
"No, I said 12 people." -> {"question": "Is the recipe scaled for 12 people?", "general": false}`;

/** Words that object without saying what is wanted. */
const BARE_OBJECTION =
  /\b(?:no+|nope|nah|that|this|it|is|s|was|not|still|wrong|incorrect|right|quite|what|i|you|re|asked|for|wanted|meant|try|again|redo|do|start|over|please|didn|doesn|t|work)\b|[不對对錯错了是這这樣样個个還还行重寫写做來来新請请我要的你啊吧啦搞弄]|[^\p{L}\p{N}]/giu;
const STANDING_WISH =
  /\b(?:always|never|every time|next time|from now on|in (?:the )?future)\b|以[後后]|下次|每次|一律|永[遠远]/i;

const QUOTING: Record<string, (words: string) => string> = {
  "Traditional Chinese": (words) => `回答是否已做到使用者的這項要求：「${words}」`,
  "Simplified Chinese": (words) => `回答是否已做到用户的这项要求：“${words}”`,
};

export const isCorrectionCriterion = ({ id }: Criterion): boolean => id.startsWith(ID_PREFIX);

/** Without a model's reading, a wish is general only if the user says so, or made it in two conversations. */
function inOwnWords(complaint: string, conversations: number): Wording {
  const words = complaint.replace(/\s+/g, " ").trim();
  const question = QUOTING[languageOf(words)]?.(words) ?? `Does the answer already do what this user asks: "${words}"`;
  return {
    question: words.replace(BARE_OBJECTION, "") ? question : "",
    general: conversations > 1 || STANDING_WISH.test(words),
  };
}

/** A weak model answers in English, writes of something else, or repeats the complaint so that "yes" is the fault. */
function isFaithful(question: string, complaint: string): boolean {
  const isChinese = (text: string): boolean => languageOf(text).endsWith("Chinese");
  const said = new Set(terms(complaint));
  const isShort = said.size < 4;
  return (
    isChinese(question) === isChinese(complaint) &&
    (isShort || terms(question).some((term) => term.length > 1 && said.has(term))) &&
    !isCorrection(question)
  );
}

function reword(writer: Model, complaints: string[], known: string[], seed: number): Promise<Record<string, Wording>> {
  return ask(writer, {
    instructions: INSTRUCTIONS,
    input: { ...(known.length > 0 && { knownQuestions: known.join("\n") }), messages: numbered(complaints) },
    output: oneForEach(complaints, z.object({ question: textOf(0, 240), general: z.boolean() })),
    maxTokens: 100 + 200 * complaints.length,
    temperature: 0,
    sample: `corrections:${seed}`,
  });
}

/** Complaints in much the same words, which need to be read only once. */
function equalComplaints(exchanges: Exchange[]): (Complaint & { tasks: string[]; conversations: number })[] {
  const all = exchanges.flatMap(({ task, complaints }) => complaints.map((complaint) => ({ complaint, task })));
  return nearDuplicateGroups(all.map(({ complaint }) => complaint.text)).flatMap((indexes) => {
    const equal = indexes.flatMap((index) => all[index] ?? []);
    const tasks = equal.map(({ task }) => task.id);
    const conversations = new Set(equal.map(({ task }) => task.group)).size;
    return equal.slice(0, 1).map(({ complaint }) => ({ ...complaint, tasks, conversations }));
  });
}

/** Turns the exchanges' complaints into criteria. One that asks for the same as a `known` criterion becomes that one. */
export async function lessonsFrom(
  writer: Model,
  exchanges: Exchange[],
  { known, understood, seed }: { known: Criterion[]; understood: ReadonlySet<string>; seed: number },
): Promise<Lesson[]> {
  const lessons = new Map<string, Lesson>(
    known.map((criterion) => [criterion.text ?? "", { criterion, general: false, tasks: [] }]),
  );
  // One batch after another, since each must see the questions of those before it.
  for (const batch of inBatches(equalComplaints(exchanges), WORDING_BATCH)) {
    const asked = batch.filter(({ id }) => understood.has(id));
    const texts = asked.map(({ text }) => text);
    const reply = asked.length > 0 ? await reword(writer, texts, [...lessons.keys()], seed).catch(unlessFailed) : {};
    for (const complaint of batch) {
      const worded = reply?.[keyAt(asked.indexOf(complaint))];
      const offered = worded?.question.trim() ?? "";
      const isUsable = worded && offered && (lessons.has(offered) || isFaithful(offered, complaint.text));
      const { question, general } = isUsable
        ? { question: offered, general: worded.general }
        : inOwnWords(complaint.text, complaint.conversations);
      if (!question) continue;
      const criterion = { id: `${ID_PREFIX}${digest(question).slice(0, 6)}`, text: question };
      const lesson = lessons.get(question) ?? { criterion, general, tasks: [] };
      lessons.set(question, {
        ...lesson,
        general: lesson.general || general,
        tasks: [...lesson.tasks, ...complaint.tasks],
      });
    }
  }
  return [...lessons.values()].filter(({ tasks }) => tasks.length > 0);
}
