import { CapReached } from "../../core/errors.ts";
import type { Task } from "../../core/task.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit } from "../../skills/skill.ts";
import { type Failure, failuresIn } from "../feedback.ts";
import { NOTHING_FAILED } from "../paired.ts";
import { Rounds } from "../rounds.ts";
import { OUT_OF_ROOM, type Search, type SearchResult } from "../search.ts";
import { planWave } from "./design.ts";
import { average, deviation } from "./draws.ts";
import { gapsIn, planSurvey } from "./gaps.ts";
import { Ledger, type Order } from "./ledger.ts";
import { choosePanel } from "./panel.ts";
import { Pool } from "./pool.ts";
import { Proposals } from "./proposals.ts";
import { assess, editsOf, expectedGain, type State } from "./state.ts";

const ROUNDS = 8;
/** Standard errors that are taken off a gain before it is relied on. */
const CAUTION = 1.5;
/** A rise in score that counts as progress, and the rounds in a row without one that end the search. */
const PROGRESS = 0.01;
const PATIENCE = 3;
/** The most answers that are asked for at once, and the most such waves that test edits between two rounds. */
const WAVE = 16;
const WAVES_A_ROUND = 5;
/** While this many answers are wanted for the edits at hand, new ones wait. */
const BUSY = 12;
const MOST_TASKS = 48;

class EditSearch {
  private readonly search: Search;
  private readonly pool: Pool;
  private readonly ledger: Ledger;
  private readonly panel: Task[];
  private readonly tasks: Task[];
  private readonly rounds: Rounds;
  private readonly proposals: Proposals;
  private lessons: Edit[];
  private state: State;
  /** The most gain that has been fairly sure; the rounds since it rose; and waves since edits last came in. */
  private assured = 0;
  private idle = 0;
  private waves = 0;

  constructor(search: Search) {
    this.search = search;
    this.pool = new Pool(search);
    this.ledger = new Ledger(search);
    this.rounds = new Rounds(search.emit);
    this.proposals = new Proposals(search);
    this.lessons = search.lessons;
    this.panel = choosePanel(search.train, Math.min(WAVE, Math.ceil(search.room() / 3)));
    this.tasks = [...new Set([...this.panel, ...search.train])].slice(0, MOST_TASKS);
    this.state = assess(this.tasks, this.pool, this.ledger);
  }

  private async run(orders: Order[]): Promise<void> {
    const room = this.search.room();
    if (room === 0) throw new CapReached(OUT_OF_ROOM);
    await this.ledger.run(orders.slice(0, room));
    this.state = assess(this.tasks, this.pool, this.ledger);
    const { kept, score, gain } = this.state;
    const assured = average(gain) - CAUTION * deviation(gain);
    const isProgress = assured > this.assured + PROGRESS;
    if (isProgress) [this.assured, this.idle] = [assured, 0];
    else if (this.ledger.orders.length > orders.length) return;
    const detail = `estimated from ${this.ledger.trials.length} answers, edits kept: ${kept.length}`;
    this.search.emit({ type: "score", score: score + average(gain), detail });
  }

  private admit(proposals: Edit[]): void {
    const before = this.pool.edits.length;
    this.pool.admit(proposals, editsOf(this.state.kept));
    if (this.pool.edits.length === before) return;
    this.state = assess(this.tasks, this.pool, this.ledger);
    this.waves = 0;
  }

  private async propose(failures: Failure[]): Promise<void> {
    if (this.search.room() === 0) throw new CapReached(OUT_OF_ROOM);
    this.idle++;
    const ask = (): Promise<Edit[]> => this.proposals.next(this.state, this.pool.refused, failures);
    this.admit(await this.rounds.next(`failing criteria: ${failures.length}`, ask));
  }

  /** Takes in the lessons that may close these gaps; false when there are none. */
  private recall(gaps: Failure[]): boolean {
    const fitting = this.lessons.filter(({ fixes }) =>
      gaps.some(({ criterion }) => fixes.length === 0 || fixes.includes(criterion)),
    );
    this.lessons = this.lessons.filter((lesson) => !fitting.includes(lesson));
    if (fitting.length > 0) this.admit(fitting);
    return fitting.length > 0;
  }

  private plan(): Order[] {
    if (this.waves >= WAVES_A_ROUND) return [];
    return planWave(this.state, this.pool, { most: WAVE, hasNewEdits: this.waves === 0 });
  }

  private whyNoMoreRounds(): string | undefined {
    if (this.rounds.count >= (this.search.iterations ?? ROUNDS)) return "it reached its last round";
    return this.idle >= PATIENCE ? `${PATIENCE} rounds in a row brought no gain` : undefined;
  }

  /** Proposes, tests and looks for more failures, whichever is most needed, until none is. Returns why it stopped. */
  private async explore(): Promise<string> {
    await this.run(this.panel.map((task) => ({ task, edits: [] })));
    for (;;) {
      const ending = this.whyNoMoreRounds();
      const tests = this.plan();
      const gaps = ending ? [] : gapsIn(this.state, this.ledger, tests.length > 0);
      const pooled = this.pool.edits.length;
      const recalled = this.recall(gaps);
      if (gaps.length > 0 && !recalled && tests.length < BUSY) await this.propose(gaps);
      const hasNew = this.pool.edits.length > pooled;
      const wave = hasNew ? this.plan() : tests;
      if (wave.length > 0) {
        this.waves++;
        await this.run(wave);
      } else if (ending) return ending;
      else if (gaps.length === 0 || (hasNew && !recalled)) {
        // New proposals that are not worth testing show that the known gaps are too slight to matter.
        const survey = planSurvey(this.state, this.ledger, WAVE);
        if (survey.length === 0) break;
        await this.run(survey);
      }
    }
    const hasFailed = failuresIn(this.ledger.trials.map(({ rollout }) => rollout)).length > 0;
    return hasFailed ? "only stray failures were left" : NOTHING_FAILED;
  }

  async finish(): Promise<SearchResult> {
    const stopped = await this.rounds.ending(this.explore());
    const { kept, undecided } = this.state;
    const rejected = [...this.pool.refused, ...this.state.rejected];
    const { text, files } = applyEdits(this.search.skill, editsOf(kept));
    return {
      finalists: kept.length > 0 ? [{ text, files, kept, expected: expectedGain(this.state) }] : [],
      // A rejected edit is never tried again, which would be unfair to one that the cap cut short.
      rejected: stopped === OUT_OF_ROOM ? rejected : [...rejected, ...undecided],
      rounds: this.rounds.count,
      stopped,
    };
  }
}

export const optimizeWithEdits = (search: Search): Promise<SearchResult> => new EditSearch(search).finish();
