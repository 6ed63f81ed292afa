// An OpenAI-compatible loopback server for the small models, one request at a time.
// Usage: npx tsx bench/real/serve.ts [--port 8770] [--socket PATH]
// Requests under /background/v1 wait for those under /v1. Each call is logged to stdout as a line of JSON.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { CallFailed, messageOf } from "../../src/core/errors.ts";
import { charactersOf, MODELS } from "./server/models.ts";
import { Turns } from "./server/turns.ts";
import { bodySchema, chatRequest, wireReply } from "./server/wire.ts";

const { values } = parseArgs({ options: { port: { type: "string", default: "8770" }, socket: { type: "string" } } });
const turns = new Turns();

function send(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, status: number, message: string, code?: string): void {
  send(response, status, { error: { message, code } });
}

async function complete(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = bodySchema.parse(await json(incoming));
  const model = MODELS.get(body.model);
  if (!model) return refuse(response, 404, `The model ${body.model} does not exist.`, "model_not_found");
  const request = chatRequest(body);
  const prompt = charactersOf(request);
  const gone = new AbortController();
  response.on("close", () => gone.abort());

  const answer = async (): Promise<void> => {
    gone.signal.throwIfAborted();
    const work = await model.prepare(request, gone.signal);
    const before = process.cpuUsage();
    const reply = await work();
    const { user, system } = process.cpuUsage(before);
    const seconds = (user + system) / 1e6;
    console.log(JSON.stringify({ at: new Date(), path: incoming.url, model: body.model, seconds, request, reply }));
    const wire = wireReply(body.model, reply, seconds, body.stream === true);
    if (!body.stream) return send(response, 200, wire);
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${JSON.stringify(wire)}\n\ndata: [DONE]\n\n`);
  };
  const fail = (error: unknown): void =>
    error instanceof CallFailed
      ? refuse(response, 400, error.message, "context_length_exceeded")
      : refuse(response, 500, messageOf(error));
  turns.add({
    background: incoming.url?.startsWith("/background/") === true,
    known: () => model.known(prompt),
    run: () => answer().catch(fail),
  });
}

function handle(incoming: IncomingMessage, response: ServerResponse): void {
  if (incoming.url?.endsWith("/v1/models")) {
    send(response, 200, { data: [...MODELS.keys()].map((id) => ({ id, object: "model" })), waiting: turns.length });
  } else if (incoming.url?.endsWith("/v1/chat/completions")) {
    complete(incoming, response).catch((error) => refuse(response, 400, messageOf(error)));
  } else {
    refuse(response, 404, `Nothing is served at ${incoming.url}.`);
  }
}

createServer(handle).listen(Number(values.port), "127.0.0.1");
// A Unix socket can be reached from inside a network namespace.
if (values.socket) createServer(handle).listen(values.socket);
