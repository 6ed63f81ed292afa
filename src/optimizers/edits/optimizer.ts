import { CallFailed, CapReached } from "../../core/errors.ts";
import type { Task } from "../../core/task.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit } from "../../skills/skill.ts";
import { type Failure, failuresIn } from "../feedback.ts";
import { NOTHING_FAILED, outOfRoom } from "../paired.ts";
import { type Candidate, OUT_OF_ROOM, proposerFailed, type Search, type SearchResult } from "../search.ts";
import { planWave } from "./design.ts";
import { average, centred, covariance } from "./draws.ts";
import { gapsIn, planSurvey } from "./gaps.ts";
import { Ledger, type Order } from "./ledger.ts";
import { choosePanel } from "./panel.ts";
import { Pool } from "./pool.ts";
import { gathered, proposeEdits } from "./proposer.ts";
import { proposeRules } from "./rule-proposer.ts";
import { assess, editsOf, type State } from "./state.ts";

const ROUNDS = 8;
/** Rounds in a row without a kept edit that end the search. */
const PATIENCE = 3;
/** The most answers that are asked for at once, and the most such waves that test edits between two rounds. */
const WAVE = 16;
const WAVES_A_ROUND = 5;
/** While this many answers are wanted for the edits at hand, new ones wait. */
const BUSY = 12;
const MOST_TASKS = 48;

/** Alternatives are cheap to test side by side, so the less often proposals work, the more are asked for at once. */
function callsFor({ kept, rejected }: State, round: number): number {
  if (round === 1) return 1;
  return (kept.length + 1) / (kept.length + rejected.length + 2) < 0.3 ? 3 : 2;
}

class EditSearch {
  private readonly search: Search;
  private readonly pool: Pool;
  private readonly ledger: Ledger;
  private readonly panel: Task[];
  private readonly tasks: Task[];
  private readonly everKept = new Set<Edit>();
  private readonly unreadable: CallFailed[] = [];
  private lessons: Edit[];
  private state: State;
  private rounds = 0;
  private calls = 0;
  /** Rounds since an edit was first kept, and waves since edits last came in. */
  private idle = 0;
  private waves = 0;

  constructor(search: Search) {
    this.search = search;
    this.pool = new Pool(search);
    this.ledger = new Ledger(search);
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
    const fresh = editsOf(kept).filter((edit) => !this.everKept.has(edit));
    for (const edit of fresh) this.everKept.add(edit);
    if (fresh.length > 0) this.idle = 0;
    if (fresh.length === 0 && this.ledger.orders.length > orders.length) return;
    const detail = `estimated from ${this.ledger.trials.length} answers, edits kept: ${kept.length}`;
    this.search.emit({ type: "score", score: score + average(gain), detail });
  }

  private admit(proposals: Edit[]): void {
    const before = this.pool.edits.length;
    this.pool.admit(proposals, editsOf(this.state.kept));
    this.state = assess(this.tasks, this.pool, this.ledger);
    if (this.pool.edits.length > before) this.waves = 0;
  }

  private async propose(failures: Failure[]): Promise<void> {
    const { search, state } = this;
    if (search.room() === 0) throw new CapReached(OUT_OF_ROOM);
    const round = ++this.rounds;
    this.idle++;
    search.emit({ type: "stage", stage: "search", detail: `round ${round}, failing criteria: ${failures.length}` });
    const { text, files } = applyEdits(search.skill, editsOf(state.kept));
    const brief = { text, files, failures, rejected: [...search.rejectedBefore, ...state.rejected] };
    const calls = Array.from({ length: callsFor(state, round) }, () =>
      (search.smallProposer ? proposeRules : proposeEdits)(search, { ...brief, attempt: ++this.calls }),
    );
    const proposals = await gathered(calls).catch((error: unknown) => {
      if (!(error instanceof CallFailed)) throw error;
      search.emit({ type: "notice", message: `Round ${round} got no usable proposal: ${error.message}` });
      this.unreadable.push(error);
      return [];
    });
    this.admit(proposals);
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
    return this.waves < WAVES_A_ROUND ? planWave(this.state, this.pool, WAVE) : [];
  }

  private whyNoMoreRounds(): string | undefined {
    if (this.rounds >= (this.search.iterations ?? ROUNDS)) return "it reached its last round";
    return this.idle >= PATIENCE ? `${PATIENCE} rounds in a row brought no gain` : undefined;
  }

  /** Proposes, tests and looks for more failures, whichever is most needed, until none is. Returns why it stopped. */
  async explore(): Promise<string> {
    await this.run(this.panel.map((task) => ({ task, edits: [] })));
    for (;;) {
      const ending = this.whyNoMoreRounds();
      const gaps = ending ? [] : gapsIn(this.state, this.ledger);
      const recalled = this.recall(gaps);
      const proposing = gaps.length > 0 && !recalled && this.plan().length < BUSY;
      if (proposing) await this.propose(gaps);
      const tests = this.plan();
      if (tests.length > 0) {
        this.waves++;
        await this.run(tests);
      } else if (ending) return ending;
      else if (gaps.length === 0) {
        const survey = planSurvey(this.state, this.ledger, WAVE);
        if (survey.length === 0) break;
        await this.run(survey);
      }
    }
    const hasFailed = failuresIn(this.ledger.trials.map(({ rollout }) => rollout)).length > 0;
    return hasFailed ? "only stray failures were left" : NOTHING_FAILED;
  }

  result(stopped: string): SearchResult {
    const { rounds, unreadable } = this;
    const { kept, gain, rejected, undecided } = this.state;
    if (rounds > 0 && unreadable.length === rounds && kept.length === 0) throw proposerFailed(unreadable[0]);
    const { text, files } = applyEdits(this.search.skill, editsOf(kept));
    const expected = { gain: average(gain), error: Math.sqrt(covariance(centred(gain), gain)) };
    const finalists: Candidate[] = kept.length > 0 ? [{ text, files, kept, expected }] : [];
    // A rejected edit is never tried again, which would be unfair to one that the cap cut short.
    return { finalists, rejected: stopped === OUT_OF_ROOM ? rejected : [...rejected, ...undecided], rounds, stopped };
  }
}

export async function optimizeWithEdits(search: Search): Promise<SearchResult> {
  const editSearch = new EditSearch(search);
  return editSearch.result(await editSearch.explore().catch(outOfRoom));
}
