import { groupsOf } from "../../core/groups.ts";
import { digest } from "../../core/hash.ts";
import { DAY } from "../../core/time.ts";
import type { ConversationSummary, TurnSummary } from "../../sessions/conversation.ts";
import { LEARNINGS } from "../everyday/from-learnings.ts";
import type { Memory } from "../everyday/memory.ts";
import { isOrdinary } from "./ordinary-turns.ts";
import { askIn, type Topic, topicOf, wordsOf } from "./topics.ts";

/** One time that the user asked for something. Its text is redacted. */
export interface Request {
  text: string;
  topic: Topic;
  at: number;
  /** Requests of one occasion, such as a conversation, count once. */
  occasion: string;
  /** It starts a subject, where a later message may only steer the work under way. */
  opens: boolean;
  /** The skills that answered it. */
  skills: string[];
  /** What the user corrected in the answer, or recorded of the work. */
  remarks: string[];
  /** Absent for a recorded outcome or a feature request. */
  said?: { conversation: ConversationSummary; turn: TurnSummary };
}

const LOOK_BACK_DAYS = 90;
const HOUR = DAY / 24;
/** After this pause, a message in a long-running chat starts anew. */
const PAUSE = HOUR / 2;
/** How late a scheduler may start a job. */
const PUNCTUAL_MS = 90_000;
const MOST_RECURRENCES = 10;

export const idOf = ({ occasion, text }: Request): string => digest(occasion, text).slice(0, 12);

function requestsIn(conversation: ConversationSummary, from: number): Request[] {
  const { host, id, line = "", turns } = conversation;
  let skillInUse = false;
  return turns.flatMap((turn, index) => {
    const { number, copy, correction, skills, request: text, at = 0 } = turn;
    const opens = number === 1 || at - (turns[index - 1]?.at ?? at) > PAUSE;
    // An agent seldom loads a skill twice, so what follows one is that skill's work.
    const isFollowUp = skillInUse && !opens && skills.length === 0;
    skillInUse = skills.length > 0 || isFollowUp;
    if (number === 0 || copy || correction || isFollowUp || (at > 0 && at < from)) return [];
    const ask = askIn(text);
    if (isOrdinary(ask, turn)) return [];
    const remarks: string[] = [];
    for (let next = index + 1; turns[next]?.correction; next++) remarks.push(turns[next]?.request ?? "");
    const occasion = `${host} ${id} ${line}`;
    return { text, topic: topicOf(ask), at, occasion, opens, skills, remarks, said: { conversation, turn } };
  });
}

/** A script that starts an agent leaves no mark but its clock: the same words, at the same minute of the hour. */
function isScheduled(repeats: Request[]): boolean {
  const gaps = repeats.slice(1).map(({ at }, index) => at - (repeats[index]?.at ?? 0));
  const punctual = gaps.filter((gap) => gap > PUNCTUAL_MS && (gap + PUNCTUAL_MS) % HOUR <= 2 * PUNCTUAL_MS);
  return gaps.length >= 2 && punctual.length >= 0.8 * gaps.length;
}

/** The same words within an hour of the last are a retry, a copy of the conversation, or a frequent job. */
function withoutRepeats(requests: Request[]): Request[] {
  return [...groupsOf(requests, ({ text }) => text).values()].flatMap((repeats) => {
    repeats.sort((a, b) => a.at - b.at);
    if (isScheduled(repeats)) return [];
    return repeats.filter(({ at }, index) => index === 0 || at - (repeats[index - 1]?.at ?? 0) > HOUR);
  });
}

/** What people typed, in the last months. */
export function typedRequests(conversations: ConversationSummary[], now: number): Request[] {
  const from = now - LOOK_BACK_DAYS * DAY;
  return withoutRepeats(conversations.flatMap((each) => (each.job ? [] : requestsIn(each, from))));
}

const NOTED = { opens: true, skills: [], remarks: [] };

/** Open feature requests of no skill's. One that was made in a conversation that is still there is counted there. */
export function featureRequests({ signals, skillNames }: Memory, typed: Request[]): Request[] {
  const open = signals.filter(
    ({ kind, status, subject, text }) => kind === "request" && status !== "closed" && text && !skillNames.has(subject),
  );
  const opening = (text: string): string => text.slice(0, 120).replace(/\s+/g, "").slice(0, 40);
  const counted = new Set(open.length > 0 ? typed.map(({ text }) => opening(text)) : []);
  return open
    .filter(({ source, text }) => source === LEARNINGS || !counted.has(opening(text)))
    .flatMap(({ id, at, text, times }) =>
      Array.from({ length: Math.min(times, MOST_RECURRENCES) }, (_, time) => ({
        ...NOTED,
        text,
        at,
        topic: topicOf(askIn(text)),
        occasion: `${id} ${time}`,
      })),
    );
}

/** The outcomes of each kind of task that was recorded under a name that no skill has. */
export function recordedRequests({ outcomes, skillNames }: Memory, now: number): Request[][] {
  const recent = outcomes.filter(({ at, subject }) => at >= now - LOOK_BACK_DAYS * DAY && !skillNames.has(subject));
  return [...groupsOf(recent, ({ subject }) => subject || undefined)].map(([subject, own]) => {
    const text = subject.replace(/[-_]+/g, " ");
    const words = wordsOf(text);
    const topic = words.length > 0 ? words : [subject];
    return own.map(({ at, result, approach, note }, index) => {
      const said = [approach, note].filter(Boolean).join("; ");
      const remarks = said ? [`${result === "success" ? "This worked" : "This failed"}: ${said}`] : [];
      return { ...NOTED, text, topic, at, remarks, occasion: `${at} ${index}` };
    });
  });
}
