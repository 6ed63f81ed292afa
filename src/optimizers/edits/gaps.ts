import { sum } from "../../scoring/statistics.ts";
import { type Failure, failuresIn } from "../feedback.ts";
import { type Cell, logitsWith, ratesOf } from "./belief.ts";
import { average, chanceOfSign } from "./draws.ts";
import type { Ledger, Order, Trial } from "./ledger.ts";
import { editsOf, type State } from "./state.ts";

/** The expected pass rates under which a criterion is a gap, and is doubtful. */
const GAP = 0.7;
const DOUBTFUL = 0.8;
/** One task that keeps failing makes a gap too, but must fall this much lower. */
const TASK_MARGIN = 0.2;
/** The shares of the gain so far under which known gaps are not worth fixing, and hidden ones not worth looking for. */
const LITTLE = { known: 0.04, hidden: 0.08 };
const LOOKS_A_TASK = 2;

/** The answers that show how the kept edits do on a criterion: those that ran with all that help it. The latest come first. */
function currentTrials({ credits, kept }: State, ledger: Ledger, criterion: string): Trial[] {
  const helpers = editsOf(credits.filter(({ helps }) => helps.includes(criterion))).filter((edit) =>
    editsOf(kept).includes(edit),
  );
  return ledger.trials.filter(({ edits }) => helpers.every((edit) => edits.includes(edit))).reverse();
}

/**
 * The failures to ask the proposer about, the costliest first. While edits are `stillOpen`, a failure that one of them
 * will probably fix does not count. Doubtful failures ride along with a gap, but are not worth a call by themselves.
 */
export function gapsIn(state: State, ledger: Ledger, stillOpen: boolean): Failure[] {
  const kept = editsOf(state.kept);
  const rateOf = (cell: Cell): number =>
    average(ratesOf(state.belief, (stillOpen && state.atBest.get(cell)) || logitsWith(cell, kept)));
  const failures = [...state.belief.criteria].flatMap(([criterion, cells]) => {
    const rollouts = currentTrials(state, ledger, criterion).map(({ rollout }) => rollout);
    const failure = failuresIn(rollouts).find((each) => each.criterion === criterion);
    if (!failure) return [];
    const onFailed = cells.filter((cell) => failure.failed.some(({ task }) => task === cell.task)).map(rateOf);
    const rate = Math.min(sum(cells.map(rateOf)) / cells.length, TASK_MARGIN + Math.min(...onFailed));
    return [{ failure, rate, loss: sum(cells.map((cell) => cell.weight * (1 - rateOf(cell)))) }];
  });
  const gaps = failures.filter(({ rate }) => rate < GAP);
  if (gaps.length === 0 || sum(gaps.map(({ loss }) => loss)) < LITTLE.known * average(state.gain)) return [];
  return failures
    .filter(({ rate }) => rate < DOUBTFUL)
    .sort((a, b) => b.loss - a.loss)
    .map(({ failure }) => failure);
}

/** Answers from the kept edits on the tasks most likely to hide a failure: new tasks, and those whose failure may be chance. */
export function planSurvey(state: State, ledger: Ledger, most: number): Order[] {
  const edits = editsOf(state.kept);
  const tasks = [...state.belief.tasks].flatMap(([task, cells]) => {
    const hidden = cells.map((cell) => {
      const { criterion, weight } = cell;
      const seen = currentTrials(state, ledger, criterion).filter(({ rollout }) => rollout.task === task);
      const failed = seen.some(({ rollout }) => rollout.grades.some((it) => it.criterion === criterion && !it.met));
      if (seen.length >= (failed ? LOOKS_A_TASK : 1)) return 0;
      return weight * chanceOfSign(logitsWith(cell, edits), -1) + Number.EPSILON;
    });
    return sum(hidden) > 0 ? [{ task, hidden: sum(hidden) }] : [];
  });
  // A task whose answer was lost is not asked for again.
  const isLost = ({ task }: Pick<Order, "task">): boolean =>
    ledger.orders.filter((order) => order.task === task).length >
    ledger.trials.filter(({ rollout }) => rollout.task === task).length;
  const open = tasks.filter((entry) => !isLost(entry)).sort((a, b) => b.hidden - a.hidden);
  if (sum(open.map(({ hidden }) => hidden)) < LITTLE.hidden * average(state.gain)) return [];
  return open.slice(0, most).map(({ task }) => ({ task, edits }));
}
