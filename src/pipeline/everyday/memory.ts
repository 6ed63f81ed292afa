import { basename, dirname, join } from "node:path";
import { DAY } from "../../core/time.ts";
import type { Workspace } from "../../core/workspace.ts";
import type { Period } from "../../health/assess.ts";
import type { Named } from "../../health/attribution.ts";
import type { Thresholds } from "../../health/thresholds.ts";
import type { Use } from "../../health/use.ts";
import { type Everyday, readEveryday, readSubjects } from "../../memory/everyday/read.ts";
import { keyOf, type Signal } from "../../memory/everyday/signals.ts";
import type { ConversationSummary } from "../../sessions/conversation.ts";
import { comparableName } from "../../sessions/skill-signals.ts";
import { LEARNINGS, signalsInLearnings } from "./from-learnings.ts";
import { matchedWith, remarksIn, repeatedErrorsIn } from "./from-scan.ts";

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
  pending: Set<Signal>;
  /** The keys of those that the scanned uses hold already. */
  inUses: Set<string>;
  /** Where an agent keeps its instructions and notes, nearest first. */
  folders: string[];
  skillNames: Set<string>;
  /** What could not be read. */
  notices: string[];
}

/** Hosts know a skill by its folder or by the name in its frontmatter. */
export const knownAs = ({ name, path }: Named): string[] => [
  ...new Set([name, basename(dirname(path))].map(comparableName)),
];

/** A skills folder lies in an agent's workspace, or in a hidden folder that is a host's or a project's. */
function foldersOf({ workspace, roots }: Sources): string[] {
  const owners = roots
    .map(dirname)
    .flatMap((parent) =>
      basename(parent).startsWith(".") ? [parent, join(parent, "workspace"), dirname(parent)] : parent,
    );
  return [...new Set([workspace.root, process.cwd(), ...owners])];
}

const byKey = (signals: Signal[]): Map<string, Signal> => new Map(signals.map((signal) => [keyOf(signal), signal]));

/** A note's date may be only its file's, which moves whenever the file is saved. */
const stateOf = ({ status, times, urgent, text, fix, at, source }: Signal): string =>
  JSON.stringify([status, times, urgent, text, fix, source === LEARNINGS || at]);

/** A signal that is now found under another name is closed under its old one. */
function merged(known: Signal[], found: Signal[]): Signal[] {
  const foundIds = new Set(found.map(({ id }) => id));
  const moved = known.filter(({ id, subject, source }) => foundIds.has(id) && (source === LEARNINGS || !subject));
  const closed = moved.map((signal): Signal => ({ ...signal, status: "closed" }));
  return [...byKey([...known, ...closed, ...found]).values()]
    .map((signal): Signal => (signal.status === "pending" ? { ...signal, status: "merged" } : signal))
    .sort((a, b) => a.at - b.at);
}

export async function memoryOf(sources: Sources): Promise<Memory> {
  const { workspace, skills, roots, conversations, thresholds, period } = sources;
  const [folders, skillNames] = [foldersOf(sources), new Set(skills.flatMap(knownAs))];
  const known =
    roots.length > 0
      ? readEveryday(workspace, period.now - OUTCOMES_FOR)
      : await readSubjects(workspace, [...skillNames]);
  const before = byKey(known.signals);
  const remarks = matchedWith(known.signals, remarksIn(conversations, period.now));
  const learnings = await signalsInLearnings(folders, skillNames, period.now);
  const signals = merged(known.signals, [
    // What a hook or a record said of a correction stands.
    ...remarks.map(({ signal }) => before.get(keyOf(signal)) ?? signal),
    ...repeatedErrorsIn(conversations, thresholds.repeated_error, period.now),
    ...learnings.signals,
  ]);

  const hasChanged = (signal: Signal): boolean => {
    const earlier = before.get(keyOf(signal));
    return !earlier || stateOf(earlier) !== stateOf(signal);
  };
  const waited = (signal: Signal): boolean => {
    const earlier = before.get(keyOf(signal));
    return signal.status === "merged" && (earlier ? earlier.status === "pending" : signal.source === LEARNINGS);
  };
  return {
    ...known,
    signals,
    changed: signals.filter(hasChanged),
    pending: new Set(signals.filter(waited)),
    inUses: new Set(remarks.flatMap(({ signal, isInUses }) => (isInUses ? keyOf(signal) : []))),
    folders,
    skillNames,
    notices: learnings.notices,
  };
}
