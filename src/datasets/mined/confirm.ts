import { z } from "zod";
import { CallFailed } from "../../core/errors.ts";
import { excerpt } from "../../core/excerpt.ts";
import { seededOrder } from "../../core/hash.ts";
import { redact } from "../../core/secrets.ts";
import type { Model } from "../../models/chat.ts";
import { ask } from "../../models/program.ts";
import type { Skill } from "../../skills/skill.ts";
import { distinct } from "../reply-shapes.ts";
import { inBatches, keyAt, numbered, oneForEach } from "./batches.ts";
import type { Exchange } from "./exchanges.ts";
import { isChinese } from "./phrases.ts";
import { CONFIRM_BATCH } from "./workload.ts";

const SHOWN_CHARACTERS = 400;

interface Question {
  instructions: string;
  background: Record<string, string>;
  /** Messages whose answer is known. A model that gets one wrong is guessing, so its whole batch is set aside. */
  controls: Map<string, boolean>;
}

function isCorrection(chinese: boolean): Question {
  return {
    instructions:
      "Each message is what a user said after an assistant's answer. For each, say true if it finds fault with that answer or asks for it to be done differently. Say false if it is praise, thanks or a new request.",
    background: {},
    controls: new Map([
      [chinese ? "不錯，就是這樣，辛苦了。" : "Not bad at all, that is what I needed.", false],
      [chinese ? "謝謝，完全沒問題。" : "Thanks, nothing wrong with that.", false],
      [chinese ? "你弄錯了，請照我說的重做。" : "You got it wrong. Do it the way I told you.", true],
      [chinese ? "你漏了最後一項。" : "You left out the last part.", true],
    ]),
  };
}

/** Most follow-ups are new requests, so the model must also show that it knows one. */
function isMissedCorrection(chinese: boolean): Question {
  const question = isCorrection(chinese);
  const newRequest = chinese ? "接著幫我查明天的火車時刻。" : "Next, look up tomorrow's trains for me.";
  return { ...question, controls: new Map([...question.controls, [newRequest, false]]) };
}

function isForSkill(skill: Skill, chinese: boolean): Question {
  const purpose = `${skill.name}: ${skill.description}\n\n${skill.text.slice(skill.bodyStart).trim()}`;
  return {
    instructions:
      "For each message, say true if it asks an assistant to do the very job that the skill describes. Say false if it asks for anything else, even in the same words or on the same subject.",
    background: { skill: excerpt(redact(purpose), 1000) },
    controls: new Map([[chinese ? "我先去忙了，晚點再聊。" : "I have to go now, talk later.", false]]),
  };
}

/** The answers by message, or none if the model missed a control or could not answer in form. */
async function decide(writer: Model, question: Question, batch: string[], seed: number): Promise<[string, boolean][]> {
  const { instructions, background, controls } = question;
  const mixed = seededOrder(distinct([...batch, ...controls.keys()]), seed, String);
  const reply = await ask(writer, {
    instructions,
    input: { ...background, messages: numbered(mixed.map((text) => excerpt(text, SHOWN_CHARACTERS))) },
    output: oneForEach(mixed, z.boolean()),
    maxTokens: 50 + 15 * mixed.length,
    temperature: 0,
    sample: `confirm:${seed}`,
  }).catch((error: unknown) => {
    // A provider's fault says nothing about the model, and must not decide what the dataset holds.
    if (error instanceof CallFailed && error.reason !== "provider") return undefined;
    throw error;
  });
  const answers = mixed.map((text, index): [string, boolean] => [text, reply?.[keyAt(index)] === true]);
  return reply && answers.every(([text, answer]) => (controls.get(text) ?? answer) === answer) ? answers : [];
}

export interface Confirmed {
  exchanges: Exchange[];
  /** The ids of the searched turns on which the model gave no answer that could be trusted. */
  undecided: string[];
  /** The model tells praise from complaint. One that cannot is not asked to choose, reword or write anything. */
  isReliable: boolean;
}

/** Keeps the searched turns and the corrections that the model confirms, and adds the corrections that it finds. */
export async function confirmExchanges(
  skill: Skill,
  writer: Model,
  found: Exchange[],
  seed: number,
): Promise<Confirmed> {
  const chinese = isChinese(found.map(({ task }) => task.task_input.slice(0, 100)).join("\n") || skill.description);
  const decideAll = async (question: Question, batches: string[][]): Promise<Map<string, boolean>> =>
    new Map((await Promise.all(batches.map((batch) => decide(writer, question, batch, seed)))).flat());

  const complaints = distinct(found.flatMap((exchange) => exchange.complaints.map(({ text }) => text)));
  // With no complaint, the controls are still asked, since they are the test of the model.
  const corrects = await decideAll(
    isCorrection(chinese),
    complaints.length > 0 ? inBatches(complaints, CONFIRM_BATCH) : [[]],
  );
  const isReliable =
    corrects.size > 0 && complaints.filter((text) => corrects.has(text)).length >= complaints.length / 2;

  const followUps = isReliable ? found.flatMap(({ followUp }) => followUp ?? []) : [];
  const texts = distinct(followUps.map(({ text }) => text));
  const objects = await decideAll(isMissedCorrection(chinese), inBatches(texts, CONFIRM_BATCH));
  const missed = followUps.filter(({ text }) => objects.get(text));
  // The search may have taken such a complaint for a request.
  const asked = found.filter(({ task }) => !missed.some(({ id }) => id === task.id));

  const searched = asked.filter(({ usedSkill }) => !usedSkill).map(({ task }) => task);
  const requests = isReliable ? distinct(searched.map((task) => task.task_input)) : [];
  const belongs = await decideAll(isForSkill(skill, chinese), inBatches(requests, CONFIRM_BATCH));
  return {
    exchanges: asked
      .filter(({ usedSkill, task }) => usedSkill || belongs.get(task.task_input))
      .map((exchange) => ({
        ...exchange,
        complaints: [
          // The free pass seldom flags what is no correction, so only a reliable "no" overrules it.
          ...exchange.complaints.filter(({ text }) => !isReliable || corrects.get(text) !== false),
          ...missed.filter((complaint) => complaint === exchange.followUp),
        ],
      })),
    undecided: searched.filter((task) => !belongs.has(task.task_input)).map(({ id }) => id),
    isReliable,
  };
}
