import { z } from "zod";
import type { Emit } from "../../core/events.ts";
import { excerpt } from "../../core/excerpt.ts";
import { seededOrder } from "../../core/hash.ts";
import { languageOf } from "../../core/language.ts";
import { redact } from "../../core/secrets.ts";
import type { Model } from "../../models/chat.ts";
import { ask } from "../../models/program.ts";
import { counted } from "../../reports/format.ts";
import type { Skill } from "../../skills/skill.ts";
import { inBatches, keyAt, numbered, oneForEach, unlessFailed } from "./batches.ts";
import type { Complaint, Exchange } from "./exchanges.ts";
import { CONFIRM_BATCH } from "./workload.ts";

const SHOWN_CHARACTERS = 400;

interface Item {
  id: string;
  text: string;
}

interface Question {
  instructions: string;
  background: Record<string, string>;
  /** Messages whose answer is known. A model that gets one wrong is guessing, so its whole batch is set aside. */
  controls(isChinese: boolean): { text: string; answer: boolean }[];
}

const IS_CORRECTION: Question = {
  instructions:
    "Each message is what a user said after an assistant's answer. For each, say true if it finds fault with that answer or asks for it to be done differently. Say false if it is praise, thanks or a new request.",
  background: {},
  controls: (isChinese) => [
    { text: isChinese ? "不錯，就是這樣，辛苦了。" : "Not bad at all, that is what I needed.", answer: false },
    { text: isChinese ? "你弄錯了，請照我說的重做。" : "You got it wrong. Do it the way I told you.", answer: true },
  ],
};

function isForSkill(skill: Skill): Question {
  const purpose = `${skill.name}: ${skill.description}\n\n${skill.text.slice(skill.bodyStart).trim()}`;
  return {
    instructions:
      "For each message, say true if it asks an assistant to do the very job that the skill describes. Say false if it asks for anything else, even in the same words or on the same subject.",
    background: { skill: excerpt(redact(purpose), 1000) },
    controls: (isChinese) => [
      { text: isChinese ? "我先去忙了，晚點再聊。" : "I have to go now, talk later.", answer: false },
      { text: isChinese ? `「${skill.name}」有幾個字？` : `How many letters are in "${skill.name}"?`, answer: false },
    ],
  };
}

/** The model's answers by id. An item has none when its call failed or its batch was set aside. */
async function decide(writer: Model, question: Question, items: Item[], seed: number): Promise<Map<string, boolean>> {
  const batches = inBatches(items, CONFIRM_BATCH).map(async (batch): Promise<[string, boolean][]> => {
    const controls = question.controls(languageOf(batch.map(({ text }) => text).join("\n")).endsWith("Chinese"));
    const mixed = seededOrder([...batch, ...controls], seed, ({ text }) => text);
    const reply = await ask(writer, {
      instructions: question.instructions,
      input: { ...question.background, messages: numbered(mixed.map(({ text }) => excerpt(text, SHOWN_CHARACTERS))) },
      output: oneForEach(mixed, z.boolean()),
      maxTokens: 50 + 15 * mixed.length,
      temperature: 0,
      sample: `confirm:${seed}`,
    }).catch(unlessFailed);
    const answerTo = (item: (typeof mixed)[number]): boolean | undefined => reply?.[keyAt(mixed.indexOf(item))];
    if (controls.some((control) => answerTo(control) !== control.answer)) return [];
    return batch.map((item) => [item.id, answerTo(item) === true]);
  });
  return new Map((await Promise.all(batches)).flat());
}

export interface Confirmed {
  exchanges: Exchange[];
  /** The complaints that the model itself confirmed. It is not asked to reword the others. */
  understood: ReadonlySet<string>;
}

/** Keeps the searched turns and the corrections that the model confirms. */
export async function confirmExchanges(
  skill: Skill,
  writer: Model,
  found: Exchange[],
  { seed, emit }: { seed: number; emit: Emit },
): Promise<Confirmed> {
  const notice = (message: string): void => emit({ type: "notice", message });
  const searched = found
    .filter(({ usedSkill }) => !usedSkill)
    .map(({ task }) => ({ id: task.id, text: task.task_input }));
  const relevant = await decide(writer, isForSkill(skill), searched, seed);
  if (relevant.size < searched.length) {
    const turns = counted(searched.length - relevant.size, "turn");
    notice(`Left out ${turns} that the search found: the model could not reliably tell what belongs to this skill.`);
  }

  const kept = found.filter(({ usedSkill, task }) => usedSkill || relevant.get(task.id));
  const complaints = kept.flatMap((exchange) => exchange.complaints);
  const corrects = await decide(writer, IS_CORRECTION, complaints, seed);
  if (corrects.size < complaints.length) {
    const unsure = counted(complaints.length - corrects.size, "correction");
    notice(`The model could not reliably confirm ${unsure}, so the criteria quote your own words. Review them.`);
  }
  // The free pass seldom flags what is no correction, so only a reliable "no" overrules it.
  const stands = ({ id }: Complaint): boolean => corrects.get(id) !== false;
  return {
    exchanges: kept.map((exchange) => ({ ...exchange, complaints: exchange.complaints.filter(stands) })),
    understood: new Set(corrects.keys()),
  };
}
