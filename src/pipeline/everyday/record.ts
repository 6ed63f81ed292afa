import { UsageError } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { DAY } from "../../core/time.ts";
import { type Workspace, workspaceAt } from "../../core/workspace.ts";
import { THRESHOLDS, type Thresholds } from "../../health/thresholds.ts";
import type { Use } from "../../health/use.ts";
import { type Cause, causeIn } from "../../memory/everyday/causes.ts";
import { appendEveryday, type EverydayEvent, type Outcome } from "../../memory/everyday/events.ts";
import { lastOffer } from "../../memory/everyday/offers.ts";
import { type Signal, saveSignals, withWords } from "../../memory/everyday/signals.ts";
import { tallyOf } from "../../memory/everyday/tally-index.ts";
import { isGenome } from "../../memory/genome/genes.ts";
import { dueGeneration } from "../../memory/genome/population.ts";
import { keepFromGit } from "../../memory/private-files.ts";
import type { TriggerName } from "../../reports/audit-record.ts";
import { AUDIT_DEFAULTS } from "../audit/options.ts";
import { keptText, LONGEST_INPUT, signalOf } from "./new-signal.ts";
import { subjectOf } from "./subject.ts";
import { findingsSince, oldestFirst, useOfOutcome, usesOfSignal } from "./uses.ts";

export interface RecordOptions {
  workspace?: string;
  approach?: string;
  /** What happened; for a correction, what the user said. */
  note?: string;
  /** From 0 to 1. */
  score?: number;
  seconds?: number;
  /** For a correction. By default its wording decides. */
  priority?: "high" | "normal";
  /** By default, the one that `advise` last offered. */
  genome?: string;
  thresholds?: Partial<Thresholds>;
}

export interface Recorded {
  name: string;
  result: Outcome["result"] | "correction";
  cause: Cause | null;
  /** The genome that was credited. */
  genome: string | null;
  high_priority: boolean;
  /** What this record tripped. Each is queued for the next audit. */
  triggers: { trigger: TriggerName; summary: string }[];
}

function refuseBad(result: Recorded["result"], { note, genome, priority }: RecordOptions): void {
  if (result === "correction" && !note?.trim()) {
    throw new UsageError("A correction needs its words.", { hint: "Give what the user said to --note." });
  }
  if (result !== "correction" && priority) {
    throw new UsageError("Only a correction has a priority.", { hint: "Leave out --priority." });
  }
  if (genome !== undefined && !isGenome(genome)) {
    throw new UsageError(`"${genome}" is not a genome's name.`, { hint: "Give the one that advise printed." });
  }
}

async function cleaned(text: string | undefined): Promise<string | undefined> {
  if (!text?.trim()) return undefined;
  const { redact } = await import("../../core/secrets.ts");
  return keptText(redact(text.slice(0, LONGEST_INPUT)));
}

function causeOf(
  { result, note = "", approach = "", seconds = 0, score = 1 }: Outcome,
  bar: Thresholds,
): Cause | undefined {
  const slow = seconds > bar.slow ? "too slow" : undefined;
  if (result === "success" && score >= bar.low_quality) return slow;
  return causeIn(note) ?? slow ?? causeIn(approach) ?? "unknown";
}

/** Reads the subject again, with what other writers have added, and notes what follows from the new event. */
async function followUp(
  workspace: Workspace,
  added: Outcome | Signal,
  thresholds: Thresholds,
): Promise<Recorded["triggers"]> {
  const { subject, at } = added;
  const { recent, signals, queue, population } = await tallyOf(workspace, subject);
  const remarks = withWords(workspace, [...signals.values()], subject).flatMap(usesOfSignal);
  const uses = oldestFirst([...recent.map(useOfOutcome), ...remarks]);
  const isAdded = (use: Use): boolean => use.at === at;
  const tripped = findingsSince(uses, at - AUDIT_DEFAULTS.days * DAY, thresholds).filter(({ uses }) =>
    uses.some(isAdded),
  );

  const events = tripped.flatMap(({ trigger }): EverydayEvent[] =>
    queue.has(trigger) ? [] : [{ type: "trigger", at, subject, trigger, queued: true }],
  );
  const generation = dueGeneration(population, subject);
  if (generation) events.push({ type: "generation", at, subject, ...generation });
  appendEveryday(workspace, events);
  return tripped.map(({ trigger, summary }) => ({ trigger, summary }));
}

/** Notes how a task went, with no model call. */
export async function record(name: string, result: Recorded["result"], options: RecordOptions = {}): Promise<Recorded> {
  const subject = subjectOf(name);
  refuseBad(result, options);
  const workspace = workspaceAt(options.workspace);
  const thresholds = { ...THRESHOLDS, ...options.thresholds };
  const [approach, note] = [await cleaned(options.approach), await cleaned(options.note)];
  const at = Date.now();

  if (result === "correction") {
    const text = approach ? `${note} (${approach})` : `${note}`;
    const urgent = options.priority && options.priority === "high";
    const id = digest(at, process.pid, subject, text);
    const signal = signalOf({ at, subject, id, kind: "correction", source: "record", text, urgent });
    await saveSignals(workspace, [signal]);
    const triggers = await followUp(workspace, signal, thresholds);
    return { name: subject, result, cause: signal.cause, genome: null, high_priority: signal.urgent, triggers };
  }
  const { score, seconds, genome = lastOffer(workspace, subject, at) } = options;
  const outcome: Outcome = { type: "outcome", at, subject, result, approach, note, score, seconds, genome };
  const cause = causeOf(outcome, thresholds);
  if (approach || note) await keepFromGit(workspace);
  appendEveryday(workspace, [{ ...outcome, cause }]);
  const triggers = await followUp(workspace, outcome, thresholds);
  return { name: subject, result, cause: cause ?? null, genome: genome ?? null, high_priority: false, triggers };
}
