import { phrasesOf } from "../core/phrases.ts";

/** Wording that more texts than this have is a template, and says nothing about any two of them. */
const FEW = 4;
/** Less than a sentence in common is chance. */
const FEWEST_SHARED = 8;
/** A text is a copy, however many there are, when it has at most this many phrases of its own, and this share. */
const COPY = { phrases: 12, share: 0.1 };
/** Each copy is paired with no more of the earlier ones, so that hundreds of them do not make every pair. */
const COPIES_PAIRED = 10;

export interface Overlap {
  first: number;
  second: number;
  share: number;
}

/** Calls `visit` with the holders of each phrase that few texts have. One flat sort stands in for comparing all pairs. */
function forRarePhrases(phrases: Uint32Array[], visit: (holders: number[]) => void): void {
  const entries = new Float64Array(phrases.reduce((sum, { length }) => sum + length, 0));
  let next = 0;
  for (const [holder, own] of phrases.entries())
    for (const phrase of own) entries[next++] = phrase * phrases.length + holder;

  let [current, holders]: [number, number[]] = [-1, []];
  for (const entry of entries.sort()) {
    const phrase = Math.floor(entry / phrases.length);
    if (phrase !== current) {
      if (holders.length <= FEW) visit(holders);
      current = phrase;
      holders = [];
    }
    const holder = entry - phrase * phrases.length;
    if (holders.at(-1) !== holder) holders.push(holder);
  }
  if (holders.length <= FEW) visit(holders);
}

/** Phrases, counted two ways: those that at most two texts have, and those that at most a few have. */
class Count {
  byTwo = 0;
  byFew = 0;

  add(holders: number): void {
    if (holders <= 2) this.byTwo++;
    this.byFew++;
  }
}

/** Many copies of one text look like a template, except that they have next to nothing besides. */
function copiesAmong(phrases: Uint32Array[], sizes: Count[], least: number): Overlap[] {
  const families: { wording: Set<number>; members: number[] }[] = [];
  return phrases.flatMap((all, second) => {
    const own = sizes[second]?.byFew ?? 0;
    if (all.length < FEWEST_SHARED || own > Math.min(COPY.phrases, COPY.share * all.length)) return [];
    const wording = new Set(all);
    for (const { wording: theirs, members } of families) {
      const shared = all.length < least * theirs.size ? 0 : [...wording].filter((phrase) => theirs.has(phrase)).length;
      const share = shared / (wording.size + theirs.size - shared);
      if (share < least) continue;
      const earlier = members.slice(0, COPIES_PAIRED);
      members.push(second);
      return earlier.map((first) => ({ first, second, share }));
    }
    families.push({ wording, members: [second] });
    return [];
  });
}

/**
 * The pairs of texts that have at least `least` of their own wording in common (the Jaccard index).
 * What three or four texts share may be a small template, so it counts only when they have little else.
 */
export function overlaps(texts: string[], least: number): Overlap[] {
  const sizes = texts.map(() => new Count());
  const pairs = new Map<number, Count>();
  const phrases = texts.map(phrasesOf);
  forRarePhrases(phrases, (holders) => {
    for (const first of holders) {
      sizes[first]?.add(holders.length);
      for (const second of holders) {
        if (second <= first) continue;
        const key = first * texts.length + second;
        if (!pairs.has(key)) pairs.set(key, new Count());
        pairs.get(key)?.add(holders.length);
      }
    }
  });

  const nearly = (1 + least) / 2;
  const found = [...pairs].flatMap(([key, shared]) => {
    const [first, second] = [Math.floor(key / texts.length), key % texts.length];
    const shareOf = (kind: "byTwo" | "byFew"): number =>
      shared[kind] < FEWEST_SHARED
        ? 0
        : shared[kind] / ((sizes[first]?.[kind] ?? 0) + (sizes[second]?.[kind] ?? 0) - shared[kind]);
    const alike = shareOf("byTwo") >= least || shareOf("byFew") >= nearly;
    return alike ? { first, second, share: Math.max(shareOf("byTwo"), shareOf("byFew")) } : [];
  });
  const distinct = new Map(
    [...found, ...copiesAmong(phrases, sizes, nearly)].map((pair) => [`${pair.first} ${pair.second}`, pair]),
  );
  return [...distinct.values()];
}
