import { CallFailed, type EvolveError, ProviderError } from "../../core/errors.ts";
import { type Endpoint, KEY_VARIABLES } from "../endpoint.ts";
import type { Fault } from "./fault.ts";
import type { Http } from "./http.ts";

export interface Server {
  endpoint: Endpoint;
  http: Http;
  /** The ids in its catalogue. */
  listed: string[];
  isLlamaCpp?: boolean;
}

export const CHOOSE_MODEL = "Name a model with --model, or with --optimizer-model, --eval-model or --judge-model.";
export const WIDEN_CONTEXT =
  "Give the server a larger context (OLLAMA_CONTEXT_LENGTH=16384 for Ollama, -c 16384 for llama-server), or choose a model that has one.";
const RESUME = "The same command then resumes without paying again.";

/** The error for a fault that concerns one call. */
export function callFailure(fault: Fault, id: string, { http }: Server): CallFailed {
  const detail = http.quote(fault.detail);
  if (fault.kind === "too-long") {
    return new CallFailed("too-long", `The prompt is too long for ${id}: ${detail}`, { hint: WIDEN_CONTEXT });
  }
  const reason = fault.kind === "refused" || fault.kind === "empty" ? fault.kind : "provider";
  return new CallFailed(reason, `A call to ${id} failed: ${detail}`, { hint: `Try again later. ${RESUME}` });
}

/** The error for a fault that ends the run. */
export function runFailure(fault: Fault, id: string, server: Server, extraHint = ""): EvolveError {
  const [what, hint] = diagnose(fault, id, server);
  return new ProviderError(`${what}: ${server.http.quote(fault.detail)}`, { hint: `${hint} ${extraHint}`.trim() });
}

function diagnose({ kind, retryAfterMs }: Fault, id: string, server: Server): [what: string, hint: string] {
  const { url } = server.endpoint;
  const keyVariable = KEY_VARIABLES[server.endpoint.kind];
  switch (kind) {
    case "key":
      return [`${url} wants a valid API key`, `Put this server's key in ${keyVariable}, or in a --key-file.`];
    case "credit":
      return [`The credit or the key's limit at ${url} is spent`, `Add credit or raise the limit. ${RESUME}`];
    case "daily-limit":
      return ["Today's allowance for free models is spent", `Wait until tomorrow. ${RESUME}`];
    case "forbidden":
      return [`${url} does not allow calls to ${id}`, `Check ${keyVariable}, and the account's limits and region.`];
    case "no-tools":
      return [`${id} cannot call tools at ${url}`, "These tasks need tools: name another --eval-model."];
    case "not-found":
      return [`${url} cannot serve ${id}`, notFoundHint(server)];
    case "unreachable":
      return [`Cannot reach ${url}`, `Check the address, the network and that the server is running. ${RESUME}`];
    case "timeout":
      return [`${id} at ${url} does not answer`, `Lower --concurrency, or raise EVOLVE_SKILL_TIMEOUT. ${RESUME}`];
    case "rate-limit": {
      const wait = retryAfterMs ? `Wait ${Math.ceil(retryAfterMs / 1000)} s` : "Try again later";
      return [`${url} keeps limiting calls to ${id}`, `${wait}. ${RESUME}`];
    }
    default:
      return [`Calls to ${id} at ${url} keep failing`, `Check the server, or try again later. ${RESUME}`];
  }
}

function notFoundHint({ endpoint, http, listed }: Server): string {
  if (endpoint.kind === "openrouter") {
    return `The model may be retired, or served only by hosts that train on prompts, which are never used. ${CHOOSE_MODEL}`;
  }
  if (listed.length === 0) return `Check --base-url: it usually ends in /v1. ${CHOOSE_MODEL}`;
  return `${CHOOSE_MODEL} The server lists: ${http.quote(listed.slice(0, 8).join(", "))}`;
}
