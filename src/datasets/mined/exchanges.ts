import { excerpt } from "../../core/excerpt.ts";
import type { Task } from "../../core/task.ts";
import { fingerprint } from "../../core/task-fingerprint.ts";
import type { Conversation, ConversationSummary, SessionHost, Turn } from "../../sessions/conversation.ts";
import { readConversations } from "../../sessions/scan.ts";
import type { Skill } from "../../skills/skill.ts";
import { usesTools } from "../synthetic-size.ts";
import { recordedTools } from "./recorded-tools.ts";
import { type Candidate, withoutInvocation } from "./turns.ts";

/** In turns and characters. */
const MOST = { request: 12_000, earlierTurns: 3, earlierText: 1200, complaint: 600 };
/** After a pause this long, only the turn just before can still be meant. */
const PAUSE_MS = 3_600_000;

export interface Complaint {
  id: string;
  text: string;
}

/** A past request as a task without criteria, and what the user said of its answer. The answer itself is not kept. */
export interface Exchange {
  task: Task;
  host: SessionHost;
  usedSkill: boolean;
  complaints: Complaint[];
  /** What the user said next. It becomes a complaint only if a model takes it for one. */
  followUp?: Complaint | undefined;
}

export const LEFT_OUT = {
  tooLong: `longer than ${MOST.request.toLocaleString("en")} characters`,
  noResults: "stored without the tool results that this skill needs",
  gone: "no longer in their store",
  repeat: "repeats of another",
  surplus: "over the limit for one conversation, job or repeated prompt, or for the dataset",
};

/** Complaints are left out, and so are the answers that they got, which would show what the criteria ask for. */
function contextOf(turns: Turn[], index: number): NonNullable<Task["context"]> {
  const now = turns[index]?.at;
  return turns
    .slice(0, index)
    .filter(({ correction, request, answer }) => !correction && request.trim() && answer.trim())
    .slice(-MOST.earlierTurns)
    .filter(({ at }, place, all) => place === all.length - 1 || !now || !at || now - at < PAUSE_MS)
    .flatMap(({ request, answer }) => [
      { role: "user" as const, content: excerpt(request, MOST.earlierText) },
      { role: "assistant" as const, content: excerpt(answer, MOST.earlierText) },
    ]);
}

/** The exchange, or why there is none. */
function exchangeOf(skill: Skill, candidate: Candidate, conversation: Conversation | undefined): Exchange | string {
  const { id, index, group, usedSkill } = candidate;
  const turn = conversation?.turns[index];
  if (!conversation || turn?.number !== candidate.turn.number) return LEFT_OUT.gone;
  const request = withoutInvocation(skill, turn.request);
  if (request.length > MOST.request) return LEFT_OUT.tooLong;
  // An agent that skipped its tools often fetched the data once it was corrected.
  const attempts = conversation.turns.slice(index, index + 1 + candidate.complaints.length);
  const tools = recordedTools(attempts.flatMap((attempt) => attempt.tools));
  // A job's output file holds only the answer, and a prompt history only the request.
  if (tools.length === 0 && (conversation.job || !turn.answer) && usesTools(skill)) return LEFT_OUT.noResults;
  const context = contextOf(conversation.turns, index);
  const next = conversation.turns[index + attempts.length]?.request.trim();
  return {
    task: {
      id,
      task_input: request,
      source: "sessiondb",
      group,
      ...(context.length > 0 && { context }),
      ...(tools.length > 0 && { tools }),
    },
    host: conversation.host,
    usedSkill,
    complaints: candidate.complaints.map((complaint, at) => ({
      id: complaint,
      text: excerpt(attempts[at + 1]?.request.trim() ?? "", MOST.complaint),
    })),
    followUp: candidate.followUp && next ? { id: candidate.followUp, text: next } : undefined,
  };
}

/** Reads the candidates' conversations in full. `leftOut` has a reason for each candidate that cannot be a task. */
export async function readExchanges(
  skill: Skill,
  candidates: Candidate[],
  saved: Task[],
): Promise<{ exchanges: Exchange[]; leftOut: string[] }> {
  const place = ({ path, id, line }: ConversationSummary): string => `${path}\0${id}\0${line}`;
  const read = await readConversations([...new Set(candidates.map(({ conversation }) => conversation))]);
  const inFull = new Map(read.map((conversation) => [place(conversation), conversation]));
  const prints = new Set(saved.map(fingerprint));
  const exchanges: Exchange[] = [];
  const leftOut: string[] = [];
  for (const candidate of candidates) {
    const exchange = exchangeOf(skill, candidate, inFull.get(place(candidate.conversation)));
    if (typeof exchange === "string") leftOut.push(exchange);
    // A repeat that was corrected stays for its correction's sake.
    else if (prints.has(fingerprint(exchange.task)) && exchange.complaints.length === 0) leftOut.push(LEFT_OUT.repeat);
    else {
      prints.add(fingerprint(exchange.task));
      exchanges.push(exchange);
    }
  }
  return { exchanges, leftOut };
}
