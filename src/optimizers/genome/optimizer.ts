import { combined, NO_MERIT } from "../../memory/genome/fitness.ts";
import type { Genome } from "../../memory/genome/genes.ts";
import {
  breed,
  firstPopulation,
  type Generation,
  isStuck,
  type Population,
  withGeneration,
  withMerit,
} from "../../memory/genome/population.ts";
import { GENOME_LANGUAGES } from "../../memory/genome/wording.ts";
import { meanScore } from "../../scoring/comparison.ts";
import type { Fault } from "../../skills/skill.ts";
import { NOTHING_FAILED, PairedRuns, survey } from "../paired.ts";
import { outOfRoom } from "../rounds.ts";
import { OUT_OF_ROOM, type Search, type SearchResult } from "../search.ts";
import { Track } from "./race.ts";
import { ownLanguage, withGenome } from "./section.ts";

const GENERATIONS = 4;
/** One more than it takes to be stuck, so that the larger steps get their turn. */
const PATIENCE = 3;
const SURVEYED = 12;
const FINALISTS = 2;
/** A genome that passes this many answers in a row cannot be told from a better one. */
const FLAWLESS_USES = 8;
/** A record from before this run was made against another text or other work, so it weighs as this many uses at most. */
const REMEMBERED_USES = 2;

const faultsWith = (search: Search, genome: Genome): Fault[] => search.faultsOf(withGenome(search.skill, genome));

/** The constraint that keeps every genome out of this skill, if there is one. */
function obstacleTo(search: Search, { members }: Population): Fault | undefined {
  const faults = members.map(({ genome }) => faultsWith(search, genome)[0]);
  return faults.includes(undefined) ? undefined : faults[0];
}

function remembered(population: Population): Population {
  const members = population.members.map(({ genome, merit }) => ({
    genome,
    merit: combined(NO_MERIT, merit, Math.min(1, REMEMBERED_USES / merit.uses)),
  }));
  return { ...population, members };
}

/** How far a search has come, which is kept when the cap ends it. */
interface Progress {
  rounds: number;
  bred?: Generation;
}

/** Races and breeds, and resolves to why it stopped. */
async function evolve(search: Search, first: Population, track: Track, progress: Progress): Promise<string> {
  let population = first;
  while (progress.rounds < (search.iterations ?? GENERATIONS)) {
    const stuck = isStuck(population);
    const detail = `generation ${population.generation + 1}${stuck ? ", stuck, so with larger steps" : ""}`;
    search.emit({ type: "stage", stage: "search", detail });
    const field = population.members.map(({ genome }) => genome).filter((genome) => !faultsWith(search, genome)[0]);
    const whole = await track.race(field, stuck, (genome, merit) => {
      population = withMerit(population, genome, merit);
    });
    if (track.results.size === 0) return OUT_OF_ROOM;
    progress.rounds++;
    progress.bred = breed(population, search.seed);
    population = withGeneration(population, progress.bred);

    const [leader = ""] = track.ranked(field, stuck);
    const answers = track.pairsOf(leader).map(({ candidate }) => candidate);
    const score = meanScore(answers);
    if (score !== null) search.emit({ type: "score", score, detail: `genome ${leader}, on ${answers.length} answers` });
    if (score === 1 && answers.length >= FLAWLESS_USES) return "a genome passed every task that it ran";
    if (!whole) return OUT_OF_ROOM;
    if (Math.min(population.stale, progress.rounds) >= PATIENCE)
      return `${PATIENCE} generations brought no fitter genome`;
  }
  return "it reached its last generation";
}

/** Evolves how the agent works, as one section of the skill. Genes are bred by code, so no proposer is called. */
export async function optimizeWithGenome(search: Search): Promise<SearchResult> {
  const population = remembered(search.population ?? firstPopulation());
  const obstacle = obstacleTo(search, population);
  if (obstacle) {
    const message = `No genome can be written into this skill. ${obstacle.message} Make room for its section, or use --optimizer edits.`;
    search.emit({ type: "notice", message });
    return { finalists: [], rejected: [], rounds: 0, stopped: "no genome's section kept to the constraints" };
  }
  const language = ownLanguage(search.skill);
  if (!GENOME_LANGUAGES.includes(language))
    search.emit({ type: "notice", message: `Genomes have no wording in ${language}, so the section is in English.` });

  const runs = new PairedRuns(search);
  const track = new Track(search, runs);
  const progress: Progress = { rounds: 0 };
  const stopped = await survey(search, runs, SURVEYED)
    .then((answers) => (meanScore(answers) === 1 ? NOTHING_FAILED : evolve(search, population, track, progress)))
    .catch(outOfRoom);

  const { rounds, bred } = progress;
  // Fitness chooses whom to breed, but the verdict is on quality alone, so a finalist has to have gained there.
  const gainers = track
    .ranked([...track.results.keys()], false)
    .filter((genome) => track.earnedBy(genome).satisfaction > 1e-9);
  const survivors = track.ranked(bred?.genomes ?? [], false);
  return {
    finalists: gainers.slice(0, FINALISTS).map((genome) => ({ text: withGenome(search.skill, genome), kept: [] })),
    rejected: [],
    rounds,
    stopped,
    generation: bred && {
      ...bred,
      earned: Object.fromEntries(survivors.map((genome) => [genome, track.earnedBy(genome)])),
    },
  };
}
