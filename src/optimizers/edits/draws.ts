/** One number for each draw from the posterior. The loops are plain because a search runs them very often. */
export type Draws = Float64Array;

export const DRAWS = 200;

export const zeros = (): Draws => new Float64Array(DRAWS);
export const ones = (): Draws => zeros().fill(1);

export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += (a[index] ?? 0) * (b[index] ?? 0);
  return total;
}

export function average(draws: Draws): number {
  let total = 0;
  for (let draw = 0; draw < DRAWS; draw++) total += draws[draw] ?? 0;
  return total / DRAWS;
}

/** Adds to `target` in place, and returns it. */
export function add(target: Draws, other: Draws | undefined, times = 1): Draws {
  if (other) for (let draw = 0; draw < DRAWS; draw++) target[draw] = (target[draw] ?? 0) + times * (other[draw] ?? 0);
  return target;
}

/** Multiplies `target` in place, and returns it. */
export function multiply(target: Draws, other: Draws): Draws {
  for (let draw = 0; draw < DRAWS; draw++) target[draw] = (target[draw] ?? 0) * (other[draw] ?? 0);
  return target;
}

const ONES = ones();

export const centred = (draws: Draws): Draws => add(draws.slice(), ONES, -average(draws));

export const covariance = (centredOne: Draws, other: Draws): number => dot(centredOne, other) / DRAWS;

export const deviation = (draws: Draws): number => Math.sqrt(Math.max(0, covariance(centred(draws), draws)));

/** The share of draws on the given side of zero. */
export function chanceOfSign(draws: Draws | undefined, sign: 1 | -1): number {
  let count = 0;
  if (draws) for (let draw = 0; draw < DRAWS; draw++) if (sign * (draws[draw] ?? 0) > 0) count++;
  return count / DRAWS;
}
