import { amountOf, type Fields, fieldsOf, isFields, listOf, stringOf } from "../../core/json.ts";
import type { Exchange } from "./http.ts";

export type FaultKind =
  // Worth another try:
  | "rate-limit"
  | "transient"
  | "unreachable"
  | "timeout"
  | "empty"
  // About this request:
  | "rejected"
  | "too-long"
  | "refused"
  // About the whole run:
  | "key"
  | "credit"
  | "daily-limit"
  | "forbidden"
  | "not-found"
  | "no-tools";

/** Why a request gave no reply. */
export interface Fault {
  kind: FaultKind;
  /** The server's own words; pass them through `Http.quote` before showing them. */
  detail: string;
  /** `unseen`: the server may have finished the call and billed it in full. */
  billing: "none" | "possible" | "unseen";
  retryAfterMs?: number;
}

const NO_CREDIT = /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded/;
const TOO_LONG =
  /context[_ ](length|size|window)|maximum context|(prompt|input) is too long|too many tokens|tokens to keep from/i;
const REFUSED = /content[_ ](policy|filter)|moderation|flagged|refusal|prompt[- _]injection/i;
const UNKNOWN_MODEL = /model_not_found|(valid|unknown|no such) model|model\b.{0,80}(not found|does not exist)/i;
const NO_TOOLS = /not support (tool|function)|support tool use|--jinja|enable-auto-tool-choice/i;

/** The fault in an exchange, including an error inside an HTTP 200; undefined when there is a reply to read. */
export function faultIn(exchange: Exchange): Fault | undefined {
  if (exchange.kind !== "response") {
    const kind = exchange.kind === "dropped" ? "transient" : exchange.kind;
    return { kind, detail: exchange.detail, billing: kind === "unreachable" ? "none" : "unseen" };
  }
  const { status, headers } = exchange;
  const body = fieldsOf(Array.isArray(exchange.body) ? exchange.body[0] : exchange.body);
  const choice = fieldsOf(listOf(body.choices)[0]);
  const reported = body.error || choice.error;
  if (status < 300 && !reported) {
    if (choice.finish_reason === "error") return { kind: "transient", detail: "the model failed", billing: "possible" };
    if (isFields(choice.message)) return undefined;
    const billing = exchange.body === undefined ? "unseen" : "possible";
    return { kind: "transient", detail: "the reply is not a chat completion", billing };
  }
  const error = typeof reported === "string" ? { message: reported } : fieldsOf(reported ?? body);
  const code = status < 300 ? innerStatus(error) : status;
  const retryAfterMs = retryAfter(headers, error);
  const kind = kindOf(code, error, retryAfterMs !== undefined);
  const billing = status < 300 || (kind !== "rate-limit" && code >= 500) ? "possible" : "none";
  return { kind, detail: `HTTP ${code} ${wordsOf(error)}`.trim(), billing, retryAfterMs };
}

function kindOf(status: number, error: Fields, hasRetryAfter: boolean): FaultKind {
  const said = JSON.stringify(error);
  const { retryable } = fieldsOf(error.availability);
  if (NO_CREDIT.test(said)) return "credit";
  if (status === 401) return "key";
  if (status === 402) return hasRetryAfter || said.includes("in_flight_budget") ? "rate-limit" : "credit";
  if (said.includes("free-models-per-day")) return "daily-limit";
  // OpenAI answers 429 to a single request that is larger than a minute's allowance.
  if (status === 413 || /request too large/i.test(said)) return "too-long";
  if (status === 429) return retryable === false ? "forbidden" : "rate-limit";
  if (retryable === true) return "transient";
  if (NO_TOOLS.test(said)) return "no-tools";
  // llama-server says this when parallel calls have filled the context that they share.
  if (status >= 500 && /context size has been exceeded/i.test(said)) return "transient";
  if (TOO_LONG.test(said)) return "too-long";
  if (status >= 500 || status === 408 || status === 409) return retryable === false ? "rejected" : "transient";
  if (REFUSED.test(said) || fieldsOf(error.metadata).reasons) return "refused";
  if (status === 403) return "forbidden";
  return status < 400 || status === 404 || status === 405 || UNKNOWN_MODEL.test(said) ? "not-found" : "rejected";
}

function innerStatus(error: Fields): number {
  const status = amountOf(error.http_status) ?? amountOf(error.code) ?? amountOf(error.status) ?? 0;
  if (status >= 400 && status < 600) return status;
  return /rate.?limit/i.test(JSON.stringify(error)) ? 429 : 502;
}

function wordsOf(error: Fields): string {
  const message = error.message ?? error.detail ?? "";
  const words = typeof message === "string" ? message : JSON.stringify(message);
  // OpenRouter's message is often just "Provider returned error", with the host's own words in `raw`.
  return [words, stringOf(fieldsOf(error.metadata).raw), error.param ? `(${error.param})` : ""].join(" ");
}

function retryAfter(headers: Headers, error: Fields): number | undefined {
  const header = headers.get("retry-after");
  const seconds = amountOf(header) ?? amountOf(fieldsOf(error.availability).retry_after);
  const untilDate = amountOf(Date.parse(header ?? "") - Date.now());
  return amountOf(headers.get("retry-after-ms")) ?? (seconds === undefined ? untilDate : seconds * 1000);
}
