import { basename, dirname } from "node:path";
import { groupsOf } from "../../core/groups.ts";
import { DAY } from "../../core/time.ts";
import type { Workspace } from "../../core/workspace.ts";
import type { Period } from "../../health/assess.ts";
import type { Named } from "../../health/attribution.ts";
import type { Finding } from "../../health/finding.ts";
import type { Thresholds } from "../../health/thresholds.ts";
import type { Use } from "../../health/use.ts";
import { type Everyday, readEveryday, readSubjects } from "../../memory/everyday/read.ts";
import { keyOf, type Signal } from "../../memory/everyday/signals.ts";
import { counted } from "../../reports/format.ts";
import type { ConversationSummary } from "../../sessions/conversation.ts";
import { comparableName } from "../../sessions/skill-signals.ts";
import { LEARNINGS, signalsInLearnings } from "./from-learnings.ts";
import { matchedWith, remarksIn, repeatedErrorsIn } from "./from-scan.ts";
import { pendingFindings, queuedFindings, withOutcomes } from "./skill-evidence.ts";
import { oldestFirst, useOfOutcome, usesOfSignal } from "./uses.ts";

const OUTCOMES_FOR = 180 * DAY;

export interface Sources {
  workspace: Workspace;
  skills: Named[];
  /** The folders that skills were looked for in. With none, only these skills' own memory is read, which is quick. */
  roots: string[];
  conversations: ConversationSummary[];
  /** Each skill's uses in those conversations, by its path. */
  scanned: Map<string, Use[]>;
  thresholds: Thresholds;
  period: Period;
}

/** The memory as it will stand once an audit has merged it. */
export interface Memory extends Everyday {
  /** Those of `signals` that the journal lacks, has otherwise, or has as pending. */
  changed: Signal[];
  /** Those that waited for this audit: from a hook, a record or `.learnings/`. */
  pending: Signal[];
  /** The keys of those that the scanned uses hold already. */
  inUses: Set<string>;
  /** Where an agent keeps its instructions and notes, nearest first. */
  folders: string[];
  skillNames: Set<string>;
}

