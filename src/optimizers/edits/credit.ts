import { sum } from "../../scoring/statistics.ts";
import type { Edit } from "../../skills/skill.ts";
import { type Belief, type Cell, logitsWith, ratesOf } from "./belief.ts";
import { add, average, chanceOfSign, DRAWS, type Draws, dot, ones, zeros } from "./draws.ts";
import type { Pool } from "./pool.ts";
import { chanceOf } from "./sampler.ts";

/** To be worth a line, an edit must win back this share of what its cause loses, and this much of one grade. */
const WORTHWHILE = 0.2;
const LEAST_GRADES = 0.45;
/** A cause that seldom fails counts as failing this often, so that a trifle earns no line. */
const LEAST_LOSS = 0.3;
/** The chance of moving a cause at which an edit is said to bear on it. */
const BEARING = 0.15;

/** The share of that which an edit must be expected to add to be kept. The only one left needs less, since validation then judges it alone. */
const KEEP = { amongOthers: 0.9, alone: 0.25 };
/** The chance of being wanted under which an edit is not considered. */
const OUTSIDER = 0.04;

export interface Credit {
  edit: Edit;
  /** For each draw: 1 when the best set of edits has it, else 0. */
  wanted: Draws;
  /** The chance that the best set has it. */
  chance: number;
  /** The score that it adds when it is wanted. */
  stake: number;
  /** The least score that it must add. */
  least: number;
  /** The causes that it claims; for an edit that names none, all that have been graded. */
  claims: string[];
  /** Its claims, and the other causes that it may move. */
  bearsOn: string[];
  /** The causes that it more likely than not raises, and lowers. */
  helps: string[];
  harms: string[];
}

export interface Standings {
  credits: Credit[];
  /** Each cell's log-odds under the best set of each draw: what will be left to fix once the open edits are settled. */
  atBest: Map<Cell, Draws>;
}

/** Puts an edit into, or takes it out of, the draws marked in `where`. */
function shift(logits: Map<Cell, Draws>, edit: Edit, where: Draws, sign: 1 | -1): void {
  for (const [{ effects }, own] of logits) {
    const effect = effects.get(edit);
    if (!effect) continue;
    for (let draw = 0; draw < DRAWS; draw++) if (where[draw]) own[draw] = (own[draw] ?? 0) + sign * (effect[draw] ?? 0);
  }
}

/** The score that each draw would lose without an edit that it has. */
function gainsOf({ slips }: Belief, logits: Map<Cell, Draws>, edit: Edit): Draws {
  const gains = zeros();
  for (const [{ effects, weight }, own] of logits) {
    const effect = effects.get(edit);
    for (let draw = 0; effect && draw < DRAWS; draw++) {
      if (!effect[draw]) continue;
      const logit = own[draw] ?? 0;
      const slip = slips[draw] ?? 0;
      gains[draw] = (gains[draw] ?? 0) + weight * (chanceOf(logit, slip) - chanceOf(logit - (effect[draw] ?? 0), slip));
    }
  }
  return gains;
}

function effectsOf({ causes }: Belief, edit: Edit): { id: string; tasks: number; effect: Draws }[] {
  return [...causes].flatMap(([id, cells]) => {
    const effect = cells[0]?.effects.get(edit);
    return effect ? [{ id, tasks: cells.length, effect }] : [];
  });
}

function reachOf(belief: Belief, edit: Edit): Pick<Credit, "claims" | "bearsOn" | "helps" | "harms"> {
  const signs = effectsOf(belief, edit).map(({ id, effect }) => ({
    id,
    up: chanceOfSign(effect, 1),
    down: chanceOfSign(effect, -1),
  }));
  const where = (test: (sign: (typeof signs)[number]) => boolean): string[] => signs.filter(test).map(({ id }) => id);
  const claims = edit.fixes.length > 0 ? (belief.claims.get(edit) ?? []) : where(() => true);
  return {
    claims,
    bearsOn: where(({ id, up, down }) => claims.includes(id) || up + down > BEARING),
    helps: where(({ up }) => up > 0.5),
    harms: where(({ down }) => down > 0.5),
  };
}

