import type { Request } from "./requests.ts";

// Requests and their words, linked both ways. Grouping tries thousands of seeds, so it counts along these links and
// never compares or hashes a string.

/** `count` belongs to the last `tally` that met it. */
interface Counted {
  count: number;
}

export interface Word extends Counted {
  text: string;
  /** How many requests have it. */
  holders: number;
  /** Those of them that no kind has taken. */
  free: Entry[];
}

export interface Entry extends Counted {
  request: Request;
  words: Word[];
  isTaken: boolean;
}

/** The words in the order of their first use. */
export function indexWords(requests: Request[]): Word[] {
  const words = new Map<string, Word>();
  for (const request of requests) {
    const entry: Entry = { count: 0, request, words: [], isTaken: false };
    for (const text of request.topic) {
      const word = words.get(text) ?? { count: 0, text, holders: 0, free: [] };
      if (word.holders++ === 0) words.set(text, word);
      word.free.push(entry);
      entry.words.push(word);
    }
  }
  return [...words.values()];
}

/** Each item of the lists once, in the order first met, with the number of lists that hold it. */
function tally<T extends Counted>(lists: T[][]): T[] {
  const met: T[] = [];
  for (const list of lists) for (const item of list) item.count = 0;
  for (const list of lists) for (const item of list) if (item.count++ === 0) met.push(item);
  return met;
}

/** The words of these requests, each with how many of them have it. */
export const wordsIn = (entries: Entry[]): Word[] => tally(entries.map(({ words }) => words));

/** The free requests that have any of these words, each with how many of them it has. */
export const freeWithAny = (words: Word[]): Entry[] => tally(words.map(({ free }) => free));

export function take(entries: Entry[]): void {
  for (const entry of entries) entry.isTaken = true;
  for (const word of wordsIn(entries)) word.free = word.free.filter(({ isTaken }) => !isTaken);
}
