import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** A chat request as it arrived, with its headers and the text of its first system and last user message. */
export interface SeenRequest {
  model: string;
  messages: { role: string; content: string; [field: string]: unknown }[];
  tools?: { type: string; function: { name: string } }[];
  response_format?: { type: string; json_schema: { strict: boolean; schema: { properties: Record<string, unknown> } } };
  max_tokens?: number;
  temperature?: number;
  headers: IncomingHttpHeaders;
  system: string;
  user: string;
  [field: string]: unknown;
}

export interface ScriptedReply {
  text?: string;
  /** Sent as the reply's text. */
  json?: unknown;
  toolCalls?: { name: string; arguments: unknown }[];
  finishReason?: string;
  /** Replaces the default counts; null sends no usage. */
  usage?: Record<string, unknown> | null;
  cost?: number;
  status?: number;
  headers?: Record<string, string>;
  /** Replaces the whole completion. */
  body?: unknown;
}

/** A string is the reply's text. A handler that returns nothing has taken over `response`. */
type Scripted = string | ScriptedReply | undefined;
export type Handler = (request: SeenRequest, response: ServerResponse) => Scripted | Promise<Scripted>;

/** A scripted OpenAI-compatible server on loopback. It has no /models unless `models` is given. */
export async function startProvider(handler: Handler, { models }: { models?: unknown[] } = {}) {
  const requests: SeenRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const send = (status: number, body: unknown, headers = {}) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(typeof body === "string" ? body : JSON.stringify(body));
    if (incoming.url === "/v1/models" && models) return send(200, { data: models });
    if (incoming.url !== "/v1/chat/completions") return send(404, { error: { message: "Not found" } });
    try {
      const body = (await json(incoming)) as SeenRequest;
      const system = body.messages.find(({ role }) => role === "system")?.content ?? "";
      const user = body.messages.findLast(({ role }) => role === "user")?.content ?? "";
      const request = { ...body, headers: incoming.headers, system, user };
      requests.push(request);
      const scripted = await handler(request, response);
      if (scripted === undefined) return;
      const reply = typeof scripted === "string" ? { text: scripted } : scripted;
      const status = reply.status ?? 200;
      const usual = status === 200 ? completion(reply, body.messages) : { error: { message: reply.text ?? "Failed" } };
      send(status, reply.body ?? usual, reply.headers);
    } catch (error) {
      // A status that ends the run at once, so that a bug in a script is not retried.
      send(403, { error: { message: `The test's handler threw: ${error}` } });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export function completion(reply: ScriptedReply, messages: unknown = []) {
  const content = reply.json === undefined ? (reply.text ?? null) : JSON.stringify(reply.json);
  const toolCalls = reply.toolCalls?.map((call, index) => ({
    id: `call_${index}`,
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
  }));
  const tokens = (text: string) => Math.ceil(Buffer.byteLength(text) / 4);
  const counted = { prompt_tokens: tokens(JSON.stringify(messages)), completion_tokens: tokens(content ?? "") };
  return {
    choices: [
      {
        message: { role: "assistant", content, tool_calls: toolCalls },
        finish_reason: reply.finishReason ?? (toolCalls ? "tool_calls" : "stop"),
      },
    ],
    usage: reply.usage === null ? undefined : { ...(reply.usage ?? counted), cost: reply.cost },
  };
}
