import pLimit from "p-limit";
import { ProviderError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { estimateTokens } from "../../core/tokens.ts";
import type { ChatRequest, Role } from "../chat.ts";
import type { Call, Outcome, Save, Source } from "../source.ts";
import { callFailure, runFailure, type Server, WIDEN_CONTEXT } from "./explain.ts";
import type { Fault } from "./fault.ts";
import { promptText } from "./meter.ts";
import { LONGEST_PAUSE_MS, retryDelay } from "./retry.ts";
import { type Attempt, type Errand, type Line, sendOnce } from "./sender.ts";
import { TINY_REQUEST, TruncationCheck, tokensRead } from "./truncation.ts";
import type { WireReply } from "./wire-reply.ts";
import { adapt, type Quirks, wireRequest } from "./wire-request.ts";

const NOTICEABLE_WAIT_MS = 5000;
/** A server can pass the health check and still fail every real call. */
const FAILURES_IN_A_ROW = { untried: 4, proven: 20 };

/** One model behind HTTP: retries a call, and tells a bad call from a provider that cannot serve the run. */
export class RemoteSource implements Source {
  readonly id: string;
  readonly #line: Line;
  readonly #server: Server;
  readonly #emit: Emit;
  /** A call keeps its place while it retries, so an outage is met by a few calls and not by hundreds. */
  readonly #admit = pLimit(1);
  readonly #truncation = new TruncationCheck();
  readonly #quirks: Quirks = { rejected: [], reasons: false };
  #answeredAt: number | undefined;
  #failuresLeft = FAILURES_IN_A_ROW.untried;
  #seesTools = false;
  #quietUntil = 0;
  #healthCheck: Promise<Attempt> | undefined;

  constructor(line: Line, server: Server, emit: Emit) {
    this.id = line.target.id;
    this.#line = line;
    this.#server = server;
    this.#emit = emit;
  }

  identity(role: Role): unknown {
    // The proposer is the one role that is asked to reason.
    return [this.#server.endpoint.url, this.id, role === "optimizer"];
  }

  reuse(request: ChatRequest, outcome: Outcome): boolean {
    const { pin, meter } = this.#line;
    if (pin && outcome.host !== undefined && outcome.host !== pin.host) return false;
    meter.learn(request, outcome);
    this.#failuresLeft = FAILURES_IN_A_ROW.proven;
    return true;
  }

  draw(call: Call, save: Save): Promise<Outcome> {
    return this.#admit(async () => {
      await this.#refuseDroppedTools(call);
      const attempt = await this.#sendWithRetries(call);
      if (attempt.fault) throw await this.#giveUp(attempt.fault, call);
      await this.#refuseTruncated(call, attempt.reply);
      this.#failuresLeft = FAILURES_IN_A_ROW.proven;
      // Only now are the host, the cost of a call and the server's quirks known.
      this.#admit.concurrency = this.#line.throttle.ceiling;
      const { text, toolCalls, flaw, host } = attempt.reply;
      const content = flaw ? { text: "", toolCalls: [], flaw } : { text, toolCalls };
      return save({ ...content, usage: attempt.usage, host: this.#line.pin?.host ?? host });
    });
  }

  async #sendWithRetries(errand: Errand): Promise<Attempt> {
    const began = performance.now();
    const faults: Fault[] = [];
    for (;;) {
      const attempt = await this.#send(errand);
      if (!attempt.fault) return attempt;
      faults.push(attempt.fault);
      const stalledMs = performance.now() - Math.max(began, this.#answeredAt ?? 0);
      const delay = retryDelay(attempt.fault, { faults, stalledMs, hasWorked: this.#answeredAt !== undefined });
      if (delay === undefined) return attempt;
      this.#announceWait(delay, attempt.fault);
      await this.#line.throttle.wait(delay);
    }
  }

  /** One try, repeated at once without any parameter that the server turns down. */
  async #send(errand: Errand, quirks: Quirks = this.#quirks): Promise<Attempt> {
    const wire = wireRequest(errand.request, errand.role, this.#line.target, quirks);
    const attempt = await sendOnce(this.#line, errand, wire);
    if (attempt.fault) {
      const adapted = adapt(quirks, wire, attempt.fault);
      return adapted ? this.#send(errand, adapted) : attempt;
    }
    // Only a success shows that the dropped parameters were to blame.
    this.#quirks.rejected = [...new Set([...this.#quirks.rejected, ...quirks.rejected])];
    this.#quirks.reasons ||= attempt.reply.reasoned;
    this.#answeredAt = performance.now();
    const hopeless = attempt.reply.flaw === "cut-off" && wire.atLimit;
    return hopeless ? { ...attempt, reply: { ...attempt.reply, flaw: "stuck" } } : attempt;
  }

  async #giveUp(fault: Fault, call: Call): Promise<Error> {
    if (await this.#concernsOneCall(fault, call)) return callFailure(fault, this.id, this.#server);
    return this.#halt(runFailure(fault, this.id, this.#server, await this.#pinAdvice(fault)));
  }

  async #concernsOneCall({ kind, retryAfterMs = 0 }: Fault, call: Call): Promise<boolean> {
    if (kind === "too-long" || kind === "refused") return true;
    if (!["rejected", "transient", "timeout", "empty"].includes(kind) || retryAfterMs > LONGEST_PAUSE_MS) return false;
    if (--this.#failuresLeft <= 0) return false;
    if (kind === "rejected" && this.#answeredAt !== undefined) return true;
    // Is it this prompt or the server? A tiny request tells, and calls that fail together share it.
    this.#healthCheck ??= this.#send(errandFor(call, TINY_REQUEST)).finally(() => {
      this.#healthCheck = undefined;
    });
    const { fault } = await this.#healthCheck;
    return !fault || fault.kind === "rate-limit";
  }

  async #pinAdvice({ kind }: Fault): Promise<string> {
    const { pin, http } = this.#line;
    if (!pin?.host || kind === "key" || kind === "credit" || kind === "daily-limit" || kind === "unreachable")
      return "";
    const pinned = `Calls were kept on the host ${http.quote(pin.host)}.`;
    if (kind !== "not-found" && kind !== "no-tools") return `${pinned} To start afresh on another, delete ${pin.path}`;
    await pin.forget();
    return `${pinned} The next run starts afresh on another.`;
  }

  async #refuseTruncated(call: Call, { reported }: WireReply): Promise<void> {
    if (!(await this.#truncation.wasCut(call.request, reported, (request) => this.#count(request, call)))) return;
    const sent = estimateTokens(promptText(call.request));
    const message = `The server truncated the prompt: ${this.id} read ${tokensRead(reported)} tokens of about ${sent}.`;
    throw this.#halt(new ProviderError(message, { hint: WIDEN_CONTEXT }));
  }

  /** llama-server leaves the tools out, without a word, when the model's chat template has no place for them. */
  async #refuseDroppedTools(call: Call): Promise<void> {
    const { tools } = call.request;
    if (!tools?.length || !this.#server.isLlamaCpp || this.#seesTools) return;
    this.#seesTools = (await this.#count({ ...TINY_REQUEST, tools }, call)) > (await this.#count(TINY_REQUEST, call));
    if (this.#seesTools) return;
    const fault: Fault = { kind: "no-tools", detail: "its chat template leaves them out", billing: "none" };
    throw this.#halt(runFailure(fault, this.id, this.#server));
  }

  async #count(request: ChatRequest, call: Call): Promise<number> {
    const attempt = await this.#sendWithRetries(errandFor(call, request));
    if (attempt.fault) throw await this.#giveUp(attempt.fault, call);
    return tokensRead(attempt.reply.reported);
  }

  #halt(error: Error): Error {
    this.#line.halt.abort(error);
    return error;
  }

  #announceWait(delay: number, { detail }: Fault): void {
    if (delay < NOTICEABLE_WAIT_MS || performance.now() < this.#quietUntil) return;
    this.#quietUntil = performance.now() + 60_000;
    const message = `Waiting ${Math.round(delay / 1000)} s to try ${this.id} again: ${this.#line.http.quote(detail)}`;
    this.#emit({ type: "notice", message });
  }
}

function errandFor({ role, budget }: Call, request: ChatRequest): Errand {
  return { request, role, budget };
}
