import type { Task } from "../../core/task.ts";
import { sum } from "../../scoring/statistics.ts";
import type { Edit } from "../../skills/skill.ts";
import { type Belief, type Cell, logitsWith, ratesOf } from "./belief.ts";
import type { Credit } from "./credit.ts";
import { add, average, centred, covariance, type Draws } from "./draws.ts";
import type { Order } from "./ledger.ts";
import type { Pool } from "./pool.ts";
import { editsOf, type State } from "./state.ts";

/** An edit this sure to be wanted, or not to be, is tested no further. */
const SETTLED = 0.06;
/** The doubt, weighed by what is at stake, that an answer must be expected to remove to be worth asking for. */
const WORTH_AN_ANSWER = 0.002;
/** The more has been gained, the less the last doubts matter: this gain doubles the bar. */
const DOUBLING_GAIN = 0.4;
/** A wave costs waiting, so unless it has new edits to try, it starts only for answers worth this many in all. */
const WORTH_A_WAVE = 4;

/** An edit that is still open. `doubt` is the part of its `wanted` that the answers planned so far would not explain. */
interface Question extends Credit {
  doubt: Draws;
}

/** How a grade's chance varies from draw to draw, and the grade's own variance. */
interface Forecast {
  signal: Draws;
  variance: number;
}

/** What one grade could tell about the open edits that bear on it. */
class Probe {
  private readonly forecasts = new Map<string, Forecast>();
  private readonly questions: Question[];
  private readonly belief: Belief;
  private readonly cell: Cell;
  /** The edits whose presence matters to it. */
  readonly switches: Edit[];

  constructor({ belief, credits, kept }: State, cell: Cell, questions: Question[]) {
    const bearing = credits.filter(({ chance, bearsOn }) => chance > SETTLED && bearsOn.includes(cell.criterion));
    this.switches = editsOf(bearing);
    const fixed = editsOf(kept).filter((edit) => !this.switches.includes(edit));
    this.cell = { ...cell, baseline: logitsWith(cell, fixed) };
    this.belief = belief;
    this.questions = questions;
  }

  private forecast(edits: Edit[]): Forecast {
    const key = this.switches.map((edit) => Number(edits.includes(edit))).join("");
    const known = this.forecasts.get(key);
    if (known) return known;
    const present = this.switches.filter((edit) => edits.includes(edit));
    const rates = ratesOf(this.belief, logitsWith(this.cell, present));
    const rate = average(rates);
    const forecast = { signal: centred(rates), variance: rate * (1 - rate) };
    this.forecasts.set(key, forecast);
    return forecast;
  }

  /** The doubt that a regression on this grade would remove. */
  value(edits: Edit[]): number {
    const { signal, variance } = this.forecast(edits);
    return sum(
      this.questions.map(({ doubt, stake }) => (Math.sqrt(stake) * covariance(signal, doubt) ** 2) / variance),
    );
  }

  take(edits: Edit[]): void {
    const { signal, variance } = this.forecast(edits);
    for (const { doubt } of this.questions) add(doubt, signal, -covariance(signal, doubt) / variance);
  }
}

interface Option extends Order {
  probes: Probe[];
  value: number;
}

/** The edits with which a task would tell most: all that bear on it, and then each in turn is switched if that tells more. */
function bestOption({ credits, kept }: State, pool: Pool, task: Task, probes: Probe[]): Option {
  const option = (edits: Edit[]): Option => ({ task, probes, edits, value: sum(probes.map((it) => it.value(edits))) });
  const likeliestFirst = editsOf(credits.toSorted((a, b) => b.chance - a.chance));
  const switches = likeliestFirst.filter((edit) => probes.some((probe) => probe.switches.includes(edit)));
  return switches.reduce(
    (best, edit) => {
      const { edits } = best;
      const other = option(edits.includes(edit) ? pool.excluding(edits, edit) : pool.including(edits, edit));
      return other.value > best.value ? other : best;
    },
    option(switches.reduceRight((edits, edit) => pool.including(edits, edit), editsOf(kept))),
  );
}

/**
 * Plans the answers that would tell most about the open edits. An answer tells about an edit as far as its chance of
 * passing varies, from draw to draw, with whether that edit is wanted. Testing many edits at once, running controls and
 * splitting suspects in half all follow from that.
 */
export function planWave(
  state: State,
  pool: Pool,
  { most, hasNewEdits }: { most: number; hasNewEdits: boolean },
): Order[] {
  const questions = state.credits
    .filter(({ chance }) => chance > SETTLED && chance < 1 - SETTLED)
    .map((credit): Question => ({ ...credit, doubt: centred(credit.wanted) }));
  const probesOf = (cell: Cell): Probe[] => {
    const asked = questions.filter(({ bearsOn }) => bearsOn.includes(cell.criterion));
    return asked.length > 0 ? [new Probe(state, cell, asked)] : [];
  };
  const queue = [...state.belief.tasks].map(([task, cells]) => bestOption(state, pool, task, cells.flatMap(probesOf)));
  const bar = WORTH_AN_ANSWER * (1 + average(state.gain) / DOUBLING_GAIN);
  const chosen: Option[] = [];
  while (chosen.length < most) {
    // Values fall as answers are planned, so only the leader's needs working out again.
    const [leader, next] = queue.sort((a, b) => b.value - a.value);
    if (!leader || leader.value < bar) break;
    const option = bestOption(state, pool, leader.task, leader.probes);
    queue[0] = option;
    if (option.value < Math.max(bar, next?.value ?? 0)) continue;
    chosen.push(option);
    for (const probe of option.probes) probe.take(option.edits);
  }
  if (!hasNewEdits && sum(chosen.map(({ value }) => value)) < WORTH_A_WAVE * bar) return [];
  return chosen.map(({ task, edits }) => ({ task, edits }));
}
