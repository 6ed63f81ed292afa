import { createLogUpdate } from "log-update";
import type { Emit, EvolveEvent } from "../core/events.ts";
import { inert } from "../core/inert.ts";
import { counted, dollars, elapsed, score } from "../reports/format.ts";
import { printNote } from "./terminal.ts";

/** A log gets a line at least this often while work goes on, so that a slow stage does not look like a hang. */
const LOG_EVERY_MS = 30_000;
/** Cached replies come at once, and would make a resumed run look nearly done. */
const BEFORE_FORECAST = { calls: 10, seconds: 1 };

interface Status {
  stage: string;
  step?: string;
  score?: string;
  spend?: string;
  left?: string;
  firstCallAt?: number;
}

function update(status: Status, event: EvolveEvent): void {
  if (event.type === "stage") Object.assign(status, { stage: `${event.stage}: ${event.detail}`, step: undefined });
  if (event.type === "progress")
    status.step =
      event.total > 10_000 ? `${Math.floor((100 * event.done) / event.total)}%` : `${event.done}/${event.total}`;
  if (event.type === "score") status.score = `score ${score(event.score)}`;
  if (event.type !== "spend") return;
  status.firstCallAt ??= Date.now();
  status.spend = `${event.cost === null ? "" : `${dollars(event.cost)}, `}${counted(event.calls, "call")}`;
  const seconds = (Date.now() - status.firstCallAt) / 1000;
  const secondsEach = seconds / event.calls;
  const forecast =
    event.calls >= BEFORE_FORECAST.calls && seconds >= BEFORE_FORECAST.seconds && event.calls < event.expectedCalls;
  status.left = forecast ? `about ${elapsed(secondsEach * (event.expectedCalls - event.calls))} left` : undefined;
}

function statusLine(skill: string, status: Status): string {
  return inert([skill, status.stage, status.step, status.score, status.spend, status.left].filter(Boolean).join(" | "));
}

/** Runs `work` while showing its events on stderr: a live line for each skill on a terminal, plain lines in a log. */
export async function withProgress<T>(work: (emit: Emit) => Promise<T>): Promise<T> {
  const live = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  const statuses = new Map<string, Status>();
  let loggedAt = Date.now();

  const emit: Emit = (event) => {
    const skill = event.skill ?? "";
    if (event.type === "notice" || event.type === "score") {
      live?.clear();
      printNote(
        [skill, event.type === "notice" ? event.message : `score ${score(event.score)} ${event.detail}`]
          .filter(Boolean)
          .join(" | "),
      );
    }
    if (event.type === "notice") return;
    const status = statuses.get(skill) ?? { stage: "" };
    statuses.set(skill, status);
    update(status, event);
    if (live) live([...statuses].map(([name, each]) => statusLine(name, each)).join("\n"));
    else if (event.type === "stage" || Date.now() - loggedAt > LOG_EVERY_MS) {
      printNote(statusLine(skill, status));
      loggedAt = Date.now();
    }
  };
  try {
    return await work(emit);
  } finally {
    live?.clear();
  }
}
