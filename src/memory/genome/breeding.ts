import { between, type Random } from "../../core/random.ts";
import { type Genome, genesOf, genomeFrom, PRESETS, RANGES, STAGES } from "./genes.ts";

const ELITES = 3;
const MUTANTS = 3;
const CROSSOVERS = 2;
const NEWCOMERS = 2;

/** The chance that a mutant differs at a locus, and its largest step there as a share of the locus's range. */
const MUTATION = { rate: 0.4, step: 0.3 };
const STUCK_STEPS = 2.5;
const TRIES = 5;

export function mutant(parent: Genome, stuck: boolean, random: Random): Genome {
  const genes = genesOf(parent);
  const step = MUTATION.step * (stuck ? STUCK_STEPS : 1);
  return genomeFrom((locus) => {
    const [least, most] = RANGES[locus];
    if (random() >= MUTATION.rate) return genes[locus];
    // Styles have no order, so a larger step is a greater chance of another.
    if (locus === "style") return random() < step ? between(random, least, most) : genes[locus];
    const moved = genes[locus] + (2 * random() - 1) * step * (most - least);
    // Rounding by chance lets a gene of three levels move too.
    return Math.min(most, Math.max(least, Math.floor(moved + random())));
  });
}

/** The pipeline is one gene, so all its weights come from one parent. */
function crossover(mother: Genome, father: Genome, random: Random): Genome {
  const either = (): Genome => (random() < 0.5 ? mother : father);
  const pipeline = either();
  return genomeFrom((locus) => genesOf(STAGES.some((stage) => stage === locus) ? pipeline : either())[locus]);
}

const newcomer = (random: Random): Genome => genomeFrom((locus) => between(random, RANGES[locus][0], RANGES[locus][1]));

/** Adds `count` genomes that are not there yet. Parents too alike to have a new child get a mutated one. */
function add(genomes: Set<Genome>, count: number, random: Random, make: (index: number) => Genome): void {
  for (let index = 0; index < count; index++) {
    let child = make(index);
    for (let tries = 1; genomes.has(child); tries++) child = tries < TRIES ? make(index) : mutant(child, false, random);
    genomes.add(child);
  }
}

/** The five presets, and a mutant of each. */
export function firstGeneration(random: Random): Genome[] {
  const genomes = new Set(Object.values(PRESETS));
  for (const parent of Object.values(PRESETS)) add(genomes, 1, random, () => mutant(parent, false, random));
  return [...genomes];
}

/** Elites, mutants, crossovers and newcomers, in that order. `ranked` has the fittest first. */
export function nextGeneration(ranked: Genome[], stuck: boolean, random: Random): Genome[] {
  const elite = (index: number): Genome => ranked[index] ?? PRESETS.balanced;
  const genomes = new Set(ranked.slice(0, ELITES));
  add(genomes, MUTANTS, random, (index) => mutant(elite(index), stuck, random));
  add(genomes, CROSSOVERS, random, (index) => crossover(elite(0), elite(index + 1), random));
  add(genomes, NEWCOMERS, random, () => newcomer(random));
  return [...genomes];
}
