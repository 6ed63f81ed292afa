import { terms } from "./similarity.ts";

/** The cosine of two texts' terms. Each term is weighed by its rarity among `texts`, so shared boilerplate counts little. */
export function likenessAmong(texts: string[]): (one: string, other: string) => number {
  const termsOf = new Map([...new Set(texts)].map((text) => [text, new Set(terms(text))]));
  const holders = new Map<string, number>();
  for (const own of termsOf.values()) for (const term of own) holders.set(term, (holders.get(term) ?? 0) + 1);
  const weigh = (some: Iterable<string>): number =>
    [...some].reduce((total, term) => total + Math.log(1 + termsOf.size / (holders.get(term) ?? 1)) ** 2, 0);
  const sizes = new Map([...termsOf].map(([text, own]) => [text, Math.sqrt(weigh(own)) || 1]));
  return (one, other) =>
    weigh([...(termsOf.get(one) ?? [])].filter((term) => termsOf.get(other)?.has(term))) /
    ((sizes.get(one) ?? 1) * (sizes.get(other) ?? 1));
}
