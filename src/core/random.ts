import { digest } from "./hash.ts";

/** The next number of a stream, from 0 up to but not including 1. */
export type Random = () => number;

/** The same seed gives the same stream. */
export function seededRandom(...seed: unknown[]): Random {
  let drawn = 0;
  return () => Number.parseInt(digest(seed, drawn++).slice(0, 12), 16) / 16 ** 12;
}

/** A whole number from `least` to `most`, both included. */
export const between = (random: Random, least: number, most: number): number =>
  least + Math.floor(random() * (most - least + 1));