/** The maps go by a skill's path. */
export interface Signals {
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

/** Hosts know a skill by its folder or by the name in its frontmatter. */
export const namesOf = ({ name, path }: Named): string[] => [
  ...new Set([name, basename(dirname(path))].map(comparableName)),
];

/** A skills folder lies in its agent's folder, or in a hidden folder of a project. */
function foldersOf({ workspace, roots }: Sources): string[] {
  const owners = roots
    .map(dirname)
    .flatMap((parent) => (basename(parent).startsWith(".") ? [parent, dirname(parent)] : parent));
  return [...new Set([workspace.root, process.cwd(), ...owners])];
}

const differs = (a: Signal, b: Signal): boolean =>
  (["status", "times", "urgent", "text", "fix"] as const).some((field) => a[field] !== b[field]) ||
  (a.kind === "error" && a.source !== LEARNINGS && a.at !== b.at);

async function memoryOf(sources: Sources): Promise<{ memory: Memory; notices: string[] }> {
  const { workspace, skills, roots, conversations, thresholds, period } = sources;
  const [folders, skillNames] = [foldersOf(sources), new Set(skills.flatMap(namesOf))];
  const known =
    roots.length > 0
      ? readEveryday(workspace, period.now - OUTCOMES_FOR)
      : await readSubjects(workspace, [...skillNames]);
  const before = new Map(known.signals.map((signal) => [keyOf(signal), signal]));
  const remarks = matchedWith(known.signals, remarksIn(conversations, period.now));
  const learnings = await signalsInLearnings(folders, skillNames, period.now);

  // What a hook or a record said of a correction stands. An entry of `.learnings/` is wherever it is found now.
  const found = [
    ...remarks.map(({ signal }) => before.get(keyOf(signal)) ?? signal),
    ...repeatedErrorsIn(conversations, thresholds.repeated_error, period.now),
    ...learnings.signals,
  ];
  const foundIds = new Set(found.map(({ id }) => id));
  const hasMoved = ({ id, subject, source }: Signal): boolean => foundIds.has(id) && (source === LEARNINGS || !subject);
  const after = new Map(
    [
      ...known.signals.map((signal): Signal => (hasMoved(signal) ? { ...signal, status: "closed" } : signal)),
      ...found,
    ].map((signal) => [keyOf(signal), signal.status === "pending" ? { ...signal, status: "merged" as const } : signal]),
  );
  const signals = [...after.values()].sort((a, b) => a.at - b.at);
  const waited = (signal: Signal): boolean =>
    (before.get(keyOf(signal))?.status ?? (signal.source === LEARNINGS ? "pending" : "")) === "pending";
  const memory = {
    ...known,
    signals,
    changed: signals.filter((signal) => {
      const earlier = before.get(keyOf(signal));
      return !earlier || differs(earlier, signal);
    }),
    pending: signals.filter((signal) => signal.status === "merged" && waited(signal)),
    inUses: new Set(remarks.flatMap(({ signal, isInUses }) => (isInUses ? keyOf(signal) : []))),
    folders,
    skillNames,
  };
  return { memory, notices: learnings.notices };
}

function noticesOf({ pending, queue, skillNames }: Memory): string[] {
  const noted = pending.filter(({ source }) => source === LEARNINGS).length;
  return [
    ...(pending.length > noted
      ? [`${counted(pending.length - noted, "pending correction")} from hooks and records.`]
      : []),
    ...(noted > 0 ? [`${counted(noted, "new note")} in ${LEARNINGS}/.`] : []),
    ...queue.flatMap(({ subject, trigger }) =>
      skillNames.has(subject) ? [] : `Records of ${subject}, which is no skill here, tripped ${trigger}.`,
    ),
  ];
}

/** Puts the everyday memory beside what the scan found. It writes only to the cache. */
export async function gatherSignals(sources: Sources): Promise<Signals> {
  const { skills, scanned, thresholds, period } = sources;
  const { memory, notices } = await memoryOf(sources);
  const result: Signals = {
    uses: new Map(),
    queued: new Map(),
    urgent: new Map(),
    requests: new Map(),
    notices: [...noticesOf(memory), ...notices],
    sources,
    memory,
  };
  const bySubject = <T extends { subject: string }>(items: T[]): ((skill: Named) => T[]) => {
    const groups = groupsOf(items, ({ subject }) => subject);
    return (skill) => namesOf(skill).flatMap((name) => groups.get(name) ?? []);
  };
  const [outcomesOf, signalsOf, queueOf] = [
    bySubject(memory.outcomes),
    bySubject(memory.signals),
    bySubject(memory.queue),
  ];
  const pending = new Set(memory.pending);

  for (const skill of skills) {
    // Two hosts can each have a skill of one name, and a conversation is about its own host's.
    const isAnothers = ({ source, subject }: Signal): boolean =>
      source !== skill.host && skills.some((other) => other.host === source && namesOf(other).includes(subject));
    const own = signalsOf(skill).filter((signal) => signal.status !== "closed" && !isAnothers(signal));
    const unscanned = own.filter((signal) =>
      signal.kind === "error" ? signal.source === LEARNINGS : !memory.inUses.has(keyOf(signal)),
    );
    const outcomes = outcomesOf(skill);
    const uses = oldestFirst([
      ...withOutcomes(scanned.get(skill.path) ?? [], outcomes),
      ...unscanned.flatMap(usesOfSignal),
    ]);
    const recorded = [...outcomes.map(useOfOutcome), ...own.flatMap(usesOfSignal)];
    const queued = [
      ...pendingFindings(
        own.filter((signal) => pending.has(signal)),
        uses,
        thresholds,
      ),
      ...queuedFindings(queueOf(skill), recorded, thresholds),
    ];
    const urgent = own.filter((signal) => signal.urgent && (pending.has(signal) || signal.at >= period.from));
    result.uses.set(skill.path, uses);
    result.queued.set(skill.path, [...new Map(queued.map((finding) => [finding.trigger, finding])).values()]);
    result.urgent.set(skill.path, urgent.flatMap(usesOfSignal));
    result.requests.set(
      skill.path,
      own.filter(({ kind, text }) => kind === "request" && text),
    );
  }
  return result;
}
