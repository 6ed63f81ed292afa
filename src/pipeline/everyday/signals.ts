import { groupsOf } from "../../core/groups.ts";
import type { Named } from "../../health/attribution.ts";
import type { Finding } from "../../health/finding.ts";
import type { Use } from "../../health/use.ts";
import type { Everyday } from "../../memory/everyday/read.ts";
import { keyOf, type Signal } from "../../memory/everyday/signals.ts";
import { counted } from "../../reports/format.ts";
import { LEARNINGS } from "./from-learnings.ts";
import { knownAs, type Memory, memoryOf, type Sources } from "./memory.ts";
import { pendingFindings, queuedFindings, withOutcomes } from "./skill-evidence.ts";
import { oldestFirst, useOfOutcome, usesOfSignal } from "./uses.ts";

/** The maps go by a skill's path. */
export interface Gathered {
  /** The scanned uses with recorded outcomes and corrections folded in, each once. */
  uses: Map<string, Use[]>;
  /** What was tripped since the last audit, however long ago. */
  queued: Map<string, Finding[]>;
  /** High-priority corrections and errors. */
  urgent: Map<string, Use[]>;
  /** Open feature requests, in the user's words. */
  requests: Map<string, { text: string; at: number }[]>;
  /** They quote nobody. */
  notices: string[];
  sources: Sources;
  memory: Memory;
}

function noticesOf({ pending, queue, skillNames, notices }: Memory): string[] {
  const noted = [...pending].filter(({ source }) => source === LEARNINGS).length;
  return [
    ...(pending.size > noted ? [`${counted(pending.size - noted, "pending correction")} from hooks and records.`] : []),
    ...(noted > 0 ? [`${counted(noted, "new note")} in ${LEARNINGS}/.`] : []),
    ...queue.flatMap(({ subject, trigger }) =>
      skillNames.has(subject) ? [] : `Records of ${subject}, which is no skill here, tripped ${trigger}.`,
    ),
    ...notices,
  ];
}

function bySkill<T extends { subject: string }>(items: T[]): (skill: Named) => T[] {
  const groups = groupsOf(items, ({ subject }) => subject);
  return (skill) => knownAs(skill).flatMap((name) => groups.get(name) ?? []);
}

/** Puts one skill's part of the memory into `result`. */
function addSkill(result: Gathered, skill: Named, { outcomes, signals, queue }: Everyday): void {
  const { skills, scanned, thresholds, period } = result.sources;
  const { pending, inUses } = result.memory;
  // Two hosts can each have a skill of one name, and a conversation is about its own host's.
  const isAnothers = ({ source, subject }: Signal): boolean =>
    source !== skill.host && skills.some((other) => other.host === source && knownAs(other).includes(subject));
  const own = signals.filter((signal) => signal.status !== "closed" && !isAnothers(signal));
  const unscanned = own.filter((signal) =>
    signal.kind === "error" ? signal.source === LEARNINGS : !inUses.has(keyOf(signal)),
  );
  const uses = oldestFirst([
    ...withOutcomes(scanned.get(skill.path) ?? [], outcomes),
    ...unscanned.flatMap(usesOfSignal),
  ]);
  const queued = [
    ...pendingFindings(
      own.filter((signal) => pending.has(signal)),
      uses,
      thresholds,
    ),
    ...queuedFindings(queue, [...outcomes.map(useOfOutcome), ...own.flatMap(usesOfSignal)], thresholds),
  ];
  const urgentFrom = Math.min(
    period.from,
    ...queue.flatMap(({ trigger, at }) => (trigger === "urgent_correction" ? at : [])),
  );
  const urgent = own.filter((signal) => signal.urgent && (pending.has(signal) || signal.at >= urgentFrom));
  result.uses.set(skill.path, uses);
  result.queued.set(skill.path, [...new Map(queued.map((finding) => [finding.trigger, finding])).values()]);
  result.urgent.set(skill.path, urgent.flatMap(usesOfSignal));
  result.requests.set(
    skill.path,
    own.filter(({ kind, text }) => kind === "request" && text),
  );
}

/** Puts the everyday memory beside what the scan found. It writes only to the cache. */
export async function gatherSignals(sources: Sources): Promise<Gathered> {
  const memory = await memoryOf(sources);
  const result: Gathered = {
    uses: new Map(),
    queued: new Map(),
    urgent: new Map(),
    requests: new Map(),
    notices: noticesOf(memory),
    sources,
    memory,
  };
  const [outcomesOf, signalsOf, queueOf] = [bySkill(memory.outcomes), bySkill(memory.signals), bySkill(memory.queue)];
  for (const skill of sources.skills) {
    addSkill(result, skill, { outcomes: outcomesOf(skill), signals: signalsOf(skill), queue: queueOf(skill) });
  }
  return result;
}
