import type { ConversationSummary, ToolSummary, Turn, TurnSummary } from "./conversation.ts";
import type { Found } from "./copies.ts";
import type { Form, Part } from "./format.ts";

/** A turn as a list, which is half the size of an object and is parsed twice as fast. */
type PackedTurn = [
  key: number,
  number: number,
  request: string,
  answer: string,
  skills: string[],
  tools: (string | ToolSummary)[],
  correction: boolean,
  at: number | null,
  seconds: number | null,
  failure: NonNullable<Turn["failure"]> | null,
];

interface PackedConversation extends Omit<ConversationSummary, "path" | "turns"> {
  form: Form;
  forked: boolean;
  turns: PackedTurn[];
}

/** What the index keeps of one part. It holds no path, since a path names the user. */
export interface Entry {
  conversations: PackedConversation[];
  skips: string[];
}

export function packTurn(turn: TurnSummary, key: number): PackedTurn {
  const { number, request, answer, skills, correction, at = null, seconds = null, failure = null } = turn;
  const tools = turn.tools.map((tool) => (tool.url || tool.error ? tool : tool.name));
  return [key, number, request, answer, skills, tools, correction, at, seconds, failure];
}

/** Most calls are only a name, and one object serves for all of those. */
const plainTools = new Map<string, ToolSummary>();

function unpackTool(tool: string | ToolSummary): ToolSummary {
  if (typeof tool !== "string") return tool;
  const shared = plainTools.get(tool);
  if (shared) return shared;
  const made = Object.freeze({ name: tool });
  plainTools.set(tool, made);
  return made;
}

// By position, as destructuring a list goes through its iterator and this runs for every turn of every scan.
const unpackTurn = (turn: PackedTurn): TurnSummary => ({
  number: turn[1],
  request: turn[2],
  answer: turn[3],
  skills: turn[4],
  tools: turn[5].map(unpackTool),
  correction: turn[6],
  copy: false,
  at: turn[7] ?? undefined,
  seconds: turn[8] ?? undefined,
  failure: turn[9] ?? undefined,
});

export function foundIn({ conversations }: Entry, { path, modified }: Part): Found[] {
  return conversations.map(({ host, id, line, job, form, forked, turns }) => ({
    summary: { host, id, path, line, job, turns: turns.map(unpackTurn) },
    form,
    forked,
    keys: turns.map((turn) => turn[0]),
    modified,
  }));
}
