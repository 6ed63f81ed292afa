import type { Fields } from "../../core/json.ts";
import { estimateTokens } from "../../core/tokens.ts";
import type { ChatMessage, ChatRequest, Role } from "../chat.ts";
import type { Endpoint } from "../endpoint.ts";
import { isStrict } from "../json-schema.ts";
import type { Listing } from "./catalogue.ts";
import type { Fault } from "./fault.ts";

export interface Target {
  id: string;
  kind: Endpoint["kind"];
  listing: Listing | undefined;
}

/** What a model's server has shown of itself. */
export interface Quirks {
  /** Parameters that it turned down. */
  rejected: string[];
  /** It has reasoned, although its catalogue did not say that it would. */
  reasons: boolean;
  /** The most output that it accepts with this prompt. */
  maxOutput?: number;
}

export interface WireRequest {
  body: Fields;
  /** The most tokens that the reply can have, reasoning included. */
  room: number;
  /** Asking for more room would not give more. */
  atLimit: boolean;
}

const REASONING_ROOM = 4096;
const SMALLEST_ROOM = 256;
const SMALLEST_CACHED_PROMPT = 1024;

/** The parameters that a call can do without, and how servers speak of each. */
const OPTIONAL: Record<string, RegExp> = {
  temperature: /temperature/i,
  chat_template_kwargs: /chat_template_kwargs/,
  reasoning_effort: /reasoning|think/i,
  reasoning: /reasoning|think/i,
  response_format: /response.format|schema|grammar|structured output/i,
};

export function wireRequest(request: ChatRequest, role: Role, target: Target, quirks: Quirks): WireRequest {
  const { id, kind, listing } = target;
  const optional = Object.fromEntries(
    Object.entries({
      temperature: request.temperature,
      response_format: request.schema && responseFormat(request.schema, listing),
      ...reasoningParameters(role, target, quirks),
    }).filter(([name, value]) => value !== undefined && !quirks.rejected.includes(name) && supports(listing, name)),
  );
  const wanted =
    request.maxTokens + (mayReason(role, target, quirks) ? Math.max(REASONING_ROOM, request.maxTokens) : 0);
  const limit = quirks.maxOutput ?? listing?.maxOutput ?? Number.POSITIVE_INFINITY;
  const room = Math.min(wanted, limit);
  const roomField =
    kind === "openai" || quirks.rejected.includes("max_tokens") ? "max_completion_tokens" : "max_tokens";
  // These two families cache only what is marked. A mark costs extra, and pays only on a prompt that is sent often.
  const marksCache = kind === "openrouter" && /^~?(anthropic|qwen)\//.test(id) && role !== "optimizer";
  const body = {
    model: id,
    messages: request.messages.map((message) => wireMessage(message, marksCache)),
    ...(request.tools?.length ? { tools: request.tools.map((tool) => ({ type: "function", function: tool })) } : {}),
    [roomField]: room,
    ...optional,
  };
  return { body, room, atLimit: wanted >= limit };
}

/** The fields that keep OpenRouter on one host, away from hosts that train on prompts, and from shortening prompts. */
export function routing(host: string | undefined): Fields {
  return {
    provider: { data_collection: "deny", ...(host && { order: [host], allow_fallbacks: false }) },
    plugins: [{ id: "context-compression", enabled: false }],
  };
}

/** Quirks under which a request that was turned down is worth sending again; undefined when there are none. */
export function adapt(quirks: Quirks, { body, room }: WireRequest, { kind, detail }: Fault): Quirks | undefined {
  const without = (name: string): Quirks => ({ ...quirks, rejected: [...quirks.rejected, name] });
  if (kind === "rejected" || kind === "too-long") {
    const aboutRoom = /max_(completion_|new_)?tokens|in the (completion|output)/.test(detail);
    const unsupported = /unsupported|not supported|unknown|unrecognized|instead/i.test(detail);
    if (aboutRoom && unsupported && "max_tokens" in body) return without("max_tokens");
    if (aboutRoom && !unsupported && room >= 2 * SMALLEST_ROOM) return { ...quirks, maxOutput: Math.floor(room / 2) };
  }
  // Some servers answer 500 to a format that they lack.
  if (kind === "transient" && "response_format" in body && /response.format|json.schema|grammar/i.test(detail)) {
    return without("response_format");
  }
  if (kind !== "rejected") return undefined;
  const named = Object.entries(OPTIONAL).find(([name, mention]) => name in body && mention.test(detail))?.[0];
  // When a server does not say what it dislikes, the format is the likeliest.
  const suspect = named ?? Object.keys(OPTIONAL).findLast((name) => name in body && name !== "temperature");
  return suspect ? without(suspect) : undefined;
}

function supports(listing: Listing | undefined, name: string): boolean {
  const listed = listing?.parameters;
  return !listed || listed.includes(name) || (name === "response_format" && listed.includes("structured_outputs"));
}

function responseFormat(schema: Fields, listing: Listing | undefined): Fields {
  if (!supports(listing, "structured_outputs")) return { type: "json_object" };
  return { type: "json_schema", json_schema: { name: "reply", strict: isStrict(schema), schema } };
}

/** Only the proposer gains enough from reasoning to be worth its price. */
function reasoningParameters(role: Role, { kind, listing }: Target, quirks: Quirks): Fields {
  if (kind === "openrouter") {
    const least = listing?.alwaysReasons ? "low" : "none";
    return { reasoning: { effort: role === "optimizer" ? "medium" : least } };
  }
  if (role === "optimizer") return {};
  if (kind === "openai") return { reasoning_effort: "none" };
  // Ollama reads the first, llama-server and vLLM the second.
  return quirks.reasons ? { reasoning_effort: "none", chat_template_kwargs: { enable_thinking: false } } : {};
}

function mayReason(role: Role, { kind, listing }: Target, quirks: Quirks): boolean {
  if (quirks.reasons || listing?.alwaysReasons) return true;
  if (kind === "other" || !supports(listing, "reasoning")) return false;
  return role === "optimizer" || quirks.rejected.some((name) => name.startsWith("reasoning"));
}

function wireMessage(message: ChatMessage, marksCache: boolean): Fields {
  const { role, content } = message;
  if (message.role === "tool") return { role, tool_call_id: message.toolCallId, content };
  if (message.role === "assistant" && message.toolCalls?.length) {
    const calls = message.toolCalls.map(({ id, ...called }) => ({ id, type: "function", function: called }));
    return { role, content: content || null, tool_calls: calls };
  }
  if (role === "system" && marksCache && estimateTokens(content) >= SMALLEST_CACHED_PROMPT) {
    return { role, content: [{ type: "text", text: content, cache_control: { type: "ephemeral" } }] };
  }
  return { role, content };
}
