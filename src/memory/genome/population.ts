import { fieldsOf, listOf } from "../../core/json.ts";
import { seededRandom } from "../../core/random.ts";
import { firstGeneration, nextGeneration } from "./breeding.ts";
import { combined, fitnessOf, type Merit, meritOf, NO_MERIT, PARTS, type Use } from "./fitness.ts";
import { type Genome, isGenome, PRESETS } from "./genes.ts";

/** What is left of a survivor's record in the next generation. */
const DECAY = 0.9;
/** How much fitter than the last champion a genome has to be, to count as progress. */
const PROGRESS = 0.02;
const STUCK_AFTER = 2;
const OUTCOMES_A_GENERATION = 20;
/** The fitness that an untried genome is lent, so that it gets a turn. */
const CURIOSITY = 0.2;
/** The usual outcome is an average over about this many. */
const USUAL_SPAN = 50;

export interface Member {
  genome: Genome;
  merit: Merit;
}

/** Plain JSON, derived from the journal's events for one skill or kind of task. */
export interface Population {
  generation: number;
  /** The last generation's champion comes first. */
  members: Member[];
  /** Generations in a row that brought no new champion. */
  stale: number;
  /** Real outcomes since this generation was bred. */
  outcomes: number;
  usual: Use & { span: number };
}

/** A generation as the journal holds it. */
export interface Generation {
  generation: number;
  stale: number;
  genomes: Genome[];
  /** Only from a run: what its tasks showed of each genome. */
  earned?: Record<Genome, Merit>;
}

export interface Credit {
  genome: Genome;
  success: boolean;
  /** From 0 to 1. */
  score?: number;
  seconds?: number;
}

export function firstPopulation(): Population {
  return {
    generation: 0,
    members: firstGeneration(seededRandom("genome")).map((genome) => ({ genome, merit: NO_MERIT })),
    stale: 0,
    outcomes: 0,
    usual: { completed: 0.5, score: 0.5, effort: null, span: 1 },
  };
}

export const isStuck = ({ stale }: Population): boolean => stale >= STUCK_AFTER;

export function withMerit(population: Population, genome: Genome, more: Merit): Population {
  const members = population.members.map((member) =>
    member.genome === genome ? { genome, merit: combined(member.merit, more) } : member,
  );
  return { ...population, members };
}

/** An outcome for a genome that has since died out still says what is usual, and counts towards the next generation. */
export function withOutcome(population: Population, { genome, success, score, seconds }: Credit): Population {
  const { usual } = population;
  const use: Use = { completed: Number(success), score: score ?? Number(success), effort: seconds ?? null };
  const span = Math.min(USUAL_SPAN, usual.span + 1);
  const moved = (from: number, to: number): number => from + (to - from) / span;
  return {
    ...withMerit(population, genome, meritOf(use, usual)),
    outcomes: population.outcomes + 1,
    usual: {
      completed: moved(usual.completed, use.completed),
      score: moved(usual.score, use.score),
      effort: use.effort === null ? usual.effort : moved(usual.effort ?? use.effort, use.effort),
      span,
    },
  };
}

/**
 * Writers side by side may each breed the same generation: the first in the journal stands and the others are passed
 * over. Survivors' records come from `population`, so an outcome that landed in between keeps its credit.
 */
export function withGeneration(population: Population, { generation, stale, genomes, earned }: Generation): Population {
  if (!earned && generation !== population.generation + 1) return population;
  const members = genomes.map((genome) => {
    const before = population.members.find((member) => member.genome === genome)?.merit ?? NO_MERIT;
    return { genome, merit: combined(earned?.[genome] ?? NO_MERIT, before, DECAY) };
  });
  return { ...population, generation: Math.max(generation, population.generation + 1), members, stale, outcomes: 0 };
}

/** Untried genomes rank last, since nothing speaks for them. */
export function breed(population: Population, seed: number | string): Generation {
  const { members, generation } = population;
  const rivals = members.map(({ merit }) => merit);
  const fitness = (member?: Member): number => fitnessOf(member?.merit ?? NO_MERIT, isStuck(population), rivals);
  const tried = ({ merit }: Member): number => Number(merit.uses > 0);
  const ranked = members.toSorted((a, b) => tried(b) - tried(a) || fitness(b) - fitness(a));
  const stale = fitness(ranked[0]) > fitness(members[0]) + PROGRESS ? 0 : population.stale + 1;
  const genomes = nextGeneration(
    ranked.map(({ genome }) => genome),
    isStuck({ ...population, stale }),
    seededRandom(seed, generation),
  );
  return { generation: generation + 1, stale, genomes };
}

/** The generation to append to the journal, once there are enough new outcomes. */
export function dueGeneration(population: Population, subject: string): Generation | undefined {
  return population.outcomes >= OUTCOMES_A_GENERATION ? breed(population, subject) : undefined;
}

/** The genome to use next. It changes only when the population does, so offering it writes nothing. */
export function offeredGenome(population: Population): Genome {
  const promise = ({ merit }: Member): number =>
    fitnessOf(merit, isStuck(population)) + CURIOSITY / Math.sqrt(1 + merit.uses);
  return population.members.toSorted((a, b) => promise(b) - promise(a))[0]?.genome ?? PRESETS.balanced;
}

/** For readers of the journal that cannot afford to load its schemas. */
export function isGeneration(value: unknown): value is Generation {
  const { generation, stale, genomes, earned } = fieldsOf(value);
  const isMerit = (merit: unknown): boolean => [...PARTS, "uses"].every((key) => Number.isFinite(fieldsOf(merit)[key]));
  return (
    [generation, stale].every(Number.isInteger) &&
    listOf(genomes).length > 0 &&
    listOf(genomes).every(isGenome) &&
    Object.values(fieldsOf(earned)).every(isMerit)
  );
}
