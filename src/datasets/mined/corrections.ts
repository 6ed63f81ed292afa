import { z } from "zod";
import { digest } from "../../core/hash.ts";
import { nearDuplicateGroups } from "../../core/similarity.ts";
import type { Criterion } from "../../core/task.ts";
import type { Model } from "../../models/chat.ts";
import { ask } from "../../models/program.ts";
import { textOf } from "../reply-shapes.ts";
import { inBatches, keyAt, numbered, oneForEach, unlessFailed } from "./batches.ts";
import type { Exchange } from "./exchanges.ts";
import { isChinese, quotedWish } from "./phrases.ts";
import { keywords } from "./search.ts";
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
/** Words of a standing wish, or of one about form, which holds for other requests too. */
const STANDING_WISH =
  /\b(?:always|never|(?:every|next) time|from now on|in (?:the )?future|format|bullets?|tone|too (?:long|verbose|wordy|formal))\b|以[後后]|下次|每[次則则條条]|一律|永[遠远]|格式|[條条]列|一整段|語氣|语气|太[長长]/i;
/** A question that names the fault is met by a bad answer, and one put to "you" is a request, not a test. */
const MISWORDED = /\b(?:too \w+|wrong|incorrect|missing|you)\b|太|不[對对]|[錯错漏你]/i;

export const isCorrectionCriterion = ({ id }: Criterion): boolean => id.startsWith(ID_PREFIX);

/** Without a model's reading, a wish is general only if its words say so, or it was made in two conversations. */
function inOwnWords(complaint: string, conversations: number): Wording {
  const words = complaint.replace(/\s+/g, " ").trim();
  return {
    question: words.replace(BARE_OBJECTION, "") ? quotedWish(words) : "",
    general: conversations > 1 || STANDING_WISH.test(words),
  };
}

/** Guards against a rewording in another language, about something else, or with its sense reversed. */
function isFaithful(question: string, complaint: string): boolean {
  const said = new Set(keywords(complaint));
  const isOnTopic = said.size < 4 || keywords(question).some((word) => said.has(word));
  // A Chinese complaint may be mostly a pasted English example.
  const isInItsLanguage = isChinese(question) ? /\p{sc=Han}/u.test(complaint) : !isChinese(complaint);
  return isOnTopic && isInItsLanguage && !MISWORDED.test(question);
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
function equalComplaints(exchanges: Exchange[]): { text: string; tasks: string[]; conversations: number }[] {
  const all = exchanges.flatMap(({ task, complaints }) => complaints.map((complaint) => ({ complaint, task })));
  return nearDuplicateGroups(all.map(({ complaint }) => complaint.text)).flatMap((indexes) => {
    const equal = indexes.flatMap((index) => all[index] ?? []);
    const tasks = equal.map(({ task }) => task.id);
    const conversations = new Set(equal.map(({ task }) => task.group)).size;
    return equal.slice(0, 1).map(({ complaint }) => ({ text: complaint.text, tasks, conversations }));
  });
}

/** Turns the exchanges' complaints into criteria. One that asks for the same as a `known` criterion becomes that one. */
export async function lessonsFrom(
  writer: Model,
  exchanges: Exchange[],
  { known, isReliable, seed }: { known: Criterion[]; isReliable: boolean; seed: number },
): Promise<Lesson[]> {
  const lessons = new Map<string, Lesson>(
    known.map((criterion) => [criterion.text ?? "", { criterion, general: false, tasks: [] }]),
  );
  // One batch after another, since each must see the questions of those before it.
  for (const batch of inBatches(equalComplaints(exchanges), WORDING_BATCH)) {
    const texts = batch.map(({ text }) => text);
    const reply = isReliable ? await reword(writer, texts, [...lessons.keys()], seed).catch(unlessFailed) : {};
    for (const [index, complaint] of batch.entries()) {
      const worded = reply?.[keyAt(index)];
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
