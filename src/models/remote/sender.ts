import { UsageError } from "../../core/errors.ts";
import { amountOf } from "../../core/json.ts";
import { NO_USAGE } from "../budget.ts";
import type { Usage } from "../chat.ts";
import type { Call } from "../source.ts";
import { type Fault, faultIn } from "./fault.ts";
import type { HostPin } from "./host-pin.ts";
import type { Exchange, Http } from "./http.ts";
import type { Meter } from "./meter.ts";
import { LONGEST_PAUSE_MS } from "./retry.ts";
import type { Throttle } from "./throttle.ts";
import { readReply, reportedIn, type WireReply } from "./wire-reply.ts";
import { routing, type Target, type WireRequest } from "./wire-request.ts";

/** The parts that serve one model. The client, the throttle and the halt are shared by all of a provider's. */
export interface Line {
  target: Target;
  http: Http;
  throttle: Throttle;
  /** Aborted when nothing more should be sent. Requests in flight still finish. */
  halt: AbortController;
  meter: Meter;
  pin: HostPin | undefined;
}

export type Attempt = { usage: Usage } & ({ reply: WireReply; fault?: undefined } | { fault: Fault });

/** A call that is not made for its reply, such as a check, has no key. */
export type Errand = Omit<Call, "key"> & { key?: string };

const LONGEST_TIMEOUT_SECONDS = 86_400;

/** Sends one request, inside the limit on concurrency and the budget. */
export function sendOnce(line: Line, { request, budget, key }: Errand, wire: WireRequest): Promise<Attempt> {
  const { target, http, throttle, halt, meter, pin } = line;
  return throttle.run(async () => {
    const deadline = deadlineMs(target, wire.room);
    const worstCost = meter.worstCost(request, wire.room);
    const settle = await budget.reserve(worstCost);
    // A call whose end we never see runs on at the provider, and is billed in full.
    const unseen = { ...NO_USAGE, calls: 1, cost: worstCost };
    let usage = NO_USAGE;
    let replyKey: string | undefined;
    try {
      halt.signal.throwIfAborted();
      usage = unseen;
      const sentAt = performance.now();
      const body = { ...wire.body, ...(target.kind === "openrouter" && routing(pin?.host)) };
      const attempt = attemptFrom(await http.send("/chat/completions", deadline, body), request, meter, unseen);
      usage = attempt.usage;
      if (attempt.fault) {
        if (isOverload(attempt.fault)) throttle.slowDown(sentAt, pauseFor(attempt.fault));
      } else {
        replyKey = key;
        if (key) meter.learn(request, { ...attempt.reply, usage });
        await pin?.keep(attempt.reply.host);
        throttle.succeeded();
      }
      return attempt;
    } finally {
      settle(usage, replyKey);
    }
  });
}

function pauseFor({ retryAfterMs = 0 }: Fault): number {
  return Math.min(retryAfterMs, LONGEST_PAUSE_MS);
}

function isOverload({ kind, detail, retryAfterMs }: Fault): boolean {
  if (kind === "transient") return retryAfterMs !== undefined || /^HTTP (503|529)|context size/i.test(detail);
  return kind === "rate-limit" || kind === "timeout";
}

function attemptFrom(exchange: Exchange, request: Call["request"], meter: Meter, unseen: Usage): Attempt {
  const body = exchange.kind === "response" ? exchange.body : undefined;
  const fault = faultIn(exchange);
  if (fault) {
    const { promptTokens = 0, completionTokens = 0, cost = 0 } = reportedIn(body);
    const possible = { calls: 1, promptTokens, completionTokens, cost };
    return { fault, usage: { none: NO_USAGE, possible, unseen }[fault.billing] };
  }
  const reply = readReply(body, request);
  const output = [reply.text, ...reply.toolCalls.map((call) => call.arguments)].join("");
  const usage = meter.usageOf(request, reply.reported, output);
  if (reply.flaw !== "empty") return { reply, usage };
  return { fault: { kind: "empty", detail: "the reply is empty", billing: "possible" }, usage };
}

function deadlineMs({ kind }: Target, room: number): number {
  const chosen = process.env.EVOLVE_SKILL_TIMEOUT;
  // A local server may queue a request behind all the others; a hosted one writes at least 25 tokens a second.
  if (!chosen) return kind === "other" ? 20 * 60_000 : 120_000 + 40 * room;
  const seconds = amountOf(chosen);
  if (seconds && seconds <= LONGEST_TIMEOUT_SECONDS) return seconds * 1000;
  throw new UsageError(`EVOLVE_SKILL_TIMEOUT must be a number of seconds, up to ${LONGEST_TIMEOUT_SECONDS}.`, {
    hint: "For example: EVOLVE_SKILL_TIMEOUT=600",
  });
}
