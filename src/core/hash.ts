import { createHash } from "node:crypto";

/** A short, stable digest of JSON-like values. */
export function digest(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 24);
}

/** Shuffles by each item's own key, so adding or removing an item leaves the others in the same order. */
export function seededOrder<T>(items: readonly T[], seed: number | string, keyOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, rank: digest(seed, keyOf(item)) }))
    .sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank))
    .map(({ item }) => item);
}
