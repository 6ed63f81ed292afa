import { groupsOf } from "../../core/groups.ts";
import type { Request } from "./requests.ts";
import { isSameTopic, sharedWords, type Topic } from "./topics.ts";

/** Requests that ask for the same thing. */
export interface Kind {
  /** The words that most of them have. */
  topic: Topic;
  /** Oldest first. */
  requests: Request[];
}

/** The least share of a request's words that its kind must account for. The rest is what varies: names, subjects. */
const EXPLAINED = 1 / 3;
/** How many times more often than by chance two words must meet. */
const LIFT = 3;
/** In a short history every word is frequent, so chance is reckoned as in one of this size. */
const FEWEST_FOR_CHANCE = 200;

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

/** Words that may each be what a kind is about: pairs that keep meeting, the most frequent first, and then single ones. */
function seedsIn(holders: Map<string, Request[]>, total: number, least: number): Topic[] {
  const frequent = [...holders].filter(([, own]) => own.length >= least);
  const pairs = frequent.flatMap(([word, own]) =>
    [...wordCounts(own)].flatMap(([other, count]) => {
      if (other <= word || count < least) return [];
      const byChance = (own.length * (holders.get(other)?.length ?? 0)) / Math.max(total, FEWEST_FOR_CHANCE);
      const isBound = count >= LIFT * byChance || count > own.length / 2;
      return isBound && count >= least + LIFT * Math.min(byChance, 1) - 1 ? { seed: [word, other], count } : [];
    }),
  );
  return [...pairs.sort((a, b) => b.count - a.count).map(({ seed }) => seed), ...frequent.map(([word]) => [word])];
}

function clustered(requests: Request[], least: number): Request[][] {
  const holders = new Map<string, Request[]>();
  for (const request of requests) {
    for (const word of request.topic) if (!holders.get(word)?.push(request)) holders.set(word, [request]);
  }
  const taken = new Set<Request>();
  const freeWith = (word: string): Request[] => (holders.get(word) ?? []).filter((request) => !taken.has(request));
  return seedsIn(holders, requests.length, least).flatMap((seed) => {
    const [rarest = ""] = seed.toSorted((a, b) => (holders.get(a)?.length ?? 0) - (holders.get(b)?.length ?? 0));
    const seeded = freeWith(rarest).filter(({ topic }) => sharedWords(seed, topic) === seed.length);
    if (seeded.length < least) return [];
    const topic = seed.length > 1 ? commonWords(seeded) : seed;
    const members = [...new Set(topic.flatMap(freeWith))].filter((request) => belongs(request, topic));
    // A word that is mostly met in other requests is a subject that came up, not a thing to do.
    const isIncidental = seed.length === 1 && members.length < (holders.get(rarest)?.length ?? 0) / 2;
    if (isIncidental || timesOf(members) < least || !members.some(({ opens }) => opens)) return [];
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
