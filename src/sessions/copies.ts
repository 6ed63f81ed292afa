import { groupsOf } from "../core/groups.ts";
import { digest } from "../core/hash.ts";
import type { ConversationSummary, TurnSummary } from "./conversation.ts";
import { FORMS, type Form } from "./format.ts";
import { clockOfRun } from "./hosts/hermes-cron.ts";

/** A conversation, with what is needed to tell whether another one repeats it. */
export interface Found {
  summary: ConversationSummary;
  form: Form;
  forked: boolean;
  /** For each turn, a hash of the host's id for it; 0 when it has none. */
  keys: number[];
  /** When its file was last written. */
  modified: number;
}

/** A run's output is written when it ends, at most this long after its session began. */
const LONGEST_RUN_MS = 6 * 3_600_000;

const rank = ({ form }: Found): number => FORMS.indexOf(form);
const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

export const lastActive = ({ summary, modified }: Found): number =>
  summary.turns.findLast((turn) => turn.at !== undefined)?.at ?? modified;

const groups = (found: Found[], keyOf: (each: Found) => string): Found[][] => [...groupsOf(found, keyOf).values()];

/** An export's id is unique only within its file, so its content is part of what it is. */
const identity = ({ summary: { host, id, turns } }: Found): string =>
  `${host} ${id} ${host === "export" ? digest(turns) : ""}`;

/** A request dump is often the only record that a turn with no answer met an API error. */
function takeFailure(kept: Found, { summary }: Found): void {
  const last = summary.turns.at(-1);
  const turn = kept.summary.turns.findLast(({ request, answer }) => request === last?.request && !answer);
  if (turn && last?.failure) turn.failure ??= last.failure;
}

/** Of the records of one conversation, the most complete. Several transcripts of one id may each hold new turns. */
function bestRecords(records: Found[]): Found[] {
  const fullest = (a: Found, b: Found): number => b.summary.turns.length - a.summary.turns.length;
  const [best, ...others] = records.sort((a, b) => rank(a) - rank(b) || fullest(a, b) || lastActive(b) - lastActive(a));
  if (!best) return [];
  for (const other of others) takeFailure(best, other);
  const further = others.filter(({ form, summary }) => form === "transcript" && summary.host !== "export");
  for (const each of further) each.forked = true;
  return [best, ...further];
}

const isRunRecord = ({ summary }: Found): boolean => summary.host === "hermes" && summary.job !== undefined;

/** One Hermes job's session, output file and entry in jobs.json can all tell of the same run. */
function distinctRuns(records: Found[]): Found[] {
  const skills = records.find(({ form }) => form === "job")?.summary.turns[0]?.skills ?? [];
  const runs: Found[] = [];
  let previous: Found | undefined;
  for (const record of records.sort((a, b) => compareText(a.summary.id, b.summary.id) || rank(a) - rank(b))) {
    const [turn] = record.summary.turns;
    const [run] = runs.at(-1)?.summary.turns ?? [];
    const gap = previous ? clockOfRun(record.summary.id) - clockOfRun(previous.summary.id) : Number.NaN;
    const sameId = record.summary.id === previous?.summary.id;
    const tellsItsEnd = previous && record.form.startsWith("job") && rank(record) > rank(previous);
    if (run && (sameId || (tellsItsEnd && gap <= LONGEST_RUN_MS))) run.failure ??= turn?.failure;
    else if (record.form !== "job" || turn?.failure) {
      if (turn?.skills.length === 0) turn.skills = skills;
      runs.push(record);
    }
    previous = record;
  }
  return runs;
}

/** The few conversations whose first request shares an id or a time with a turn of another, and those others. */
function relatives(conversations: Found[]): Found[] {
  // Times are far larger than keys, so one map holds both.
  const starting = new Map<number, Found[]>();
  for (const each of conversations) {
    const first = each.summary.turns.findIndex((turn) => turn.request);
    for (const mark of [each.keys[first], each.summary.turns[first]?.at]) {
      if (mark && !starting.get(mark)?.push(each)) starting.set(mark, [each]);
    }
  }
  const related = new Set<Found>();
  const relate = (each: Found, starters: Found[] | undefined): void => {
    if (!starters || (starters.length === 1 && starters[0] === each)) return;
    related.add(each);
    // Where several start alike, each of them comes here itself.
    if (starters[0]) related.add(starters[0]);
  };
  for (const each of conversations) {
    for (const key of each.keys) relate(each, starting.get(key));
    for (const { at } of each.summary.turns) relate(each, starting.get(at ?? 0));
  }
  return conversations.filter((each) => related.has(each));
}

/**
 * A fork starts with the turns of its parent: the same request, under the same id or at the same time. Two sessions
 * can share those by chance, so unless the host names it a fork, the skills, calls and answer must be the same too.
 */
function markCopiedTurns(conversations: Found[]): void {
  const outcomes = new Map<string, Set<string>>();
  const outcomeOf = ({ skills, tools, answer }: TurnSummary): string => JSON.stringify([skills, tools, answer]);
  for (const { summary, keys, forked } of conversations) {
    const marksOf = ({ at, request }: TurnSummary, index: number): string[] =>
      [keys[index], at].filter(Boolean).map((mark) => `${mark} ${request}`);
    for (const [index, turn] of summary.turns.entries()) {
      turn.copy = marksOf(turn, index).some((mark) =>
        forked ? outcomes.has(mark) : outcomes.get(mark)?.has(outcomeOf(turn)),
      );
      if (!turn.copy && turn.request) break;
    }
    for (const [index, turn] of summary.turns.entries()) {
      const outcome = outcomeOf(turn);
      for (const mark of marksOf(turn, index))
        outcomes.set(mark, (outcomes.get(mark) ?? new Set<string>()).add(outcome));
    }
  }
}

/** Counts everything once: repeated conversations are dropped, and repeated turns are marked. Oldest first. */
export function withoutCopies(found: Found[]): Found[] {
  const inOrder = (a: Found, b: Found): number =>
    lastActive(a) - lastActive(b) ||
    compareText(a.summary.path, b.summary.path) ||
    (a.summary.line ?? 0) - (b.summary.line ?? 0) ||
    compareText(a.summary.id, b.summary.id);
  const sorted = found.toSorted(inOrder);
  const runs = groups(sorted.filter(isRunRecord), ({ summary }) => summary.job ?? "").flatMap(distinctRuns);
  const others = sorted.filter((each) => !isRunRecord(each));
  const conversations = groups(others, identity).flatMap(bestRecords);
  const forkable = conversations.filter(({ summary }) => summary.host !== "export");
  for (const ofHost of groups(forkable, ({ summary }) => summary.host)) {
    markCopiedTurns(relatives(ofHost).sort((a, b) => Number(a.forked) - Number(b.forked)));
  }
  return [...runs, ...conversations].filter(({ summary }) => summary.turns.some((turn) => !turn.copy)).sort(inOrder);
}
