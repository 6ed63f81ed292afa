import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { messageOf } from "../../core/errors.ts";
import type { ChatMessage, ChatReply, ToolSpec } from "../../models/chat.ts";
import { anthropicMessages } from "./anthropic-messages.ts";
import { chatCompletions } from "./chat-completions.ts";
import { responses } from "./responses.ts";

const PROTOCOLS = [chatCompletions, responses, anthropicMessages];

export type Respond = (messages: ChatMessage[], tools: ToolSpec[]) => Promise<ChatReply>;

export interface Relay {
  /** With no path: clients add `/v1/...`. */
  origin: string;
  /** The API key to give the agent. It opens this relay only, and only until it closes. */
  key: string;
  close(): void;
}

/**
 * A loopback server that stands where an agent expects its provider. An agent that runs tools can read its own
 * environment, so it never gets the real key; and each of its calls passes our caps, retries and privacy settings.
 */
export async function startRelay(respond: Respond): Promise<Relay> {
  const key = randomUUID();
  const server = createServer((request, response) => {
    const authorised = request.headers.authorization === `Bearer ${key}` || request.headers["x-api-key"] === key;
    if (!authorised) return refuse(response, 401, "Wrong API key.");
    // 400 is the one status that no client retries; the transport has already retried what was worth it.
    serve(request, response, respond).catch((error: unknown) => refuse(response, 400, messageOf(error)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    key,
    close: () => server.close().closeAllConnections(),
  };
}

async function serve(request: IncomingMessage, response: ServerResponse, respond: Respond): Promise<void> {
  const path = request.url?.split("?")[0] ?? "";
  const protocol = PROTOCOLS.find((known) => path.endsWith(known.path));
  if (!protocol) return refuse(response, 404, "Only chat requests are relayed.");

  const body = await json(request);
  const { messages, tools } = protocol.read(body);
  const reply = await respond(withOneSystemMessage(messages), tools);
  if ((body as { stream?: unknown }).stream !== true) return send(response, 200, protocol.whole(reply, randomUUID()));

  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of protocol.events(reply, randomUUID())) {
    if (typeof event === "string") response.write(`data: ${event}\n\n`);
    else response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
}

/** Many chat templates refuse a system message anywhere but first. */
function withOneSystemMessage(messages: ChatMessage[]): ChatMessage[] {
  const system = messages.flatMap(({ role, content }) => (role === "system" && content ? content : [])).join("\n\n");
  const rest = messages.filter(({ role }) => role !== "system");
  return system ? [{ role: "system", content: system }, ...rest] : rest;
}

function refuse(response: ServerResponse, status: number, message: string): void {
  send(response, status, { type: "error", error: { type: "invalid_request_error", message } });
}

function send(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