/** What an edit for this cause must add to the score to be worth a line. */
function leastGain(belief: Belief, cells: Cell[]): number {
  const losses = cells.map(
    ({ weight, baseline }) => weight * Math.max(LEAST_LOSS, 1 - average(ratesOf(belief, baseline))),
  );
  return Math.max(WORTHWHILE * sum(losses), LEAST_GRADES * Math.max(...cells.map(({ weight }) => weight)));
}

/** Finds the best set of edits in each draw, by starting from all that do any good and dropping those that add too little. */
export function creditEdits(belief: Belief, pool: Pool, isClosed: (edit: Edit) => boolean): Standings {
  const bars = new Map([...belief.causes].map(([id, cells]) => [id, leastGain(belief, cells)]));
  const atBest = new Map(belief.cells.map((cell): [Cell, Draws] => [cell, cell.baseline.slice()]));
  const entries = pool.edits.map((edit) => {
    const net = effectsOf(belief, edit).reduce((total, { tasks, effect }) => add(total, effect, tasks), zeros());
    const isOpen = !isClosed(edit);
    const wanted = net.map((effect) => Number(effect > 0 && isOpen));
    shift(atBest, edit, wanted, 1);
    const reach = reachOf(belief, edit);
    const least = Math.max(...reach.claims.map((id) => bars.get(id) ?? 0));
    return { edit, wanted, least, gains: zeros(), support: Math.round(20 * average(wanted)), ...reach };
  });
  const drop = ({ edit, wanted }: (typeof entries)[number], when: (draw: number) => boolean): void => {
    const dropped = wanted.map((has, draw) => Number(has === 1 && when(draw)));
    shift(atBest, edit, dropped, -1);
    add(wanted, dropped, -1);
  };

  // Of edits that do the same, the one with the least support goes, or else the longest.
  const weakestFirst = entries.toSorted(
    (a, b) => a.support - b.support || b.edit.replace.length - a.edit.replace.length,
  );
  for (const entry of weakestFirst) {
    entry.gains = gainsOf(belief, atBest, entry.edit);
    drop(entry, (draw) => (entry.gains[draw] ?? 0) < entry.least);
  }
  for (const entry of weakestFirst) {
    for (const rival of entries.filter(({ edit }) => pool.clash(edit, entry.edit)))
      drop(entry, (draw) => rival.wanted[draw] === 1 && (rival.gains[draw] ?? 0) >= (entry.gains[draw] ?? 0));
  }

  const credits = entries.map(({ gains, support: _, ...entry }) => {
    const chance = average(entry.wanted);
    return { ...entry, chance, stake: chance && dot(gains, entry.wanted) / (DRAWS * chance) };
  });
  return { credits, atBest };
}

/**
 * One set to keep, whichever draw is right. Of two edits that do the same, neither may be wanted in most draws, and yet
 * one must stay; so each is judged beside the others that are left, the least promising first.
 */
export function chooseEdits(belief: Belief, credits: Credit[], pool: Pool): Edit[] {
  const rising = credits
    .filter(({ chance }) => chance > OUTSIDER)
    .sort((a, b) => a.chance * a.stake - b.chance * b.stake);
  let chosen = rising.reduce<Edit[]>((edits, { edit }) => pool.including(edits, edit), []);
  const logits = new Map(belief.cells.map((cell) => [cell, logitsWith(cell, chosen)]));
  for (const { edit, least } of rising) {
    if (!chosen.includes(edit) || chosen.some((other) => pool.needs(other).includes(edit))) continue;
    const share = chosen.length > 1 ? KEEP.amongOthers : KEEP.alone;
    if (average(gainsOf(belief, logits, edit)) >= share * least) continue;
    chosen = pool.excluding(chosen, edit);
    shift(logits, edit, ones(), -1);
  }
  return chosen;
}
