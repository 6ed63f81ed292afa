import { Agent, request as httpRequest, type IncomingMessage } from "node:http";
import { json, text } from "node:stream/consumers";
import { estimateTokens } from "../../src/core/tokens.ts";
import type { ChatReply, ChatRequest, Model, Role, Usage } from "../../src/models/chat.ts";
import { forEachRole } from "../race/course.ts";
import { serveJson } from "../race/loopback.ts";
import { replyToRival } from "./rival-roles.ts";
import { type Prompt, reply } from "./roles.ts";
import { chance, type World } from "./world.ts";

/** A hosted model's pace: half a second to start, 10,000 tokens read and about 67 written a second. */
export const latency = ({ promptTokens, completionTokens }: Usage): number =>
  0.5 + promptTokens * 0.0001 + completionTokens * 0.015;

interface Request {
  model: Role;
  messages: { role: string; content: string }[];
  seed: number;
  response_format?: { json_schema: { schema: { properties: Prompt["fields"] } } };
}

function complete(world: World, { model, messages, seed, response_format }: Request) {
  const [system, user] = [messages[0].content, messages.at(-1).content];
  const draw = chance(seed, system, user);
  const fields = response_format?.json_schema.schema.properties;
  const content =
    model === "optimizer" && !fields ? replyToRival(world, user, draw) : reply(world, { system, user, fields }, draw);
  return {
    choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }],
    usage: {
      prompt_tokens: estimateTokens(messages.map((message) => message.content).join("")),
      completion_tokens: estimateTokens(content),
    },
  };
}

/** A bare client: the product's own transport writes every reply to disk, which a million calls cannot afford. */
function client(port: number, model: Role): Model {
  const agent = new Agent({ keepAlive: true });
  const target = { host: "127.0.0.1", port, path: "/v1/chat/completions", method: "POST", agent };
  return async ({ messages, schema, sample }: ChatRequest): Promise<ChatReply> => {
    const body = {
      model,
      messages,
      seed: chance(sample) * 2 ** 32,
      response_format: schema && { type: "json_schema", json_schema: { name: "reply", schema } },
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      httpRequest(target, resolve).on("error", reject).end(JSON.stringify(body)),
    );
    if (response.statusCode !== 200) throw new Error(await text(response));
    const { choices, usage } = (await json(response)) as ReturnType<typeof complete>;
    return {
      text: choices[0].message.content,
      toolCalls: [],
      usage: { calls: 1, promptTokens: usage.prompt_tokens, completionTokens: usage.completion_tokens, cost: 0 },
    };
  };
}

/** An OpenAI-compatible server that plays every role in one world at a time, and counts the tokens that it bills. */
export async function startServer() {
  let world: World;
  let billed = 0;
  const { port, close } = await serveJson((_path, request: Request) => {
    const completion = complete(world, request);
    billed += completion.usage.prompt_tokens + completion.usage.completion_tokens;
    return completion;
  });
  return {
    models: forEachRole((role) => client(port, role)),
    enter(next: World): void {
      [world, billed] = [next, 0];
    },
    billed: () => billed,
    close,
  };
}
