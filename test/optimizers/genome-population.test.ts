import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { languageOf } from "../../src/core/language.ts";
import { seededRandom } from "../../src/core/random.ts";
import { mutant, nextGeneration } from "../../src/memory/genome/breeding.ts";
import { fitnessOf, NO_MERIT } from "../../src/memory/genome/fitness.ts";
import { genesOf, genomeFrom, isGenome, PRESETS, STAGES } from "../../src/memory/genome/genes.ts";
import {
  breed,
  dueGeneration,
  firstPopulation,
  isGeneration,
  isStuck,
  offeredGenome,
  withGeneration,
  withOutcome,
} from "../../src/memory/genome/population.ts";
import { describeGenome, GENOME_LANGUAGES } from "../../src/memory/genome/wording.ts";

const genomesIn = (population) => population.members.map(({ genome }) => genome);
const meritOf = (population, genome) => population.members.find((member) => member.genome === genome).merit;
const succeeded = (population, genome, times) =>
  Array.from({ length: times }).reduce((next) => withOutcome(next, { genome, success: true }), population);

describe("breeding", () => {
  it("starts from the five presets, in a generation of ten", () => {
    const genomes = genomesIn(firstPopulation());
    expect(genomes.slice(0, 5)).toEqual(Object.values(PRESETS));
    expect(new Set(genomes.filter(isGenome)).size).toBe(10);
  });

  it("always gives ten different, valid genomes, with the three fittest first", () => {
    const ranked = genomesIn(firstPopulation()).reverse();
    fc.assert(
      fc.property(fc.integer(), fc.boolean(), (seed, stuck) => {
        const genomes = nextGeneration(ranked, stuck, seededRandom(seed));
        expect(genomes.slice(0, 3)).toEqual(ranked.slice(0, 3));
        expect([genomes.length, new Set(genomes.filter(isGenome)).size]).toEqual([10, 10]);
      }),
      { seed: 1 },
    );
  });

  it("crosses whole genes, so that a child's pipeline is one parent's", () => {
    const parents = [PRESETS.fast, PRESETS.exploratory, PRESETS.conservative];
    const pipelineOf = (genome) => STAGES.map((stage) => genesOf(genome)[stage]).join();
    const [, , , , , , first, second] = nextGeneration(parents, false, seededRandom(1));
    expect([parents[0], parents[1]].map(pipelineOf)).toContain(pipelineOf(first));
    expect([parents[0], parents[2]].map(pipelineOf)).toContain(pipelineOf(second));
  });

  it("takes steps two and a half times as large when stuck", () => {
    const distance = (stuck) =>
      Array.from({ length: 1000 }, (_, seed) => genesOf(mutant(PRESETS.balanced, stuck, seededRandom(seed))).steps)
        .map((steps) => Math.max(0, steps - 6))
        .reduce((a, b) => a + b);
    expect(distance(true) / distance(false)).toBeCloseTo(2.5, 0);
  });

  it.each(["", "g", "g011652222220", "g411652222222", "G011652222222", 7, null])(
    "does not take %j for a genome",
    (name) => expect(isGenome(name)).toBe(false),
  );
});

describe("selection", () => {
  it("leans to efficiency and reusability when stuck", () => {
    const thorough = { ...NO_MERIT, uses: 4, completion: 2, satisfaction: 2 };
    const lean = { ...NO_MERIT, uses: 4, efficiency: 2, reusability: 2 };
    expect(fitnessOf(thorough, false)).toBeGreaterThan(fitnessOf(lean, false));
    expect(fitnessOf(thorough, true)).toBeLessThan(fitnessOf(lean, true));
  });

  it("does not prefer the least tried, when all cost more than usual", () => {
    const proven = { ...NO_MERIT, uses: 8, efficiency: -8 * 0.4 };
    const dropped = { ...NO_MERIT, uses: 2, efficiency: -2 * 0.5 };
    expect(fitnessOf(proven, false, [proven, dropped])).toBeGreaterThan(fitnessOf(dropped, false, [proven, dropped]));
  });

  it("is stuck after two generations with no new champion, and no longer once there is one", () => {
    const next = (population) => withGeneration(population, breed(population, 0));
    const once = next(firstPopulation());
    const twice = next(once);
    const improved = next(succeeded(twice, genomesIn(twice)[7], 5));
    expect([once, twice, improved].map(isStuck)).toEqual([false, true, false]);
  });
});

describe("learning from outcomes", () => {
  it("stays with a genome that works, and leaves one that fails", () => {
    const first = firstPopulation();
    const genome = offeredGenome(first);
    expect(offeredGenome(withOutcome(first, { genome, success: true }))).toBe(genome);
    expect(offeredGenome(withOutcome(first, { genome, success: false }))).not.toBe(genome);
  });

  it("breeds at twenty outcomes, and keeps a slightly decayed record for an elite", () => {
    const nineteen = succeeded(firstPopulation(), PRESETS.fast, 19);
    expect(dueGeneration(nineteen, "notes")).toBeUndefined();
    const twenty = succeeded(nineteen, PRESETS.fast, 1);
    const next = withGeneration(twenty, dueGeneration(twenty, "notes"));
    expect([next.generation, next.outcomes, genomesIn(next)[0]]).toEqual([1, 0, PRESETS.fast]);
    expect(meritOf(next, PRESETS.fast).uses).toBe(18);
  });

  it("takes one generation from writers that bred side by side, and loses no credit", () => {
    const due = succeeded(firstPopulation(), PRESETS.fast, 20);
    const later = succeeded(due, PRESETS.fast, 10);
    const first = withGeneration(later, dueGeneration(due, "notes"));
    expect(withGeneration(first, dueGeneration(later, "notes"))).toBe(first);
    expect(meritOf(first, PRESETS.fast).uses).toBe(27);
  });

  it("comes to offer what works", () => {
    const random = seededRandom("world");
    const chanceOf = (genome) => 0.2 + 0.1 * genesOf(genome).verification + 0.08 * genesOf(genome).retries;
    let population = firstPopulation();
    const chances = Array.from({ length: 600 }, () => {
      const genome = offeredGenome(population);
      population = withOutcome(population, { genome, success: random() < chanceOf(genome) });
      const due = dueGeneration(population, "notes");
      if (due) population = withGeneration(population, due);
      return chanceOf(genome);
    });
    const bestPreset = Math.max(...Object.values(PRESETS).map(chanceOf));
    expect(chances.slice(-200).reduce((a, b) => a + b) / 200).toBeGreaterThan(bestPreset);
  });

  it("passes over a damaged generation", () => {
    const whole = breed(firstPopulation(), 0);
    const damaged = [{ genomes: [] }, { genomes: ["x"] }, { stale: "1" }, { earned: { [PRESETS.fast]: { uses: 1 } } }];
    expect(isGeneration(whole)).toBe(true);
    expect(damaged.filter((damage) => isGeneration({ ...whole, ...damage }))).toEqual([]);
  });
});

describe("wording", () => {
  it.each(GENOME_LANGUAGES)("says each of the eight genes in %s", (language) => {
    const textOf = (genome) => describeGenome(genome, language).sentences.join(" ");
    const changes = { style: 2, verification: 3, density: 0, steps: 1, tools: 10, retries: 0, breadth: 5, risks: 5 };
    const variants = Object.entries(changes).map(([changed, value]) =>
      genomeFrom((locus) => (locus === changed ? value : genesOf(PRESETS.balanced)[locus])),
    );
    const texts = [PRESETS.balanced, ...variants].map(textOf);
    expect(new Set(texts).size).toBe(9);
    expect(new Set(texts.map(languageOf))).toEqual(new Set([language]));
  });
});
