import { groupsOf } from "../../core/groups.ts";
import { sum } from "../../scoring/statistics.ts";
import { type Failure, failuresIn } from "../feedback.ts";
import { type Cell, logitsWith, type Place, passRates, touches } from "./belief.ts";
import { average, chanceOfSign, zeros } from "./draws.ts";
import type { Ledger, Order, Trial } from "./ledger.ts";
import { LEAST_SLIP } from "./sampler.ts";
import { editsOf, type State } from "./state.ts";

/** The expected pass rate under which a criterion is a gap. */
const GAP = 0.8;
/** One task that keeps failing makes a gap too, but must fall this much lower. */
const TASK_MARGIN = 0.2;
/** No edit can mend a judge's slips, so they make no gap. */
const STEADY_JUDGE = { slips: zeros().fill(LEAST_SLIP) };
/** The shares of the gain so far under which known gaps are not worth fixing, and hidden ones not worth looking for. */
const LITTLE = { known: 0.06, hidden: 0.2 };
const LOOKS_A_TASK = 2;
/** A few answers more cost less than waiting for another wave. */
const FEWEST_LOOKS = 6;

/** The answers that show how the kept edits do on these cells: those that ran with all that help them. The latest come first. */
function currentTrials({ credits, kept }: State, ledger: Ledger, cells: Cell[]): Trial[] {
  const helpers = editsOf(credits.filter(({ helps }) => touches(helps, cells))).filter((edit) =>
    editsOf(kept).includes(edit),
  );
  return ledger.trials.filter(({ edits }) => helpers.every((edit) => edits.includes(edit))).reverse();
}

/**
 * The failures to ask the proposer about, the costliest first. While edits are `stillOpen`, a failure that one of them
 * will probably fix does not count.
 */
export function gapsIn(state: State, ledger: Ledger, stillOpen: boolean): Failure[] {
  const kept = editsOf(state.kept);
  const rateOf = ({ cells }: Place): number =>
    average(passRates(STEADY_JUDGE, cells, (cell) => (stillOpen && state.atBest.get(cell)) || logitsWith(cell, kept)));
  const gaps = [...groupsOf(state.belief.places, ({ criterion }) => criterion)].flatMap(([criterion, places]) => {
    const trials = currentTrials(
      state,
      ledger,
      places.flatMap(({ cells }) => cells),
    );
    const failure = failuresIn(trials.map(({ rollout }) => rollout)).find((each) => each.criterion === criterion);
    if (!failure) return [];
    const rated = places.map((place) => ({ ...place, rate: rateOf(place) }));
    const onFailed = rated.filter((place) => failure.failed.some(({ task }) => task === place.task));
    const overall = sum(rated.map(({ rate }) => rate)) / rated.length;
    const isGap = Math.min(overall, TASK_MARGIN + Math.min(...onFailed.map(({ rate }) => rate))) < GAP;
    return isGap ? [{ failure, loss: sum(rated.map(({ weight, rate }) => weight * (1 - rate))) }] : [];
  });
  if (sum(gaps.map(({ loss }) => loss)) < LITTLE.known * average(state.gain)) return [];
  return gaps.sort((a, b) => b.loss - a.loss).map(({ failure }) => failure);
}

/** Answers from the kept edits on the tasks most likely to hide a failure: new tasks, and those whose failure may be chance. */
export function planSurvey(state: State, ledger: Ledger, most: number): Order[] {
  const edits = editsOf(state.kept);
  const tasks = [...state.belief.tasks].flatMap(([task, places]) => {
    const hidden = places.map(({ criterion, weight, cells }) => {
      const seen = currentTrials(state, ledger, cells).filter(({ rollout }) => rollout.task === task);
      const failed = seen.some(({ rollout }) => rollout.grades.some((it) => it.criterion === criterion && !it.met));
      if (seen.length >= (failed ? LOOKS_A_TASK : 1)) return 0;
      return weight * Math.max(...cells.map((cell) => chanceOfSign(logitsWith(cell, edits), -1))) + Number.EPSILON;
    });
    return sum(hidden) > 0 ? [{ task, hidden: sum(hidden) }] : [];
  });
  // A task whose answer was lost is not asked for again.
  const isLost = ({ task }: Pick<Order, "task">): boolean =>
    ledger.orders.filter((order) => order.task === task).length >
    ledger.trials.filter(({ rollout }) => rollout.task === task).length;
  const open = tasks.filter((entry) => !isLost(entry)).sort((a, b) => b.hidden - a.hidden);
  const little = LITTLE.hidden * average(state.gain);
  const needed = open.filter((_, at) => sum(open.slice(at).map(({ hidden }) => hidden)) >= little).length;
  if (needed === 0) return [];
  return open.slice(0, Math.min(most, Math.max(FEWEST_LOOKS, needed))).map(({ task }) => ({ task, edits }));
}
