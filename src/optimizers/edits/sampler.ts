/** A Gibbs sampler for yes-or-no observations whose log-odds are sums of terms, each term at one of a few levels. */

import { DRAWS, type Draws, dot, zeros } from "./draws.ts";

export interface Observation {
  met: boolean;
  /** The sum of its terms' present levels. */
  logit: number;
}

/** What was seen. It is met when all its parts are, so which of several parts went wrong is drawn too. */
export interface Outcome {
  met: boolean;
  parts: Observation[];
}

export interface Term {
  observations: Observation[];
  /** Which of a kind's priors it follows. */
  role: number;
  level: number;
  /** Its level in each draw from the posterior. */
  draws: Draws;
}

/** One way that a family can be: its prior weight, and for each role the chance of each level. */
export interface Kind {
  weight: number;
  priors: Float64Array[];
}

/** Terms of one unknown kind. No two of them share an observation, so they can be drawn together. */
export interface Family {
  levels: Float64Array;
  kinds: Kind[];
  terms: Term[];
}

const CHAINS = 8;
const WARM_UP = 10;
const DRAWS_A_CHAIN = DRAWS / CHAINS;
/** How many families the prior weights of the kinds count for, against the kinds that the other families turn out to be. */
const PRIOR_STRENGTH = 10;
export const LEAST_SLIP = 0.02;
/** The chance that an observation goes against its terms however strong they are, and the prior weight of each. */
const SLIPS = [LEAST_SLIP, 0.05, 0.1, 0.18];
const SLIP_WEIGHTS = Float64Array.of(0.35, 0.35, 0.2, 0.1);

/** Levels are multiples of a quarter, so the logistic function is a table. */
const STEPS = 4;
const FARTHEST = 8;
const LOGISTIC = Float64Array.from(
  { length: 2 * STEPS * FARTHEST + 1 },
  (_, index) => 1 / (1 + Math.exp(FARTHEST - index / STEPS)),
);
const TINY = 1e-100;

export function chanceOf(logit: number, slip: number): number {
  const held = logit > FARTHEST ? FARTHEST : Math.max(logit, -FARTHEST);
  return slip + (1 - 2 * slip) * (LOGISTIC[(STEPS * (held + FARTHEST)) | 0] ?? 0);
}

// The loops below run millions of times in a search, which is why they are plain and reuse their arrays.

/** Only the ratios of weights matter, so a product of chances is scaled back up before it vanishes. */
function rescale(weights: Float64Array, total: number): void {
  if (total < TINY) weights.set(weights.map((weight) => weight / total));
}

/** Park and Miller's generator, always from one start: a run must be a function of its replies alone. */
class Picker {
  private state = 20_011;

  next(): number {
    this.state = (this.state * 48_271) % 2_147_483_647;
    return this.state / 2_147_483_647;
  }

  /** An index, with a chance in proportion to its prior times its fit. */
  pick(prior: Float64Array, fit: Float64Array): number {
    let left = this.next() * dot(prior, fit);
    for (let index = 0; index < prior.length - 1; index++) {
      left -= (prior[index] ?? 0) * (fit[index] ?? 0);
      if (left < 0) return index;
    }
    return prior.length - 1;
  }
}

function move(term: Term, level: number): void {
  if (level === term.level) return;
  for (const observation of term.observations) observation.logit += level - term.level;
  term.level = level;
}

/** How well each level of a term would fit its observations. */
function fitLevels(fit: Float64Array, { observations, level }: Term, levels: Float64Array, slip: number): void {
  fit.fill(1);
  for (const { met, logit } of observations) {
    let total = 0;
    for (let index = 0; index < levels.length; index++) {
      const moved = logit - level + (levels[index] ?? 0);
      const share = (fit[index] ?? 0) * chanceOf(met ? moved : -moved, slip);
      fit[index] = share;
      total += share;
    }
    rescale(fit, total);
  }
}

