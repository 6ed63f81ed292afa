/** A failure we expect and can explain. `hint` says what to do next. */
export class EvolveError extends Error {
  readonly hint: string | undefined;

  constructor(message: string, options: { hint?: string; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.name = new.target.name;
    this.hint = options.hint;
  }
}

/** Bad flags or input. */
export class UsageError extends EvolveError {}

/** The provider cannot serve this run at all: a bad key, no credit, an unknown model, a lasting outage. */
export class ProviderError extends EvolveError {}

/** The next call could pass the cap on cost or calls, so it was not sent. */
export class CapReached extends EvolveError {}

export type CallFailure = "provider" | "cut-off" | "empty" | "refused" | "too-long" | "unreadable";

/** One call gave nothing usable, even after retries. The run can go on, but this is never a score. */
export class CallFailed extends EvolveError {
  readonly reason: CallFailure;

  constructor(reason: CallFailure, message: string, options: { hint?: string; cause?: unknown } = {}) {
    super(message, options);
    this.reason = reason;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
