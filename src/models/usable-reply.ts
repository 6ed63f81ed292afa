import { CallFailed } from "../core/errors.ts";
import { addUsage } from "./budget.ts";
import type { ChatReply, ChatRequest, Model } from "./chat.ts";
import type { Flaw, Outcome } from "./source.ts";

/** A model that gives whole replies only. One that was cut off is drawn once more, with twice the room. */
export function usableReplies(id: string, draw: (request: ChatRequest) => Promise<Outcome>): Model {
  return async (request: ChatRequest): Promise<ChatReply> => {
    let outcome = await draw(request);
    if (outcome.flaw === "cut-off") {
      const roomier = await draw({ ...request, maxTokens: request.maxTokens * 2 });
      outcome = { ...roomier, usage: addUsage(outcome.usage, roomier.usage) };
    }
    if (outcome.flaw) throw failureFor(outcome.flaw, id);
    return { text: outcome.text, toolCalls: outcome.toolCalls, usage: outcome.usage };
  };
}

function failureFor(flaw: Flaw, id: string): CallFailed {
  const hint = "If this happens often, choose another model.";
  if (flaw === "refused") return new CallFailed(flaw, `${id} refused the request.`, { hint });
  if (flaw === "empty") return new CallFailed(flaw, `${id} gave an empty reply.`, { hint });
  return new CallFailed("cut-off", `The reply from ${id} was cut off before its end.`, { hint });
}
