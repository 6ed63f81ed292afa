import type { Task } from "../../core/task.ts";
import { sum } from "../../scoring/statistics.ts";
import type { Edit } from "../../skills/skill.ts";
import { type Belief, type Cell, logitsWith, type Place, passRates, touches } from "./belief.ts";
import type { Credit } from "./credit.ts";
import { add, average, centred, covariance, type Draws } from "./draws.ts";
import type { Order } from "./ledger.ts";
import type { Pool } from "./pool.ts";
import { editsOf, type State } from "./state.ts";

/** An edit this sure to be wanted, or not to be, is tested no further. */
const SETTLED = 0.06;
/** The doubt, weighed by what is at stake, that an answer must be expected to remove to be worth asking for. */
const WORTH_AN_ANSWER = 0.002;
/** The more has been gained, the less the last doubts matter: this gain halves their weight. */
const HALVING_GAIN = 0.27;
/** An answer with fewer grades than this can tell less, so less is asked of it. */
const TYPICAL_GRADES = 4;
/** A wave costs waiting, so unless it has new edits to try, it starts only for answers worth this many in all. */
const WORTH_A_WAVE = 6;
/** Edits can get in one another's way, above all those with one aim. A version with fewer is preferred while it tells this much as well. */
const NEARLY = 0.92;

/** An edit that is still open. `doubt` is the part of its `wanted` that the answers planned so far would not explain. */
interface Question extends Credit {
  doubt: Draws;
  weight: number;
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
  private readonly cells: Cell[];
  /** The edits whose presence matters to it. */
  readonly switches: Edit[];

  constructor({ belief, credits, kept }: State, cells: Cell[], questions: Question[]) {
    const bearing = credits.filter(({ chance, bearsOn }) => chance > SETTLED && touches(bearsOn, cells));
    this.switches = editsOf(bearing);
    const fixed = editsOf(kept).filter((edit) => !this.switches.includes(edit));
    this.cells = cells.map((cell) => ({ ...cell, baseline: logitsWith(cell, fixed) }));
    this.belief = belief;
    this.questions = questions;
  }

  private forecast(edits: Edit[]): Forecast {
    const key = this.switches.map((edit) => Number(edits.includes(edit))).join("");
    const known = this.forecasts.get(key);
    if (known) return known;
    const present = this.switches.filter((edit) => edits.includes(edit));
    const rates = passRates(this.belief, this.cells, (cell) => logitsWith(cell, present));
    const rate = average(rates);
    const forecast = { signal: centred(rates), variance: rate * (1 - rate) };
    this.forecasts.set(key, forecast);
    return forecast;
  }

  /** The doubt that a regression on this grade would remove. */
  value(edits: Edit[]): number {
    const { signal, variance } = this.forecast(edits);
    return sum(this.questions.map(({ doubt, weight }) => (weight * covariance(signal, doubt) ** 2) / variance));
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

/** The edits with which a task would tell most. It starts from all that bear on it, tries each alone, then switches each in turn. */
function bestOption({ credits, kept }: State, pool: Pool, task: Task, probes: Probe[]): Option {
  const option = (edits: Edit[]): Option => {
    const doubles = edits.length - new Set(edits.map(({ fixes }) => fixes.join())).size;
    return { task, probes, edits, value: NEARLY ** doubles * sum(probes.map((it) => it.value(edits))) };
  };
  const likeliestFirst = editsOf(credits.toSorted((a, b) => b.chance - a.chance));
  const switches = likeliestFirst.filter((edit) => probes.some((probe) => probe.switches.includes(edit)));
  let best = option(switches.reduceRight((edits, edit) => pool.including(edits, edit), editsOf(kept)));
  const consider = (edits: Edit[]): void => {
    const other = option(edits);
    if (other.value > best.value * (edits.length < best.edits.length ? NEARLY : 1 / NEARLY)) best = other;
  };
  for (const probe of probes) {
    const without = probe.switches.reduce((edits, edit) => pool.excluding(edits, edit), best.edits);
    for (const edit of probe.switches) consider(pool.including(without, edit));
  }
  for (const edit of switches)
    consider(best.edits.includes(edit) ? pool.excluding(best.edits, edit) : pool.including(best.edits, edit));
  return best;
}

/**
 * The open edits. Some count in full whatever has been gained: `fresh` ones, which have just been paid for, and those
 * that rework a passage for several criteria or follow one another in it, where later rounds cannot undo a wrong choice.
 */
function questionsIn({ belief, credits, gain }: State, pool: Pool, fresh: Edit[]): Question[] {
  const countsInFull = (edit: Edit): boolean =>
    fresh.includes(edit) || pool.needs(edit).length > 0 || (edit.find !== "" && edit.fixes.length > 1);
  const grades = Math.min(1, belief.places.length / belief.tasks.size / TYPICAL_GRADES);
  const discount = 1 + Math.sqrt(grades) * (average(gain) / HALVING_GAIN) ** 2;
  return credits
    .filter(({ chance }) => chance > SETTLED && chance < 1 - SETTLED)
    .map((credit) => ({
      ...credit,
      doubt: centred(credit.wanted),
      weight: Math.sqrt(credit.stake) / (countsInFull(credit.edit) ? 1 : discount),
    }));
}

/**
 * Plans the answers that would tell most about the open edits. An answer tells about an edit as far as its chance of
 * passing varies, from draw to draw, with whether that edit is wanted. Testing many edits at once, running controls and
 * splitting suspects in half all follow from that.
 */
export function planWave(state: State, pool: Pool, { most, fresh }: { most: number; fresh: Edit[] }): Order[] {
  const questions = questionsIn(state, pool, fresh);
  const probesOf = ({ cells }: Place): Probe[] => {
    const asked = questions.filter(({ bearsOn }) => touches(bearsOn, cells));
    return asked.length > 0 ? [new Probe(state, cells, asked)] : [];
  };
  const queue = [...state.belief.tasks].map(([task, places]) =>
    bestOption(state, pool, task, places.flatMap(probesOf)),
  );
  const chosen: Option[] = [];
  while (chosen.length < most) {
    // Values fall as answers are planned, so only the leader's needs working out again.
    const [leader, next] = queue.sort((a, b) => b.value - a.value);
    if (!leader || leader.value < WORTH_AN_ANSWER) break;
    const option = bestOption(state, pool, leader.task, leader.probes);
    queue[0] = option;
    if (option.value < Math.max(WORTH_AN_ANSWER, next?.value ?? 0)) continue;
    chosen.push(option);
    for (const probe of option.probes) probe.take(option.edits);
  }
  if (fresh.length === 0 && sum(chosen.map(({ value }) => value)) < WORTH_A_WAVE * WORTH_AN_ANSWER) return [];
  return chosen.map(({ task, edits }) => ({ task, edits }));
}
