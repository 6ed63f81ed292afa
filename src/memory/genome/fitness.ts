export const PARTS = ["completion", "satisfaction", "efficiency", "reusability"] as const;
type Part = (typeof PARTS)[number];

/** Sums over a genome's uses. Each use adds between -1 and 1 to a part, and 0 when it went as usual. */
export type Merit = Record<Part | "uses", number>;

/** One piece of work, or the average of several. */
export interface Use {
  /** 1 when the whole task was done. */
  completed: number;
  /** From 0 to 1. */
  score: number;
  /** Tokens or seconds; null when unknown. */
  effort: number | null;
}

const WEIGHTS: Record<"usual" | "stuck", Record<Part, number>> = {
  usual: { completion: 0.35, satisfaction: 0.35, efficiency: 0.15, reusability: 0.15 },
  stuck: { completion: 0.2, satisfaction: 0.2, efficiency: 0.3, reusability: 0.3 },
};
/** Every genome starts with this many ordinary uses, so that one lucky use does not beat a long good record. */
const PRIOR_USES = 2;

export const NO_MERIT: Merit = { uses: 0, completion: 0, satisfaction: 0, efficiency: 0, reusability: 0 };

/** Measured against `usual`, so that hard and easy tasks, and tests and real work, can be added up. */
export function meritOf(use: Use, usual: Use): Merit {
  return {
    uses: 1,
    completion: use.completed - usual.completed,
    satisfaction: use.score - usual.score,
    efficiency: use.effort && usual.effort ? (usual.effort - use.effort) / (usual.effort + use.effort) : 0,
    // Only the direction counts, so helping on many tasks beats helping greatly on a few.
    reusability: Math.sign(use.score - usual.score),
  };
}

export function combined(merit: Merit, more: Merit, weight = 1): Merit {
  return {
    uses: merit.uses + weight * more.uses,
    completion: merit.completion + weight * more.completion,
    satisfaction: merit.satisfaction + weight * more.satisfaction,
    efficiency: merit.efficiency + weight * more.efficiency,
    reusability: merit.reusability + weight * more.reusability,
  };
}

function weighted(merit: Merit, stuck: boolean): number {
  const weights = WEIGHTS[stuck ? "stuck" : "usual"];
  return PARTS.reduce((total, part) => total + weights[part] * merit[part], 0);
}

/** Above 0 for a genome that does better than usual. */
export function fitnessOf(merit: Merit, stuck: boolean, rivals: Merit[] = []): number {
  const field = rivals.reduce((total, rival) => combined(total, rival), NO_MERIT);
  // Where all do worse than usual, as when every section costs tokens, the least tried would otherwise look best.
  const ordinary = Math.min(0, weighted(field, stuck) / Math.max(1, field.uses));
  return (weighted(merit, stuck) + PRIOR_USES * ordinary) / (merit.uses + PRIOR_USES);
}
