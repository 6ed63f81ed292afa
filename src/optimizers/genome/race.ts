import { combined, fitnessOf, type Merit, meritOf, NO_MERIT, type Use } from "../../memory/genome/fitness.ts";
import type { Genome } from "../../memory/genome/genes.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { drawsFrom, type Pair, type PairedRuns } from "../paired.ts";
import type { Search } from "../search.ts";
import { withGenome } from "./section.ts";

/** Successive halving: 50 answers a generation, the baseline's included, where 8 tasks for everyone would take 88. */
const HEATS = [
  { runners: 10, tasks: 2 },
  { runners: 5, tasks: 2 },
  { runners: 3, tasks: 4 },
];

const useOf = ({ score, answer }: Scored): Use => ({ completed: Number(score === 1), score, effort: answer.tokens });

const meritIn = (pairs: Pair[]): Merit =>
  pairs.reduce(
    (merit, { baseline, candidate }) => combined(merit, meritOf(useOf(candidate), useOf(baseline))),
    NO_MERIT,
  );

/** Races one generation after another. Each heat has tasks of its own, so that no genome wins by suiting the first few. */
export class Track {
  /** Every answer of this run's genomes, beside the baseline's. */
  readonly results = new Map<Genome, Pair[]>();
  private drawn = 0;
  private readonly search: Search;
  private readonly runs: PairedRuns;

  constructor(search: Search, runs: PairedRuns) {
    this.search = search;
    this.runs = runs;
  }

  pairsOf(genome: Genome): Pair[] {
    return this.results.get(genome) ?? [];
  }

  earnedBy(genome: Genome): Merit {
    return meritIn(this.pairsOf(genome));
  }

  /** The fittest first, by this run's answers alone. One with no scored answer is left out. */
  ranked(genomes: Genome[], stuck: boolean): Genome[] {
    const rivals = genomes.map((genome) => this.earnedBy(genome));
    const fitness = (genome: Genome): number => fitnessOf(this.earnedBy(genome), stuck, rivals);
    return genomes.filter((genome) => this.pairsOf(genome).length > 0).sort((a, b) => fitness(b) - fitness(a));
  }

  /** Resolves to false when the cap cut the race short. Then the genomes that come first are those that ran. */
  async race(genomes: Genome[], stuck: boolean, credit: (genome: Genome, merit: Merit) => void): Promise<boolean> {
    const { search } = this;
    let field = genomes;
    let whole = true;
    for (const heat of HEATS) {
      const tasks = Math.min(heat.tasks, Math.floor(search.room() / 2));
      if (tasks === 0) return false;
      const runners = field.slice(0, Math.min(heat.runners, Math.floor(search.room() / tasks) - 1));
      whole &&= tasks === heat.tasks && runners.length === Math.min(heat.runners, field.length);
      const draws = drawsFrom(search.train, this.drawn, tasks);
      this.drawn += tasks;
      const arms = await this.runs.compare(
        runners.map((genome) => withGenome(search.skill, genome)),
        draws,
      );
      for (const [index, genome] of runners.entries()) {
        const pairs = arms[index] ?? [];
        this.results.set(genome, [...this.pairsOf(genome), ...pairs]);
        credit(genome, meritIn(pairs));
      }
      field = this.ranked(runners, stuck);
    }
    return whole;
  }
}
