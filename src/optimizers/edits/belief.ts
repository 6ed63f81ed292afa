import { groupsOf } from "../../core/groups.ts";
import { criteriaOf, type Task } from "../../core/task.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Causes } from "./causes.ts";
import { add, DRAWS, type Draws, multiply, ones, zeros } from "./draws.ts";
import type { Trial } from "./ledger.ts";
import { ANSWERS, CLAIMED, CRITERIA, editPrior, TASKS, UNCLAIMED, unaimedPrior } from "./priors.ts";
import { chanceOf, drawPosterior, type Observation, type Term } from "./sampler.ts";

/** One cause of failure, for one criterion on one task. */
export interface Cell {
  task: Task;
  criterion: string;
  cause: string;
  /** The criterion's share of the mean score. */
  weight: number;
  /** The log-odds that the skill as it is avoids it. */
  baseline: Draws;
  /** What each edit adds to them. */
  effects: Map<Edit, Draws>;
}

/** One criterion on one task, which is met when all its cells are. */
export interface Place extends Pick<Cell, "task" | "criterion" | "weight"> {
  cells: Cell[];
}

/** What all the answers so far say about every task, cause and edit. */
export interface Belief {
  places: Place[];
  /** The same places, by task. */
  tasks: Map<Task, Place[]>;
  cells: Cell[];
  /** The same cells, by cause. */
  causes: Map<string, Cell[]>;
  /** The causes that each edit claims. */
  claims: Map<Edit, string[]>;
  slips: Draws;
}

export const logitsWith = ({ baseline, effects }: Cell, edits: Edit[]): Draws =>
  edits.reduce((logits, edit) => add(logits, effects.get(edit)), baseline.slice() as Draws);

export function ratesOf({ slips }: Pick<Belief, "slips">, logits: Draws): Draws {
  const rates = zeros();
  for (let draw = 0; draw < DRAWS; draw++) rates[draw] = chanceOf(logits[draw] ?? 0, slips[draw] ?? 0);
  return rates;
}

/** The chance that all these cells are met. */
export const passRates = (belief: Pick<Belief, "slips">, cells: Cell[], logitsOf: (cell: Cell) => Draws): Draws =>
  cells.reduce((rates, cell) => multiply(rates, ratesOf(belief, logitsOf(cell))), ones());

export const touches = (causes: string[], cells: Cell[]): boolean => cells.some(({ cause }) => causes.includes(cause));

/** Whether one cause was avoided, in one grade. */
interface Part extends Observation, Pick<Cell, "cause" | "criterion"> {
  trial: Trial;
}

const term = (observations: Observation[], role = 0): Term => ({ observations, role, level: 0, draws: zeros() });

/** Fits one model to every grade: log-odds = the cause's + the task's + the answer's + those of the edits that it ran with. */
export function fitBelief(tasks: Task[], edits: Edit[], trials: Trial[], known: Causes): Belief {
  const answers = trials.map((trial) =>
    trial.rollout.grades.map(({ criterion, met }) => ({
      met,
      parts: known.behind(criterion).map((cause): Part => ({ cause, criterion, met, logit: 0, trial })),
    })),
  );
  const partsOf = (grades: { parts: Part[] }[]): Part[] => grades.flatMap(({ parts }) => parts);
  const observed = groupsOf(partsOf(answers.flat()), ({ cause }) => cause);
  const claims = new Map(edits.map((edit) => [edit, known.claimedBy(edit)]));
  const spots = tasks.flatMap((task) =>
    criteriaOf(task).flatMap(({ id }) => known.behind(id).map((cause) => ({ task, criterion: id, cause }))),
  );
  const causes = [...groupsOf(spots, ({ cause }) => cause)].map(([id, sharing]) => {
    const seen = observed.get(id) ?? [];
    const effectOf = (edit: Edit): Term =>
      term(
        seen.filter(({ trial }) => trial.edits.includes(edit)),
        claims.get(edit)?.includes(id) ? CLAIMED : UNCLAIMED,
      );
    const offsetOf = ({ task, criterion }: (typeof spots)[number]): Term =>
      term(seen.filter((part) => part.trial.rollout.task === task && part.criterion === criterion));
    return {
      base: term(seen),
      offsets: new Map(sharing.map((spot) => [spot, offsetOf(spot)])),
      effects: new Map(seen.length > 0 ? edits.map((edit) => [edit, effectOf(edit)]) : []),
    };
  });
  const effectsOf = (edit: Edit): Term[] => causes.flatMap(({ effects }) => effects.get(edit) ?? []);
  const aimed = [...claims].filter(([, claimed]) => claimed.length > 0);
  const slips = drawPosterior(
    [
      [{ ...CRITERIA, terms: causes.map(({ base }) => base) }],
      aimed.map(([edit, claimed]) => ({ ...editPrior(observed.size - claimed.length), terms: effectsOf(edit) })),
      edits
        .filter(({ fixes }) => fixes.length === 0)
        .map((edit) => ({ ...unaimedPrior(observed.size), terms: effectsOf(edit) })),
      // A cause's only task, and an answer's only grade, have nothing to differ from.
      [{ ...TASKS, terms: causes.flatMap(({ offsets }) => (offsets.size > 1 ? [...offsets.values()] : [])) }],
      [{ ...ANSWERS, terms: answers.filter((grades) => grades.length > 1).map((grades) => term(partsOf(grades))) }],
    ],
    answers.flat(),
  );
  const weightOf = (task: Task): number => 1 / (tasks.length * criteriaOf(task).length);
  const cells = causes.flatMap(({ base, offsets, effects }) => {
    const drawn = new Map([...effects].map(([edit, { draws }]) => [edit, draws]));
    return [...offsets].map(([spot, { draws }]) => ({
      ...spot,
      weight: weightOf(spot.task),
      baseline: add(draws, base.draws),
      effects: drawn,
    }));
  });
  const cellsOf = groupsOf(cells, ({ task }) => task);
  const places = tasks.flatMap((task) =>
    criteriaOf(task).map(({ id }) => ({
      task,
      criterion: id,
      weight: weightOf(task),
      cells: (cellsOf.get(task) ?? []).filter(({ criterion }) => criterion === id),
    })),
  );
  return {
    places,
    cells,
    slips,
    claims,
    tasks: groupsOf(places, ({ task }) => task),
    causes: groupsOf(cells, ({ cause }) => cause),
  };
}
