import type { Fault, FaultKind } from "./fault.ts";

/** The longest `Retry-After` that is waited for. A longer one ends the run. */
export const LONGEST_PAUSE_MS = 300_000;

/** Longer than the one-minute window that most rate limits use. */
const RATE_LIMIT_PATIENCE_MS = 70_000;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 8000;

const TRIES: Partial<Record<FaultKind, number>> = { transient: 5, unreachable: 4, empty: 3, timeout: 2 };

export interface History {
  /** This call's faults, the latest included. */
  faults: Fault[];
  /** The time since this call began or the model last answered any call, whichever is shorter. */
  stalledMs: number;
  /** The model has answered before, so a fault is likelier to pass. */
  hasWorked: boolean;
}

/** How long to wait before the next try; undefined to give up. */
export function retryDelay(
  { kind, retryAfterMs }: Fault,
  { faults, stalledMs, hasWorked }: History,
): number | undefined {
  const tries = faults.filter((fault) => fault.kind === kind).length;
  const extraTry = hasWorked && (kind === "transient" || kind === "unreachable") ? 1 : 0;
  const spent = kind === "rate-limit" ? stalledMs > RATE_LIMIT_PATIENCE_MS : tries >= (TRIES[kind] ?? 1) + extraTry;
  if (spent || (retryAfterMs ?? 0) > LONGEST_PAUSE_MS) return undefined;
  const backoff = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** (tries - 1)) * (1 - Math.random() / 4);
  // A server that names a wait is believed, but "0" over and over must not become a busy loop.
  return retryAfterMs === undefined ? backoff : Math.max(retryAfterMs, backoff / 8);
}
