import OpenAI, { APIError } from "openai";
import { Agent, EnvHttpProxyAgent } from "undici";
import { messageOf } from "../../core/errors.ts";
import { type Fields, fieldsOf, parseJson, stringOf } from "../../core/json.ts";
import type { Endpoint } from "../endpoint.ts";

/** What came of one request. Only an abort is thrown. */
export type Exchange =
  | { kind: "response"; status: number; headers: Headers; body: unknown }
  /** `unreachable`: the request never left. Otherwise the server may have worked on it, and may bill it. */
  | { kind: "unreachable" | "dropped" | "timeout"; detail: string };

export interface Http {
  /** A GET, or with a body a POST. The deadline covers reading the reply. */
  send(path: string, deadlineMs: number, body?: Fields): Promise<Exchange>;
  /** Makes a server's words fit to show: one short line, without the key. */
  quote(text: string): string;
  close(): Promise<void>;
}

const NEVER_SENT = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT|CERT|SSL|TLS|SIGNATURE|bad port/;
const QUOTE_LENGTH = 400;
/** Shorter keys are stand-ins such as "none" or "ollama", and ordinary words in a message. */
const SHORTEST_SECRET = 8;

class Client extends OpenAI {
  /** The SDK keeps only a body's `error` field, but some servers explain themselves elsewhere. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, body ?? { message: text }, undefined, headers);
  }
}

export function openHttp(endpoint: Endpoint, key: string | undefined, signal: AbortSignal): Http {
  // Node's own limits would end a request that a local server has queued for five minutes.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const dispatcher = endpoint.kind === "other" ? new Agent(patient) : new EnvHttpProxyAgent(patient);
  const headers = {
    accept: "application/json",
    "content-type": "application/json",
    "user-agent": "evolve-skill",
    ...(key && { authorization: `Bearer ${key}` }),
  };
  // These headers replace the SDK's, which take in OPENAI_* variables. A redirect would send the prompt elsewhere.
  const ours: object = { headers, dispatcher, redirect: "manual" };
  const client = new Client({
    baseURL: endpoint.url,
    apiKey: key ?? "none",
    maxRetries: 0,
    logLevel: "off",
    fetch: (url, init) => globalThis.fetch(url, { ...init, ...ours }),
  });

  async function send(path: string, deadlineMs: number, body?: Fields): Promise<Exchange> {
    signal.throwIfAborted();
    const request = new AbortController();
    const abort = (): void => request.abort();
    const timer = setTimeout(abort, deadlineMs);
    signal.addEventListener("abort", abort);
    try {
      const options = { body, signal: request.signal, timeout: 2 * deadlineMs };
      const response = await (body ? client.post(path, options) : client.get(path, options)).asResponse();
      const text = await response.text();
      return { kind: "response", status: response.status, headers: response.headers, body: parseJson(text) };
    } catch (error) {
      signal.throwIfAborted();
      if (request.signal.aborted) return { kind: "timeout", detail: `no reply in ${Math.ceil(deadlineMs / 1000)} s` };
      return exchangeFrom(error);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  }

  function quote(text: string): string {
    const keyless = key && key.length >= SHORTEST_SECRET ? text.replaceAll(key, "[key]") : text;
    const line = keyless.replace(/\bsk-[\w*.-]{8,}/g, "[key]").replace(/[\s\p{Cc}\p{Cf}]+/gu, " ");
    return line.trim().slice(0, QUOTE_LENGTH);
  }

  return { send, quote, close: () => dispatcher.destroy() };
}

function exchangeFrom(error: unknown): Exchange {
  if (error instanceof APIError && error.status !== undefined) {
    return { kind: "response", status: error.status, headers: error.headers ?? new Headers(), body: error.error };
  }
  let root = error;
  while (root instanceof Error && root.cause) root = root.cause;
  const detail = messageOf(root) || stringOf(fieldsOf(root).code);
  // The SDK reports a connection that timed out without its cause.
  const neverSent =
    error instanceof OpenAI.APIConnectionTimeoutError || NEVER_SENT.test(`${fieldsOf(root).code} ${detail}`);
  return { kind: neverSent ? "unreachable" : "dropped", detail };
}
