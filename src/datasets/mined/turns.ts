import { basename, dirname } from "node:path";
import { digest } from "../../core/hash.ts";
import { loadedBy } from "../../health/attribution.ts";
import type { ConversationSummary, TurnSummary } from "../../sessions/conversation.ts";
import { sameSkill } from "../../sessions/skill-signals.ts";
import type { Skill } from "../../skills/skill.ts";

/** A past request that could become a task, as the scan knows it. */
export interface Candidate {
  /** The id that its task gets. */
  id: string;
  conversation: ConversationSummary;
  /** Its place in the conversation's turns. */
  index: number;
  turn: TurnSummary;
  /** Names its conversation. A fork has the name of its origin, and all runs of a job have one name. */
  group: string;
  usedSkill: boolean;
  /** The ids of the complaints that follow it. */
  complaints: string[];
  /** The id of the message after those, when it may be a complaint that the free pass missed. */
  followUp: string | undefined;
}

/** A longer message is a new request, and stays on this machine. */
const FOLLOW_UP_CHARACTERS = 200;

const mayComplain = ({ number, copy, skills, request }: TurnSummary): boolean =>
  number > 0 && !copy && skills.length === 0 && request.trim() !== "" && request.length <= FOLLOW_UP_CHARACTERS;

const turnId = ({ host, id }: ConversationSummary, { number, request }: TurnSummary): string =>
  `real-${digest(host, id, number, request).slice(0, 10)}`;

export function isThisSkill(skill: Skill, name: string): boolean {
  return skill.kind === "skill" && (sameSkill(name, skill.name) || sameSkill(name, basename(dirname(skill.path))));
}

/** A request without the `/name` or `$name` that called the skill. */
export function withoutInvocation(skill: Skill, request: string): string {
  return request.replace(/^\s*[/$](\S+)/, (whole, name: string) => (isThisSkill(skill, name) ? "" : whole)).trim();
}

/** Follows each fork back to the conversation that first held its copied turns. */
function groupNamer(conversations: ConversationSummary[]): (conversation: ConversationSummary) => string {
  const content = ({ request, answer }: TurnSummary): string => `${request}\0${answer}`;
  const forks = conversations.filter(({ turns }) => turns[0]?.copy);
  const copied = new Set(forks.flatMap(({ turns }) => turns.slice(0, 1).map(({ request }) => request)));
  const origins = new Map<string, ConversationSummary>();
  for (const conversation of conversations) {
    for (const turn of conversation.turns) {
      if (!turn.copy && copied.has(turn.request)) origins.set(content(turn), conversation);
    }
  }
  return (conversation) => {
    const line = new Set([conversation]);
    for (const { turns } of line) {
      const origin = turns[0]?.copy && origins.get(content(turns[0]));
      if (origin) line.add(origin);
    }
    const { host, id, job } = [...line].at(-1) ?? conversation;
    return `${job ? "job" : "conversation"}-${digest(host, job ?? id).slice(0, 10)}`;
  };
}

/**
 * The requests, newest first, that a person or a scheduled job made with this skill or with none.
 * A complaint is never one of them: it belongs to the request before it. `namesakes` are other skills of its name.
 */
export function candidatesIn(conversations: ConversationSummary[], skill: Skill, namesakes: Skill[] = []): Candidate[] {
  const groupOf = groupNamer(conversations);
  const candidates = conversations.flatMap((conversation) => {
    const { turns, job } = conversation;
    const group = groupOf(conversation);
    const isMeant = (loadedBy(conversation, [skill, ...namesakes]) ?? skill) === skill;
    return turns.flatMap((turn, index): Candidate[] => {
      const isSubagent = turn.number === 0 && !job;
      if (turn.copy || turn.correction || isSubagent || !withoutInvocation(skill, turn.request)) return [];
      let end = index + 1;
      while (turns[end]?.correction) end++;
      const skills = turns.slice(index, end).flatMap((each) => each.skills);
      const usedSkill = isMeant && skills.some((name) => isThisSkill(skill, name));
      if (!usedSkill && skills.length > 0 && skill.kind === "skill") return [];
      const complaints = turns.slice(index + 1, end).map((each) => turnId(conversation, each));
      const next = turns[end];
      const followUp = usedSkill && next && mayComplain(next) ? turnId(conversation, next) : undefined;
      return [{ id: turnId(conversation, turn), conversation, index, turn, group, usedSkill, complaints, followUp }];
    });
  });
  return candidates.reverse().sort((a, b) => (b.turn.at ?? 0) - (a.turn.at ?? 0));
}
