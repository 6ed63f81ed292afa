import { CapReached } from "../../core/errors.ts";
import type { Task } from "../../core/task.ts";
import { counted } from "../../reports/format.ts";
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
import { trimsOf } from "./trims.ts";

const ROUNDS = 16;
const LAST_ROUND = "it reached its last round";
/** Standard errors that are taken off a gain before it is relied on. */
const CAUTION = 1.5;
/** A rise in score that counts as progress, and the sets of proposals in a row without one after which no more are asked for. */
const PROGRESS = 0.025;
const PATIENCE = 2;
/** The most answers in a round. */
const WAVE = 16;
const MOST_TASKS = { surveyed: 24, known: 48 };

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
  /** The most gain that has been fairly sure, and the sets of proposals since it rose. */
  private assured = 0;
  private idle = 0;

  constructor(search: Search) {
    this.search = search;
    this.pool = new Pool(search);
    this.ledger = new Ledger(search);
    this.rounds = new Rounds(search.emit);
    this.proposals = new Proposals(search, this.pool);
    this.lessons = search.lessons;
    this.panel = choosePanel(search.train, Math.min(MOST_TASKS.surveyed, Math.ceil(search.room() / 3)));
    this.tasks = [...new Set([...this.panel, ...search.train])].slice(0, MOST_TASKS.known);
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

  /** Gives the edits that were new and usable. */
  private admit(replies: Edit[][]): Edit[] {
    const fresh = this.pool.admit(replies, editsOf(this.state.kept));
    if (fresh.length > 0) this.state = assess(this.tasks, this.pool, this.ledger);
    return fresh;
  }

  private async propose(gaps: Failure[]): Promise<Edit[]> {
    if (this.search.room() === 0) throw new CapReached(OUT_OF_ROOM);
    const wasFruitless = this.idle++ > 0;
    const ask = (): Promise<Edit[][]> => this.proposals.next(this.state, gaps, wasFruitless);
    const replies = await this.rounds.next(`failing criteria: ${gaps.length}`, ask);
    return this.admit([editsOf(this.state.kept).flatMap(trimsOf), ...replies]);
  }

  /** Takes in the lessons that may close these gaps. */
  private recall(gaps: Failure[]): Edit[] {
    const fitting = this.lessons.filter(({ fixes }) =>
      gaps.some(({ criterion }) => fixes.length === 0 || fixes.includes(criterion)),
    );
    this.lessons = this.lessons.filter((lesson) => !fitting.includes(lesson));
    return this.admit([fitting]);
  }

  private hasRoundsLeft(): boolean {
    return this.rounds.count < (this.search.iterations ?? ROUNDS);
  }

  private mayAsk(): boolean {
    return this.idle < PATIENCE && this.hasRoundsLeft();
  }

  private testsOf(fresh: Edit[]): Order[] {
    return planWave(this.state, this.pool, { most: WAVE, fresh });
  }

  /** A half-empty wave also looks for failures not yet seen, which saves waiting for a wave of their own. */
  private withSurvey(tests: Order[]): Order[] {
    // Until an edit is kept, it would only find the known failures again.
    const isBusy = tests.length > (this.state.kept.length > 0 ? WAVE / 2 : 0);
    if (isBusy || !this.mayAsk()) return tests;
    const survey = planSurvey(this.state, this.ledger, WAVE - tests.length);
    return [...tests, ...survey.filter(({ task }) => !tests.some((test) => test.task === task))];
  }

  /** Asks for edits where there are gaps, and runs one wave of answers. False when nothing is left to do. */
  private async round(): Promise<boolean> {
    const tests = this.testsOf([]);
    const gaps = this.mayAsk() ? gapsIn(this.state, this.ledger, tests.length > 0) : [];
    const lessons = this.recall(gaps);
    const isAsking = gaps.length > 0 && lessons.length === 0;
    const fresh = isAsking ? await this.propose(gaps) : lessons;
    const wave = this.withSurvey(fresh.length > 0 ? this.testsOf(fresh) : tests);
    // New proposals that are not worth testing show that the known gaps are too slight to matter.
    if (wave.length === 0) return isAsking ? fresh.length === 0 : lessons.length > 0;
    // Looking for a first failure uses up no round, or a short search could end before it had proposed anything.
    if (gaps.length === 0 && this.rounds.count > 0) this.rounds.start(`answers to run: ${wave.length}`);
    await this.run(wave);
    return true;
  }

  /** Returns why it stopped. */
  private async explore(): Promise<string> {
    await this.run(this.panel.map((task) => ({ task, edits: [] })));
    while (await this.round()) if (!this.hasRoundsLeft()) return LAST_ROUND;
    if (this.idle >= PATIENCE) return `${PATIENCE} sets of proposals in a row brought no gain`;
    const hasFailed = failuresIn(this.ledger.trials.map(({ rollout }) => rollout)).length > 0;
    return hasFailed ? "only stray failures were left" : NOTHING_FAILED;
  }

  async finish(): Promise<SearchResult> {
    const stopped = await this.rounds.ending(this.explore());
    const untestable = this.pool.edits.filter((edit) => this.ledger.losesAnswers(edit)).length;
    if (untestable > 0) {
      const message = `${counted(untestable, "edit")} could not be tested: most answers with such an edit were cut off or could not be graded.`;
      this.search.emit({ type: "notice", message });
    }
    const { kept, undecided } = this.state;
    const rejected = [...this.pool.refused, ...this.state.rejected];
    const { text, files } = applyEdits(this.search.skill, editsOf(kept));
    return {
      finalists: kept.length > 0 ? [{ text, files, kept, expected: expectedGain(this.state) }] : [],
      // A rejected edit is never tried again, which would be unfair to one whose tests were cut short.
      rejected: stopped === OUT_OF_ROOM || stopped === LAST_ROUND ? rejected : [...rejected, ...undecided],
      rounds: this.rounds.count,
      stopped,
    };
  }
}

export const optimizeWithEdits = (search: Search): Promise<SearchResult> => new EditSearch(search).finish();
