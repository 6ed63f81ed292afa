import type { Budget } from "./budget.ts";
import type { ChatReply, ChatRequest, Role } from "./chat.ts";

/** Why a reply that was paid for cannot be used. `stuck` is a cut-off that more room would not cure. */
export type Flaw = "cut-off" | "stuck" | "refused" | "empty";

/** A reply as it is cached. */
export interface Outcome extends ChatReply {
  flaw?: Flaw;
  /** The upstream host that served it, where a router says so. */
  host?: string;
}

export interface Call {
  request: ChatRequest;
  role: Role;
  budget: Budget;
  /** The name of the reply, in the cache and the budget. */
  key: string;
}

/** Writes a reply to disk, and returns it as it was written. */
export type Save = (outcome: Outcome) => Promise<Outcome>;

/** One model, embedded or behind HTTP, as the cache sees it. */
export interface Source {
  id: string;
  /** What, besides the request, decides the reply. */
  identity(role: Role): unknown;
  /** Makes the call within its budget, and holds its place until `save` is done, so a crash loses few replies. */
  draw(call: Call, save: Save): Promise<Outcome>;
  /** Is shown each cached reply, and says whether it may stand in for a new one. */
  reuse(request: ChatRequest, outcome: Outcome): boolean;
}

const LOOP_TAIL = 60;
const LOOP_REPEATS = 4;

/** A model that is repeating itself fills any room that it is given. */
export function cutOffFlaw(text: string): Flaw {
  const tail = text.slice(-LOOP_TAIL);
  return tail.length === LOOP_TAIL && text.split(tail).length > LOOP_REPEATS ? "stuck" : "cut-off";
}
