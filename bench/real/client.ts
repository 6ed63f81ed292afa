import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Agent, fetch } from "undici";
import { digest } from "../../src/core/hash.ts";
import { saveJson } from "../../src/core/storage.ts";
import type { ChatRequest, Model, Models, Role } from "../../src/models/chat.ts";
import { wireRequest } from "../../src/models/remote/wire-request.ts";
import { PROPOSER, type Track } from "./tracks.ts";

/** Forty seconds of the proposer's writing. */
const PROPOSAL_TOKENS = 400;
const patient = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** A reply of serve.ts. */
interface Served {
  choices: [
    {
      finish_reason: string;
      message: { content: string; tool_calls?: { id: string; function: { name: string; arguments: string } }[] };
    },
  ];
  usage: { prompt_tokens: number; completion_tokens: number };
  seconds: number;
}

export interface Call {
  role: Role;
  tokens: number;
  /** The server's processor time, which leaves out its queue. */
  seconds: number;
  cutOff: boolean;
}

export interface Server {
  url: string;
  /** Replies are kept here, so optimizers that ask the same thing get the same draw. Each is charged for it. */
  cacheFolder: string;
}

async function served({ url, cacheFolder }: Server, id: string, role: Role, request: ChatRequest): Promise<Served> {
  const { body } = wireRequest(
    request,
    role,
    { id, kind: "other", listing: undefined },
    { rejected: [], reasons: false },
  );
  const file = join(cacheFolder, `${digest(body, request.sample)}.json`);
  if (existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));
  const response = await fetch(`${url}/chat/completions`, {
    method: "POST",
    body: JSON.stringify(body),
    dispatcher: patient,
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  const reply = (await response.json()) as Served;
  await saveJson(file, reply);
  return reply;
}

/**
 * The models, and the calls made to them so far. The product's transport would redraw a reply that was cut off, and then
 * discard it. Here it is passed on as it stands, to every optimizer alike.
 */
export function modelsFor(server: Server, track: Track): { models: Models; calls: Call[] } {
  const calls: Call[] = [];
  const model =
    (role: Role, id: string, room: number): Model =>
    async (request) => {
      const { choices, usage, seconds } = await served(server, id, role, { ...request, maxTokens: room });
      const [{ message, finish_reason }] = choices;
      const [promptTokens, completionTokens] = [usage.prompt_tokens, usage.completion_tokens];
      calls.push({ role, tokens: promptTokens + completionTokens, seconds, cutOff: finish_reason === "length" });
      return {
        text: message.content,
        toolCalls: (message.tool_calls ?? []).map((call) => ({ id: call.id, ...call.function })),
        usage: { calls: 1, promptTokens, completionTokens, cost: 0 },
      };
    };
  const unused: Model = () => Promise.reject(new Error("The tasks are given, and code grades them."));
  const models = {
    optimizer: model("optimizer", PROPOSER, PROPOSAL_TOKENS),
    eval: model("eval", track.evalModel, track.answerTokens),
    judge: unused,
    writer: unused,
  };
  return { models, calls };
}
