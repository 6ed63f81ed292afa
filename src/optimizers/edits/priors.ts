import type { Family, Kind } from "./sampler.ts";

/** What is assumed before any answer is read. Levels are log-odds: adding 5 takes a pass rate of 0.1 to 0.94. */
type Prior = Omit<Family, "terms">;

const kind = (weight: number, ...priors: number[][]): Kind => ({
  weight,
  priors: priors.map((prior) => Float64Array.from(prior)),
});

/** How often the skill as it is meets each criterion. */
export const CRITERIA: Prior = {
  levels: Float64Array.of(-8, -5, -3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 5),
  kinds: [
    // Some of each; mostly failed; mostly met; mostly a matter of chance.
    kind(0.4, [0.03, 0.09, 0.14, 0.12, 0.06, 0.04, 0.04, 0.04, 0.06, 0.1, 0.14, 0.14]),
    kind(0.2, [0.25, 0.25, 0.17, 0.12, 0.04, 0.01, 0.01, 0.01, 0.02, 0.03, 0.05, 0.04]),
    kind(0.25, [0.01, 0.02, 0.04, 0.04, 0.04, 0.03, 0.04, 0.05, 0.09, 0.16, 0.22, 0.26]),
    kind(0.15, [0.01, 0.01, 0.03, 0.06, 0.14, 0.16, 0.18, 0.16, 0.14, 0.06, 0.03, 0.02]),
  ],
};

/** How far one task differs from the others on a criterion. This is why a task picked for failing earns an edit no credit. */
export const TASKS: Prior = {
  levels: Float64Array.of(-6, -2, 0, 2, 6),
  kinds: [
    kind(0.35, [0.003, 0.007, 0.98, 0.007, 0.003]),
    kind(0.35, [0.05, 0.2, 0.5, 0.2, 0.05]),
    kind(0.3, [0.2, 0.15, 0.3, 0.15, 0.2]),
  ],
};

/** One answer's luck, since an answer that goes wrong often fails several criteria at once. */
export const ANSWERS: Prior = {
  levels: Float64Array.of(-6, -1.5, 0, 1.5),
  kinds: [kind(0.6, [0.003, 0.003, 0.991, 0.003]), kind(0.4, [0.06, 0.22, 0.47, 0.25])],
};

const EFFECTS = Float64Array.of(-8, -2.5, 0, 0.75, 2, 4, 6, 9);
const NONE = [0, 0, 1, 0, 0, 0, 0, 0];
const SLIGHT = [0, 0, 0, 1, 0, 0, 0, 0];
const PARTIAL = [0, 0, 0, 0.2, 0.8, 0, 0, 0];
const STRONG = [0, 0, 0, 0, 0.03, 0.28, 0.54, 0.15];
const HARM = [0.35, 0.65, 0, 0, 0, 0, 0, 0];
const RUIN = [0.95, 0.05, 0, 0, 0, 0, 0, 0];

const sometimes = (chance: number, effect: number[]): number[] =>
  effect.map((share, at) => chance * share + (1 - chance) * (NONE[at] ?? 0));

export const CLAIMED = 0;
export const UNCLAIMED = 1;

/** What an edit does to each criterion that it claims, and to each of the `others`. */
export function editPrior(others: number): Prior {
  const one = 1 / Math.max(3, others);
  return {
    levels: EFFECTS,
    kinds: [
      kind(0.3, NONE, NONE),
      kind(0.24, sometimes(0.95, STRONG), sometimes(0.3 * one, STRONG)),
      kind(0.06, sometimes(0.9, PARTIAL), NONE),
      kind(0.08, SLIGHT, NONE),
      // It does only some of what it claims; or something else.
      kind(0.14, sometimes(0.5, STRONG), sometimes(0.5 * one, STRONG)),
      kind(0.05, NONE, sometimes(one, STRONG)),
      // It only harms; it helps at a price; it weakens every answer, or wrecks it.
      kind(0.08, sometimes(0.1, HARM), sometimes(one, HARM)),
      kind(0.035, STRONG, sometimes(1.5 * one, HARM)),
      kind(0.005, HARM, HARM),
      kind(0.015, RUIN, RUIN),
    ],
  };
}

/** What an edit that claims nothing, such as a lesson from another skill, does to each of the criteria. */
export function unaimedPrior(criteria: number): Prior {
  const one = 1 / Math.max(1.5, criteria);
  return {
    levels: EFFECTS,
    kinds: [kind(0.4, NONE, NONE), kind(0.45, NONE, sometimes(one, STRONG)), kind(0.15, NONE, sometimes(one, HARM))],
  };
}
