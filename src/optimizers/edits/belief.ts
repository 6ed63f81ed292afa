import { groupsOf } from "../../core/groups.ts";
import { criteriaOf, type Task } from "../../core/task.ts";
import type { Edit } from "../../skills/skill.ts";
import { add, DRAWS, type Draws, zeros } from "./draws.ts";
import type { Trial } from "./ledger.ts";
import { ANSWERS, CLAIMED, CRITERIA, editPrior, TASKS, UNCLAIMED, unaimedPrior } from "./priors.ts";
import { chanceOf, drawPosterior, type Observation, type Term } from "./sampler.ts";

/** One criterion on one task. */
export interface Cell {
  task: Task;
  criterion: string;
  /** Its share of the mean score. */
  weight: number;
  /** The log-odds that the skill as it is meets it. */
  baseline: Draws;
  /** What each edit adds to them. */
  effects: Map<Edit, Draws>;
}

/** What all the answers so far say about every task, criterion and edit. */
export interface Belief {
  cells: Cell[];
  /** The same cells, by criterion and by task. */
  criteria: Map<string, Cell[]>;
  tasks: Map<Task, Cell[]>;
  slips: Draws;
}

export const logitsWith = ({ baseline, effects }: Cell, edits: Edit[]): Draws =>
  edits.reduce((logits, edit) => add(logits, effects.get(edit)), baseline.slice() as Draws);

export function ratesOf({ slips }: Belief, logits: Draws): Draws {
  const rates = zeros();
  for (let draw = 0; draw < DRAWS; draw++) rates[draw] = chanceOf(logits[draw] ?? 0, slips[draw] ?? 0);
  return rates;
}

const term = (observations: Observation[], role = 0): Term => ({ observations, role, level: 0, draws: zeros() });

/** Fits one model to every grade: log-odds = the criterion's + the task's + the answer's + those of the edits that it ran with. */
export function fitBelief(tasks: Task[], edits: Edit[], trials: Trial[]): Belief {
  const answers = trials.map((trial) =>
    trial.rollout.grades.map(({ criterion, met }) => ({ criterion, met, logit: 0, trial })),
  );
  const grades = groupsOf(answers.flat(), ({ criterion }) => criterion);
  const places = tasks.flatMap((task) => criteriaOf(task).map(({ id }) => ({ task, id })));
  const criteria = [...groupsOf(places, ({ id }) => id)].map(([id, sharing]) => {
    const seen = grades.get(id) ?? [];
    const effectOf = (edit: Edit): Term =>
      term(
        seen.filter(({ trial }) => trial.edits.includes(edit)),
        edit.fixes.includes(id) ? CLAIMED : UNCLAIMED,
      );
    return {
      id,
      base: term(seen),
      offsets: new Map(
        sharing.map(({ task }) => [task, term(seen.filter(({ trial }) => trial.rollout.task === task))]),
      ),
      effects: new Map(seen.length > 0 ? edits.map((edit) => [edit, effectOf(edit)]) : []),
    };
  });
  const effectsOf = (edit: Edit): Term[] => criteria.flatMap(({ effects }) => effects.get(edit) ?? []);
  const aimed = edits.filter(({ fixes }) => fixes.length > 0);
  const slips = drawPosterior(
    [
      [{ ...CRITERIA, terms: criteria.map(({ base }) => base) }],
      aimed.map((edit) => ({ ...editPrior(grades.size - edit.fixes.length), terms: effectsOf(edit) })),
      edits
        .filter((edit) => !aimed.includes(edit))
        .map((edit) => ({ ...unaimedPrior(grades.size), terms: effectsOf(edit) })),
      // A criterion's only task, and an answer's only grade, have nothing to differ from.
      [{ ...TASKS, terms: criteria.flatMap(({ offsets }) => (offsets.size > 1 ? [...offsets.values()] : [])) }],
      [{ ...ANSWERS, terms: answers.filter((answer) => answer.length > 1).map((answer) => term(answer)) }],
    ],
    answers.flat(),
  );
  const cells = criteria.flatMap(({ id, base, offsets, effects }) => {
    const drawn = new Map([...effects].map(([edit, { draws }]) => [edit, draws]));
    return [...offsets].map(([task, { draws }]) => ({
      task,
      criterion: id,
      weight: 1 / (tasks.length * criteriaOf(task).length),
      baseline: add(draws, base.draws),
      effects: drawn,
    }));
  });
  return {
    cells,
    slips,
    criteria: groupsOf(cells, ({ criterion }) => criterion),
    tasks: new Map(tasks.map((task) => [task, cells.filter((cell) => cell.task === task)])),
  };
}
