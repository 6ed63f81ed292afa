import { CallFailed } from "../../core/errors.ts";
import { redact } from "../../core/secrets.ts";
import type { ChatMessage, ChatReply, Model, ToolSpec } from "../../models/chat.ts";
import { TEMPERATURE, type ToolStep } from "../runner.ts";

const MAX_CALLS = 30;

export interface ConversationOptions {
  model: Model;
  sample: string;
  maxTokens: number;
  /** The temporary home, whose path must reach the model as it is. */
  home: string;
  /** Stands for the request in what the agent is given. */
  placeholder: string;
  request: string;
}

/** The model calls that an agent makes for one task: passes each on, and remembers what was said. */
export class AgentConversation {
  readonly replies: ChatReply[] = [];
  readonly #results = new Map<string, string>();
  readonly #options: ConversationOptions;
  #calls = 0;

  constructor(options: ConversationOptions) {
    this.#options = options;
  }

  async respond(sent: ChatMessage[], tools: ToolSpec[]): Promise<ChatReply> {
    const { model, sample, maxTokens } = this.#options;
    if (++this.#calls > MAX_CALLS) {
      throw new CallFailed("cut-off", `The agent had no answer after ${MAX_CALLS} model calls.`);
    }
    const messages = sent.map((message) => ({ ...message, content: this.#contentFor(message) }));
    for (const message of messages) if (message.role === "tool") this.#results.set(message.toolCallId, message.content);

    const offered = tools.length > 0 && { tools };
    const given = await model({ messages, ...offered, maxTokens, temperature: TEMPERATURE, sample });
    // Some servers number calls anew in each reply, and agents take a repeated id for a duplicate.
    const earlier = this.replies.flatMap((reply) => reply.toolCalls).length;
    const toolCalls = given.toolCalls.map((call, at) => ({ ...call, id: `call${`${earlier + at}`.padStart(5, "0")}` }));
    const reply = { ...given, toolCalls };
    this.replies.push(reply);
    return reply;
  }

  get steps(): ToolStep[] {
    return this.replies
      .flatMap((reply) => reply.toolCalls)
      .map(({ id, name, arguments: asked }) => {
        const result = this.#results.get(id);
        return {
          name,
          arguments: asked,
          result: result ?? "",
          outcome: result === undefined ? "unavailable" : "served",
        };
      });
  }

  #contentFor({ role, content }: ChatMessage): string {
    const { home, placeholder, request } = this.#options;
    // Real tools return real data from this machine.
    if (role === "tool") return content.split(home).map(redact).join(home);
    return content.replaceAll(placeholder, () => request);
  }
}
