import { amountOf, type Fields, stringOf } from "../../core/json.ts";
import type { Workspace } from "../../core/workspace.ts";
import { type Genome, isGenome } from "../genome/genes.ts";
import { type Generation, isGeneration } from "../genome/population.ts";
import { journalPath, recordOn } from "../journal-file.ts";
import { stampAt } from "../journal-format.ts";
import { appendLines, linesIn } from "../line-file.ts";
import { type Cause, isKnownCause } from "./causes.ts";

// Hooks write and read these on every turn, so they are narrowed by hand: loading zod would take most of their time.

interface About {
  /** Unix milliseconds. */
  at: number;
  /** The `comparableName` of a skill or a kind of task; empty when it belongs to none. */
  subject: string;
}

export interface Outcome extends About {
  type: "outcome";
  result: "success" | "failure";
  approach?: string;
  note?: string;
  score?: number;
  seconds?: number;
  /** Absent when nothing went wrong. */
  cause?: Cause;
  genome?: Genome;
}

const KINDS = ["correction", "error", "request", "tip"] as const;
const STATUSES = ["pending", "merged", "closed"] as const;

/** Something that was said or seen. Its words are kept apart, and a later event with its id replaces it. */
export interface SignalEvent extends About {
  type: "signal";
  id: string;
  kind: (typeof KINDS)[number];
  status: (typeof STATUSES)[number];
  /** The host whose conversation it is from, `hook`, `record` or `.learnings`. */
  source: string;
  cause: Cause;
  urgent: boolean;
  times: number;
}

/** A record tripped a trigger, or an audit took it from the queue. */
export interface TriggerEvent extends About {
  type: "trigger";
  trigger: string;
  queued: boolean;
}

export interface GenerationEvent extends About, Generation {
  type: "generation";
  /** The key of the run that bred it, if one did. */
  run?: string;
}

export type EverydayEvent = Outcome | SignalEvent | TriggerEvent | GenerationEvent;

export const EVERYDAY_TYPES: EverydayEvent["type"][] = ["outcome", "signal", "trigger", "generation"];

const textOf = (value: unknown): string | undefined => stringOf(value) || undefined;
const causeOf = (value: unknown): Cause => (isKnownCause(value) ? value : "unknown");

function narrowed(record: Fields): EverydayEvent | undefined {
  const { type, subject, result, id, trigger } = record;
  const at = Date.parse(stringOf(record.at));
  if (typeof subject !== "string" || Number.isNaN(at)) return undefined;
  if (type === "outcome" && (result === "success" || result === "failure")) {
    return {
      type,
      at,
      subject,
      result,
      approach: textOf(record.approach),
      note: textOf(record.note),
      score: amountOf(record.score),
      seconds: amountOf(record.seconds),
      cause: record.cause === undefined ? undefined : causeOf(record.cause),
      genome: isGenome(record.genome) ? record.genome : undefined,
    };
  }
  if (type === "trigger" && typeof trigger === "string") {
    return { type, at, subject, trigger, queued: record.queued === true };
  }
  if (type === "generation" && isGeneration(record)) return { ...record, type, at, subject, run: textOf(record.run) };
  const kind = KINDS.find((each) => each === record.kind);
  const status = STATUSES.find((each) => each === record.status);
  if (type !== "signal" || typeof id !== "string" || !kind || !status) return undefined;
  const [source, cause, times] = [stringOf(record.source), causeOf(record.cause), amountOf(record.times) ?? 1];
  return { type, at, subject, id, kind, status, source, cause, urgent: record.urgent === true, times };
}

/** The everyday events in some of the journal's bytes: all of them, or one subject's. */
export function* everydayEventsIn(bytes: Buffer, workspace: Workspace, subject?: string): Generator<EverydayEvent> {
  const path = journalPath(workspace);
  for (const line of linesIn(bytes, subject && JSON.stringify(subject))) {
    const event = narrowed(recordOn(line, path) ?? {});
    if (event && (subject === undefined || event.subject === subject)) yield event;
  }
}

export function appendEveryday(workspace: Workspace, events: EverydayEvent[]): void {
  appendLines(
    journalPath(workspace),
    events.map(({ at, type, ...rest }) => ({ ...stampAt(at), type, ...rest })),
  );
}
