import { groupsOf } from "../../core/groups.ts";
import { mean } from "../../scoring/statistics.ts";
import type { Request } from "./requests.ts";
import { askIn, isSameTopic, sharedWords, type Topic } from "./topics.ts";

/** Requests that ask for the same thing. */
export interface Kind {
  /** The words that most of them have. */
  topic: Topic;
  /** Oldest first. */
  requests: Request[];
}

/** The least share of a request's words that its kind must account for. The rest is what varies: names, subjects. */
const EXPLAINED = 1 / 3;
/** The mean share that it must account for, where its words could have met by chance, or it has only one. */
const EXPLAINED_IN_DOUBT = { pair: 0.6, single: 0.4 };
/** In a short history every word is frequent, so chance is reckoned as in one of this size. */
const FEWEST_FOR_CHANCE = 1000;

/** Words that may be what a kind is about. */
interface Seed {
  words: Topic;
  count: number;
  /** The mean share of its requests' words that the kind must account for. */
  explains: number;
}

export const timesOf = (requests: Request[]): number => new Set(requests.map(({ occasion }) => occasion)).size;

function wordCounts(requests: Request[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { topic } of requests) for (const word of topic) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

const commonWords = (requests: Request[]): Topic =>
  [...wordCounts(requests)].flatMap(([word, count]) => (count > requests.length / 2 ? word : []));

/** One word makes a kind only of requests that say little else, such as "proofread this" or 写周报. */
function belongs({ topic: own }: Request, topic: Topic): boolean {
  const shared = sharedWords(own, topic);
  return shared > 1 ? shared >= EXPLAINED * own.length : shared === topic.length && own.length <= 3;
}

/** A word or two, with nothing to work on and no variation, is a habit such as "check the logs", and needs no skill. */
const hasSubstance = (members: Request[]): boolean =>
  members.some(({ topic, remarks, text }) => topic.length > 2 || remarks.length > 0 || text.trim() !== askIn(text)) ||
  new Set(members.map(({ topic }) => topic.toSorted().join())).size > 1;

/** A bound on the log of the chance that a Poisson count with this mean gets so high. */
const logChance = (count: number, mean: number): number =>
  count <= mean ? 0 : count - mean + count * Math.log(mean / count);

/** Pairs of words that keep meeting, the most frequent first, and then single words. */
function seedsIn(holders: Map<string, Request[]>, total: number, least: number): Seed[] {
  const frequent = [...holders].filter(([, own]) => own.length >= least);
  // A long history has millions of pairs, and some meet three times by accident.
  const rare = -2 * Math.log(frequent.length);
  const pairs = frequent.flatMap(([word, own]) =>
    [...wordCounts(own)].flatMap(([other, count]) => {
      if (other <= word || count < least) return [];
      const expected = (own.length * (holders.get(other)?.length ?? 0)) / Math.max(total, FEWEST_FOR_CHANCE);
      return { words: [word, other], count, explains: logChance(count, expected) < rare ? 0 : EXPLAINED_IN_DOUBT.pair };
    }),
  );
  const singles = frequent.map(([word, own]) => ({
    words: [word],
    count: own.length,
    explains: EXPLAINED_IN_DOUBT.single,
  }));
  return [...pairs.sort((a, b) => b.count - a.count), ...singles];
}

function clustered(requests: Request[], least: number): Request[][] {
  const holders = new Map<string, Request[]>();
  for (const request of requests) {
    for (const word of request.topic) if (!holders.get(word)?.push(request)) holders.set(word, [request]);
  }
  const taken = new Set<Request>();
  const freeWith = (word: string): Request[] => (holders.get(word) ?? []).filter((request) => !taken.has(request));
  return seedsIn(holders, requests.length, least).flatMap(({ words: seed, explains }) => {
    const [rarest = ""] = seed.toSorted((a, b) => (holders.get(a)?.length ?? 0) - (holders.get(b)?.length ?? 0));
    const seeded = freeWith(rarest).filter(({ topic }) => sharedWords(seed, topic) === seed.length);
    if (seeded.length < least) return [];
    const topic = seed.length > 1 ? commonWords(seeded) : seed;
    const members = [...new Set(topic.flatMap(freeWith))].filter((request) => belongs(request, topic));
    // A word that is mostly met in other requests is a subject that came up, not a thing to do.
    const isIncidental = seed.length === 1 && members.length < (holders.get(rarest)?.length ?? 0) / 2;
    const explained = mean(members.map((each) => sharedWords(each.topic, topic) / each.topic.length)) ?? 0;
    if (isIncidental || explained < explains || !hasSubstance(members)) return [];
    if (timesOf(members) < least || !members.some(({ opens }) => opens)) return [];
    for (const member of members) taken.add(member);
    return [members];
  });
}

/** The kinds that were asked for at least `least` times, the most frequent first. `given` are sorted into kinds already. */
export function kindsIn(requests: Request[], given: Request[][], least: number): Kind[] {
  const kinds: Kind[] = [];
  const byWord = new Map<string, Kind[]>();
  for (const members of [...clustered(requests, least), ...given]) {
    const topic = commonWords(members);
    const same = topic.flatMap((word) => byWord.get(word) ?? []).find((kind) => isSameTopic(kind.topic, topic));
    const kind = same ?? { topic, requests: [] };
    kind.requests = [...kind.requests, ...members].sort((a, b) => a.at - b.at);
    if (same) continue;
    kinds.push(kind);
    for (const word of topic) if (!byWord.get(word)?.push(kind)) byWord.set(word, [kind]);
  }
  return kinds
    .map((kind) => ({ kind, times: timesOf(kind.requests) }))
    .filter(({ times }) => times >= least)
    .sort((a, b) => b.times - a.times)
    .map(({ kind }) => kind);
}

/** The value that most of the items have. */
export function commonest<T>(items: T[], keyOf: (item: T) => string | undefined): [string, T[]] | undefined {
  return [...groupsOf(items, keyOf)].sort(([, a], [, b]) => b.length - a.length)[0];
}
