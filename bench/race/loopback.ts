import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** A JSON server on 127.0.0.1. An error in `handle` is a 500 with its stack. */
export async function serveJson<Body>(handle: (path: string, body: Body) => unknown) {
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    try {
      const reply = await handle(request.url, (await json(request)) as Body);
      response.setHeader("content-type", "application/json").end(JSON.stringify(reply ?? null));
    } catch (error) {
      response.writeHead(500).end(error.stack);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close(): void {
      server.close().closeAllConnections();
    },
  };
}
