/** Scripts written without spaces between words, or with endings joined on. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー";
const WORD = `(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`;
const TERM = new RegExp(`([${UNSPACED}]+)|${WORD}`, "gu");
/** Signs and emoji are tokens too: 12+7 is not 12*7. */
const TOKEN = new RegExp(`[a-z]+|\\d+|[${UNSPACED}]|${WORD}|[\\p{S}*/%]|-(?= ?\\d)`, "gu");

/** Articles and courtesies, which a request gains or loses without becoming another request. */
const FILLER = new Set(
  `a an the please pls kindly can could would will you i me my do does is are s hi hello hey thanks thank just for
  請 请 幫 帮 我 你 您 的 了 嗎 吗 呢 吧 啊 謝 谢`.split(/\s+/),
);
const FILLER_PHRASES = /麻[煩烦]|一下|可以|能不能|[請请][問问]|[你您]好/g;

/** The least share of their words and word pairs that near-duplicates have in common. */
const MIN_OVERLAP = 0.6;

const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

/** Search terms, in order and with repeats: words, and overlapping pairs of characters where there are no spaces. */
export function terms(text: string): string[] {
  // Most text is plain ASCII, which needs none of the Unicode tables.
  if (!/\P{ASCII}/u.test(text)) return text.toLowerCase().match(/[a-z\d]+/g) ?? [];
  return [...fold(text).matchAll(TERM)].flatMap(([word, unspaced]) => {
    const chars = [...(unspaced ?? "")];
    return chars.length > 1 ? chars.slice(1).map((char, index) => `${chars[index]}${char}`) : word;
  });
}

/** Texts that are the same but for case, punctuation and filler. */
interface Wording {
  indexes: number[];
  /** Hashes of its tokens and pairs of tokens, sorted. */
  features: Uint32Array;
  numbers: string;
}

/**
 * Partitions the texts' indexes, so a text like no other is a group of one. Near-duplicates overlap widely, and in
 * wording that few other texts have: what many texts share is a template, and says nothing about any two of them.
 */
export function nearDuplicateGroups(texts: string[]): number[][] {
  const wordings = wordingsOf(texts);
  const few = Math.min(12, Math.max(4, Math.ceil(wordings.length / 15)));
  const groupOf = wordings.map((_, index) => [index]);
  for (const { first, second } of similarPairs(wordings, few).sort((a, b) => b.overlap - a.overlap)) {
    const [one = [], other = []] = [groupOf[first], groupOf[second]];
    // The cap breaks a chain of small steps, at its weakest links, before it swallows the dataset.
    if (one === other || one.length + other.length > 2 * few) continue;
    one.push(...other);
    for (const member of other) groupOf[member] = one;
  }
  return [...new Set(groupOf)]
    .map((group) => group.flatMap((member) => wordings[member]?.indexes ?? []).sort((a, b) => a - b))
    .sort(([a = 0], [b = 0]) => a - b);
}

/** Sorted, so that the groups do not depend on the order of the texts. */
function wordingsOf(texts: string[]): Wording[] {
  const wordings = new Map<string, Wording>();
  texts.forEach((text, index) => {
    const tokens = (fold(text).replace(FILLER_PHRASES, "").match(TOKEN) ?? []).filter((token) => !FILLER.has(token));
    const key = tokens.join(" ") || fold(text).trim();
    const known = wordings.get(key);
    if (known) known.indexes.push(index);
    else wordings.set(key, { indexes: [index], features: featuresOf(tokens), numbers: `${key.match(/\d+/g)}` });
  });
  return [...wordings].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, wording]) => wording);
}

function featuresOf(tokens: string[]): Uint32Array {
  const hashes = new Uint32Array(Math.max(0, 2 * tokens.length - 1));
  let previous = 0;
  tokens.forEach((token, index) => {
    if (index > 0) hashes[2 * index - 1] = fnv(token, ~previous);
    previous = fnv(token, 0x811c9dc5);
    hashes[2 * index] = previous;
  });
  return hashes.sort().filter((hash, index) => hash !== hashes[index - 1]);
}

function fnv(token: string, start: number): number {
  let hash = start;
  for (let index = 0; index < token.length; index++) hash = Math.imul(hash ^ token.charCodeAt(index), 0x01000193);
  return hash;
}

function similarPairs(wordings: Wording[], few: number): { first: number; second: number; overlap: number }[] {
  return rareFeatureHolders(wordings, few).flatMap((holderLists, first) => {
    const rareShared = new Map<number, number>();
    for (const holders of holderLists) {
      for (const other of holders) if (other > first) rareShared.set(other, (rareShared.get(other) ?? 0) + 1);
    }
    return [...rareShared]
      .map(([second, rare]) => ({ first, second, overlap: overlapOf(wordings[first], wordings[second], rare) }))
      .filter(({ overlap }) => overlap >= MIN_OVERLAP);
  });
}

/** For each wording, the holders of each feature that it shares with a few others. One flat sort builds the index. */
function rareFeatureHolders(wordings: Wording[], few: number): number[][][] {
  const count = wordings.length;
  const entries = new Float64Array(wordings.reduce((sum, { features }) => sum + features.length, 0));
  let next = 0;
  wordings.forEach(({ features }, holder) => {
    for (const feature of features) entries[next++] = feature * count + holder;
  });
  entries.sort();

  const lists = wordings.map((): number[][] => []);
  const featureAt = (index: number): number => Math.floor((entries[index] ?? -1) / count);
  for (let start = 0, end = 0; start < entries.length; start = end) {
    while (featureAt(end) === featureAt(start)) end++;
    if (end - start < 2 || end - start > few) continue;
    const holders: number[] = [];
    for (let index = start; index < end; index++) holders.push((entries[index] ?? 0) % count);
    for (const holder of holders) lists[holder]?.push(holders);
  }
  return lists;
}

/** The Jaccard index, or 0 where the rare wording in common is slight beside the differences. */
function overlapOf(one: Wording | undefined, other: Wording | undefined, rareShared: number): number {
  if (!one || !other || rareShared < 2) return 0;
  // Other numbers usually make another task, so they call for much more in common.
  const maxDiffering = one.numbers === other.numbers ? rareShared * 2 : rareShared / 6;
  const [a, b] = [one.features, other.features];
  let [i, j, shared] = [0, 0, 0];
  while (i < a.length && j < b.length && i + j - 2 * shared <= maxDiffering) {
    const order = (a[i] ?? 0) - (b[j] ?? 0);
    if (order <= 0) i++;
    if (order >= 0) j++;
    if (order === 0) shared++;
  }
  const differing = a.length + b.length - 2 * shared;
  return differing <= maxDiffering ? shared / (shared + differing) : 0;
}
