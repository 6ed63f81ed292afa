import { firstPopulation, type Population, withGeneration, withOutcome } from "../genome/population.ts";
import type { KnownCause } from "./causes.ts";
import type { EverydayEvent, GenerationEvent, Outcome, SignalEvent, TriggerEvent } from "./events.ts";

const RECENT_OUTCOMES = 50;
const RECENT_RESULTS = 5;
/** The most approaches, and the most signals, that a subject keeps. */
const MOST_KEPT = 400;

/** How often something was seen, and when last. */
export interface Seen {
  times: number;
  at: number;
}

export interface Approach extends Seen {
  text: string;
  /** Whether each of its last few tries worked, oldest first. */
  worked: boolean[];
}

/** All that advice and triggers need of one subject's events. Its size is bounded, however many there are. */
export interface Tally {
  recent: Outcome[];
  approaches: Map<string, Approach>;
  /** Of outcomes, with the latest note. Signals carry their own. */
  causes: Map<KnownCause, Seen & { note?: string }>;
  signals: Map<string, SignalEvent>;
  queue: Map<string, TriggerEvent>;
  population: Population;
  /** The runs that have bred from it. A repeated run breeds once. */
  runs: string[];
}

export const emptyTally = (): Tally => ({
  recent: [],
  approaches: new Map(),
  causes: new Map(),
  signals: new Map(),
  queue: new Map(),
  population: firstPopulation(),
  runs: [],
});

/** The same whatever the case, width, spacing or full stop. */
const wordingOf = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[.。!]$|[\s_-]/g, "");

/** When the map is full, keeps the half that is worth most. */
function thin<T>(items: Map<string, T>, compare: (a: T, b: T) => number): void {
  if (items.size <= MOST_KEPT) return;
  const leastFirst = [...items].sort(([, a], [, b]) => compare(a, b));
  for (const [key] of leastFirst.slice(0, MOST_KEPT / 2)) items.delete(key);
}

function addApproach(approaches: Tally["approaches"], text: string, { at, result }: Outcome): void {
  const key = wordingOf(text);
  const { times = 0, worked = [] } = approaches.get(key) ?? {};
  approaches.set(key, { text, times: times + 1, at, worked: [...worked, result === "success"].slice(-RECENT_RESULTS) });
  thin(approaches, (a, b) => Number(a.times > 1) - Number(b.times > 1) || a.at - b.at);
}

function addOutcome(tally: Tally, outcome: Outcome): void {
  const { recent, approaches, causes } = tally;
  const { at, result, approach, cause, note, genome, score, seconds } = outcome;
  if (genome)
    tally.population = withOutcome(tally.population, { genome, success: result === "success", score, seconds });
  if (recent.push(outcome) > RECENT_OUTCOMES) recent.shift();
  if (approach) addApproach(approaches, approach, outcome);
  if (cause && cause !== "unknown") causes.set(cause, { times: (causes.get(cause)?.times ?? 0) + 1, at, note });
}

function addGeneration(tally: Tally, event: GenerationEvent): void {
  if (event.run && tally.runs.includes(event.run)) return;
  if (event.run) tally.runs.push(event.run);
  tally.population = withGeneration(tally.population, event);
}

export function addEvent(tally: Tally, event: EverydayEvent): void {
  if (event.type === "outcome") addOutcome(tally, event);
  else if (event.type === "signal") thin(tally.signals.set(event.id, event), (a, b) => a.at - b.at);
  else if (event.type === "generation") addGeneration(tally, event);
  else if (event.queued) tally.queue.set(event.trigger, event);
  else tally.queue.delete(event.trigger);
}