/** Takes one more term into account in how well each kind fits. */
function fitKinds(kindFit: Float64Array, priors: Float64Array[], fit: Float64Array): void {
  let total = 0;
  for (let index = 0; index < priors.length; index++) {
    const share = (kindFit[index] ?? 0) * dot(priors[index] ?? fit, fit);
    kindFit[index] = share;
    total += share;
  }
  rescale(kindFit, total);
}

/** Makes the step that draws a family's kind, with its levels summed out, and then its levels. `counts` are its group's kinds. */
function stepFor({ levels, kinds, terms }: Family, counts: Float64Array, picker: Picker): (slip: number) => void {
  const fitted = terms.map((term) => ({
    term,
    fit: new Float64Array(levels.length).fill(1),
    priors: kinds.flatMap(({ priors }) => priors.slice(term.role, term.role + 1)),
  }));
  const observed = fitted.filter(({ term }) => term.observations.length > 0);
  const kindFit = new Float64Array(kinds.length);
  let kind: number | undefined;
  return (slip) => {
    if (kind !== undefined) counts[kind] = (counts[kind] ?? 0) - 1;
    kindFit.fill(1);
    for (const { term, fit, priors } of observed) {
      fitLevels(fit, term, levels, slip);
      fitKinds(kindFit, priors, fit);
    }
    kind = picker.pick(counts, kindFit);
    counts[kind] = (counts[kind] ?? 0) + 1;
    for (const { term, fit, priors } of fitted) move(term, levels[picker.pick(priors[kind] ?? fit, fit)] ?? 0);
  };
}

function drawSlip(observations: Observation[], picker: Picker): number {
  const fit = new Float64Array(SLIPS.length).fill(1);
  for (const { met, logit } of observations) {
    for (let index = 0; index < SLIPS.length; index++)
      fit[index] = (fit[index] ?? 0) * chanceOf(met ? logit : -logit, SLIPS[index] ?? 0);
    rescale(fit, dot(fit, SLIP_WEIGHTS));
  }
  return SLIPS[picker.pick(SLIP_WEIGHTS, fit)] ?? 0;
}

/** Draws which parts of a failed outcome went wrong, given that at least one did. */
function drawBlame(parts: Observation[], slip: number, picker: Picker): void {
  let allMet = parts.reduce((chance, { logit }) => chance * chanceOf(logit, slip), 1);
  let isExplained = false;
  for (const part of parts) {
    const chance = chanceOf(part.logit, slip);
    part.met = picker.next() * (isExplained ? 1 : 1 - allMet) >= 1 - chance;
    isExplained ||= !part.met;
    allMet /= chance;
  }
}

/** Fills in every term's `draws`, and returns the slip of each draw. The families of a group learn their kinds from one another. */
export function drawPosterior(groups: Family[][], outcomes: Outcome[]): Draws {
  const picker = new Picker();
  const observations = outcomes.flatMap(({ parts }) => parts);
  const unexplained = outcomes.filter(({ met, parts }) => !met && parts.length > 1);
  const terms = groups.flat().flatMap((family) => family.terms);
  const slips = zeros();
  for (let chain = 0; chain < CHAINS; chain++) {
    for (const term of terms) move(term, 0);
    const steps = groups.flatMap((families) => {
      const counts = Float64Array.from(families[0]?.kinds ?? [], ({ weight }) => PRIOR_STRENGTH * weight);
      // Of two terms that could explain the same grades, the first drawn tends to keep them, so each chain has its own order.
      const order = new Map(families.map((family) => [family, picker.next()]));
      return [...order].sort(([, a], [, b]) => a - b).map(([family]) => stepFor(family, counts, picker));
    });
    let slip = LEAST_SLIP;
    for (let sweep = -WARM_UP; sweep < DRAWS_A_CHAIN; sweep++) {
      for (const step of steps) step(slip);
      for (const { parts } of unexplained) drawBlame(parts, slip, picker);
      slip = drawSlip(observations, picker);
      if (sweep < 0) continue;
      const draw = chain * DRAWS_A_CHAIN + sweep;
      slips[draw] = slip;
      for (const term of terms) term.draws[draw] = term.level;
    }
  }
  return slips;
}
