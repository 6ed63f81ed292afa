import { groupsOf } from "../../core/groups.ts";
import { mean } from "../../scoring/statistics.ts";
import type { Request } from "./requests.ts";
import { askIn, isSameTopic, type Topic } from "./topics.ts";
import { type Entry, freeWithAny, indexWords, take, type Word, wordsIn } from "./word-index.ts";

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
  /** The rarer first. */
  words: [Word] | [Word, Word];
  count: number;
  /** The mean share of its requests' words that the kind must account for. */
  explains: number;
}

export const timesOf = (requests: Request[]): number => new Set(requests.map(({ occasion }) => occasion)).size;

const commonWords = (requests: Request[]): Topic =>
  indexWords(requests).flatMap(({ text, holders }) => (holders > requests.length / 2 ? text : []));

/** One word makes a kind only of requests that say little else, such as "proofread this" or 写周报. */
const belongs = ({ words: own, count: shared }: Entry, topic: Word[]): boolean =>
  shared > 1 ? shared >= EXPLAINED * own.length : shared === topic.length && own.length <= 3;

/** A word or two, with nothing to work on and no variation, is a habit such as "check the logs", and needs no skill. */
const hasSubstance = (members: Request[]): boolean =>
  members.some(({ topic, remarks, text }) => topic.length > 2 || remarks.length > 0 || text.trim() !== askIn(text)) ||
  new Set(members.map(({ topic }) => topic.toSorted().join())).size > 1;

/** A bound on the log of the chance that a Poisson count with this mean gets so high. */
const logChance = (count: number, mean: number): number =>
  count <= mean ? 0 : count - mean + count * Math.log(mean / count);

/** Pairs of words that keep meeting, the most frequent first, and then single words. */
function seedsIn(requests: Request[], least: number): Seed[] {
  const frequent = indexWords(requests).filter(({ holders }) => holders >= least);
  // A long history has millions of pairs, and some meet three times by accident.
  const rare = -2 * Math.log(frequent.length);
  const pairs = frequent.flatMap((word) =>
    wordsIn(word.free)
      .filter(({ text, count }) => count >= least && text > word.text)
      .map((other): Seed => {
        const expected = (word.holders * other.holders) / Math.max(requests.length, FEWEST_FOR_CHANCE);
        const explains = logChance(other.count, expected) < rare ? 0 : EXPLAINED_IN_DOUBT.pair;
        return { words: other.holders < word.holders ? [other, word] : [word, other], count: other.count, explains };
      }),
  );
  const singles = frequent.map(
    (word): Seed => ({ words: [word], count: word.holders, explains: EXPLAINED_IN_DOUBT.single }),
  );
  return [...pairs.sort((a, b) => b.count - a.count), ...singles];
}

function clustered(requests: Request[], least: number): Request[][] {
  return seedsIn(requests, least).flatMap(({ words: [rarest, other], explains }) => {
    const seeded = other ? rarest.free.filter(({ words }) => words.includes(other)) : rarest.free;
    if (seeded.length < least) return [];
    const topic = other ? wordsIn(seeded).filter(({ count }) => count > seeded.length / 2) : [rarest];
    const entries = freeWithAny(topic).filter((entry) => belongs(entry, topic));
    // A word that is mostly met in other requests is a subject that came up, not a thing to do.
    const isIncidental = !other && entries.length < rarest.holders / 2;
    const explained = mean(entries.map(({ count, words }) => count / words.length)) ?? 0;
    if (isIncidental || explained < explains) return [];
    const members = entries.map(({ request }) => request);
    if (!hasSubstance(members) || timesOf(members) < least || !members.some(({ opens }) => opens)) return [];
    take(entries);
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
