export const STYLES = ["analytic", "intuitive", "exploratory", "conservative"] as const;
export const STAGES = ["facts", "options", "value", "risks", "decision"] as const;

/** Each gene's least and greatest value, in the order of a genome's name. The pipeline gene is its stages' weights. */
export const RANGES = {
  /** An index into STYLES. */
  style: [0, 3],
  verification: [0, 3],
  density: [0, 2],
  steps: [1, 15],
  /** From 0 to 1, in tenths. */
  tools: [0, 10],
  retries: [0, 5],
  breadth: [1, 5],
  facts: [0, 5],
  options: [0, 5],
  value: [0, 5],
  risks: [0, 5],
  decision: [1, 5],
} as const;

export type Locus = keyof typeof RANGES;
export type Genes = Record<Locus, number>;

/** A genome is known by a name that spells its genes: "g", then a hexadecimal digit for each locus. */
export type Genome = string;

const LOCI = Object.keys(RANGES) as Locus[];

export const GENOME_PATTERN: string = `g[0-9a-f]{${LOCI.length}}`;
const WELL_FORMED = new RegExp(`^${GENOME_PATTERN}$`);

export function genomeFrom(valueAt: (locus: Locus) => number): Genome {
  return `g${LOCI.map((locus) => valueAt(locus).toString(16)).join("")}`;
}

export function genesOf(genome: Genome): Genes {
  return Object.fromEntries(LOCI.map((locus, at) => [locus, Number.parseInt(genome.charAt(at + 1), 16)])) as Genes;
}

export function isGenome(value: unknown): value is Genome {
  if (typeof value !== "string" || !WELL_FORMED.test(value)) return false;
  const genes = genesOf(value);
  return LOCI.every((locus) => genes[locus] >= RANGES[locus][0] && genes[locus] <= RANGES[locus][1]);
}

function preset(
  style: (typeof STYLES)[number],
  habits: Omit<Genes, "style" | (typeof STAGES)[number]>,
  [facts, options, value, risks, decision]: [number, number, number, number, number],
): Genome {
  const genes: Genes = { style: STYLES.indexOf(style), ...habits, facts, options, value, risks, decision };
  return genomeFrom((locus) => genes[locus]);
}

// biome-ignore format: a table reads best with one preset a line
export const PRESETS: Record<"balanced" | "analytic" | "fast" | "conservative" | "exploratory", Genome> = {
  balanced: preset("analytic", { verification: 1, density: 1, steps: 6, tools: 5, retries: 2, breadth: 2 }, [2, 2, 2, 2, 2]),
  analytic: preset("analytic", { verification: 2, density: 2, steps: 10, tools: 7, retries: 2, breadth: 3 }, [4, 2, 1, 2, 1]),
  fast: preset("intuitive", { verification: 0, density: 0, steps: 2, tools: 2, retries: 0, breadth: 1 }, [1, 0, 0, 0, 3]),
  conservative: preset("conservative", { verification: 3, density: 1, steps: 8, tools: 6, retries: 3, breadth: 1 }, [3, 1, 1, 4, 1]),
  exploratory: preset("exploratory", { verification: 1, density: 2, steps: 12, tools: 9, retries: 4, breadth: 5 }, [1, 5, 2, 1, 1]),
};
