import { seededRandom } from "../../core/random.ts";
import type { RejectedEdit } from "../../reports/run-record.ts";
import { meanScore } from "../../scoring/comparison.ts";
import type { Draw } from "../../scoring/evaluate.ts";
import { sum } from "../../scoring/statistics.ts";
import { drawsFrom, NOTHING_FAILED, type Pair, PairedRuns, survey } from "../paired.ts";
import { outOfRoom } from "../rounds.ts";
import { OUT_OF_ROOM, type Search, type SearchResult } from "../search.ts";
import { buildSpace, type Combination, type Space } from "./space.ts";
import { suggest, type Trial } from "./surrogate.ts";

const SURVEYED = 12;
const ROUNDS = 4;
const TRIALS_A_ROUND = 4;
const MINIBATCH = 4;
/** The leaders meet on this many further tasks, since the best of many minibatches is mostly the luckiest. */
const PLAYOFF = { leaders: 3, tasks: 8 };
const FINALISTS = 2;
/** Gains are averaged with this many answers that gained nothing, so that more evidence ranks higher. */
const PRIOR_ANSWERS = 2;

const totalGain = (pairs: Pair[]): number =>
  sum(pairs.map(({ baseline, candidate }) => candidate.score - baseline.score));

/** One search's measurements, which are kept when the cap ends it. */
class Study {
  rounds = 0;
  readonly rejected: RejectedEdit[] = [];
  private readonly trials: Trial<Combination>[] = [];
  private readonly results = new Map<Combination, Pair[]>();
  private readonly search: Search;
  private readonly runs: PairedRuns;

  constructor(search: Search) {
    this.search = search;
    this.runs = new PairedRuns(search);
  }

  /** The combinations that gained, the best first, and the shorter of two equals. */
  leaders(): Combination[] {
    return [...this.results]
      .map(([combination, pairs]) => ({ combination, gain: totalGain(pairs) / (pairs.length + PRIOR_ANSWERS) }))
      .filter(({ gain }) => gain > 1e-9)
      .sort((a, b) => b.gain - a.gain || a.combination.text.length - b.combination.text.length)
      .map(({ combination }) => combination);
  }

  /** Resolves to why it stopped. */
  async run(): Promise<string> {
    const { search } = this;
    const surveyed = await survey(search, this.runs, SURVEYED);
    if (surveyed.length === 0) return OUT_OF_ROOM;
    if (meanScore(surveyed) === 1) return NOTHING_FAILED;
    const space = await buildSpace(search, surveyed, this.rejected);
    if (space.combinations.length === 0) return "no proposal kept to the constraints";
    if (space.panel.length === 0) return "the skill's examples already show every training task";
    return this.explore(space);
  }

  private async explore({ combinations, panel }: Space): Promise<string> {
    const { search } = this;
    const random = seededRandom(search.seed, "mipro");
    // The survey chose the examples and so the panel, which makes its answers an unfair baseline: start a lap later.
    let drawn = panel.length;
    const nextDraws = (count: number): Draw[] => {
      drawn += count;
      return drawsFrom(panel, drawn - count, count);
    };
    while (this.rounds < (search.iterations ?? ROUNDS)) {
      // Under a tight cap, several trials on two tasks tell more than one on four.
      const tasks = search.room() >= MINIBATCH * (TRIALS_A_ROUND + 1) ? MINIBATCH : MINIBATCH / 2;
      const count = Math.min(TRIALS_A_ROUND, Math.floor(search.room() / tasks) - 1);
      if (count < 1) return OUT_OF_ROOM;
      search.emit({ type: "stage", stage: "search", detail: `round ${++this.rounds}` });
      await this.measure(suggest(combinations, this.trials, count, random), nextDraws(tasks));
    }
    const leaders = this.leaders().slice(0, PLAYOFF.leaders);
    const tasks = Math.min(PLAYOFF.tasks, Math.floor(search.room() / (leaders.length + 1)));
    if (leaders.length > 1) await this.measure(leaders, nextDraws(tasks));
    return "it reached its last round";
  }

  private async measure(combinations: Combination[], draws: Draw[]): Promise<void> {
    const arms = await this.runs.compare(
      combinations.map(({ text }) => text),
      draws,
    );
    for (const [index, point] of combinations.entries()) {
      const pairs = arms[index] ?? [];
      this.results.set(point, [...(this.results.get(point) ?? []), ...pairs]);
      this.trials.push({ point, gain: totalGain(pairs) / Math.max(1, pairs.length) });
    }
    const [leader] = this.leaders();
    const answers = (leader && this.results.get(leader))?.map(({ candidate }) => candidate) ?? [];
    const score = meanScore(answers);
    if (score !== null)
      this.search.emit({ type: "score", score, detail: `the best so far, on ${answers.length} answers` });
  }
}

/** MIPRO: proposed instructions crossed with worked examples, searched on minibatches under a surrogate's guidance. */
export async function optimizeWithMipro(search: Search): Promise<SearchResult> {
  const study = new Study(search);
  const stopped = await study.run().catch(outOfRoom);
  const finalists = study.leaders().slice(0, FINALISTS);
  return {
    finalists: finalists.map(({ text }) => ({ text, kept: [] })),
    rejected: study.rejected,
    rounds: study.rounds,
    stopped,
  };
}
