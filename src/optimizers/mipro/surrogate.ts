import type { Random } from "../../core/random.ts";
import { sum } from "../../scoring/statistics.ts";

/** One choice on each axis of the search. */
export interface Point {
  choices: number[];
}

export interface Trial<P extends Point> {
  point: P;
  gain: number;
}

/** The share of trials that count as good. */
const GOOD_SHARE = 0.3;
/** Every choice starts with this much of a trial in each group, so that none is ruled out. */
const SMOOTHING = 0.5;
const DRAWS = 6;

/** How likely a group of trials makes a point, axis by axis, up to a factor that all points share. */
function density<P extends Point>({ choices }: P, group: Trial<P>[]): number {
  const counts = choices.map((choice, axis) => group.filter(({ point }) => point.choices[axis] === choice).length);
  return counts.reduce((product, count) => product * (count + SMOOTHING), 1);
}

function draw<P>(points: P[], weights: number[], random: Random): P | undefined {
  let left = random() * sum(weights);
  return points.find((_, index) => {
    left -= weights[index] ?? 0;
    return left < 0;
  });
}

/**
 * A tree-structured Parzen estimator over categories: draws a few points like the good trials, and takes the one that
 * is least like the others.
 */
function likeliestGain<P extends Point>(points: P[], trials: Trial<P>[], random: Random): P | undefined {
  const ranked = trials.toSorted((a, b) => b.gain - a.gain);
  const cut = Math.ceil(ranked.length * GOOD_SHARE);
  const [good, bad] = [ranked.slice(0, cut), ranked.slice(cut)];
  const weights = points.map((point) => density(point, good));
  const promise = (point: P): number => density(point, good) / density(point, bad);
  return Array.from({ length: DRAWS }, () => draw(points, weights, random))
    .filter((point) => point !== undefined)
    .sort((a, b) => promise(b) - promise(a))[0];
}

/** The point with the most choices that nothing has tried, while there is one. */
function leastKnown<P extends Point>(points: P[], tried: P[]): P | undefined {
  const novelty = ({ choices }: P): number =>
    choices.filter((choice, axis) => !tried.some((point) => point.choices[axis] === choice)).length;
  return points.filter((point) => novelty(point) > 0).sort((a, b) => novelty(b) - novelty(a))[0];
}

/** Up to `count` different points to try next. Every choice is tried once before the surrogate takes over. */
export function suggest<P extends Point>(points: P[], trials: Trial<P>[], count: number, random: Random): P[] {
  const batch: P[] = [];
  while (batch.length < count) {
    const open = points.filter((point) => !batch.includes(point));
    const next =
      leastKnown(open, [...trials.map(({ point }) => point), ...batch]) ?? likeliestGain(open, trials, random);
    if (!next) break;
    batch.push(next);
  }
  return batch;
}
