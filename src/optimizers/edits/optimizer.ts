import { CallFailed, CapReached } from "../../core/errors.ts";
import { meanScore } from "../../scoring/comparison.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { type Failure, failuresIn } from "../feedback.ts";
import { OUT_OF_ROOM, proposerFailed, type Search, type SearchResult } from "../search.ts";
import { Ledger } from "./ledger.ts";
import { choosePanel } from "./panel.ts";
import { proposeEdits } from "./proposer.ts";
import { proposeRules } from "./rule-proposer.ts";
import { type Bench, survey, tryEdits } from "./trial.ts";
import { WorkingSet } from "./working-set.ts";

const ROUNDS = 6;
/** Rounds in a row without a kept edit that end the search. */
const PATIENCE = 3;
const PANEL_STEP = 16;
const LARGEST_PANEL = 48;

/** A criterion that fails once in several answers is more often chance than a gap in the skill, so it waits its turn. */
const isHabit = ({ failed, of }: Failure): boolean => failed.length > 1 || of <= 2;

/** Adds unseen training tasks to the panel, leaving room to test what they show; false when there are none to add. */
function widenPanel(search: Search, { panel }: Bench): boolean {
  const most = Math.min(PANEL_STEP, LARGEST_PANEL - panel.length, Math.ceil(search.room() / 3));
  const added = choosePanel(
    search.train.filter((task) => !panel.includes(task)),
    most,
  );
  panel.push(...added);
  return added.length > 0;
}

/** The kept edits' answers on the panel, which grows until it shows a failure or the training tasks run out. */
async function lookForFailures(search: Search, bench: Bench): Promise<Scored[]> {
  let rollouts = await survey(bench, bench.working.edits);
  while (failuresIn(rollouts).length === 0 && widenPanel(search, bench))
    rollouts = await survey(bench, bench.working.edits);
  if (bench.panel.length === 0) throw new CapReached(OUT_OF_ROOM);
  return rollouts;
}

export async function optimizeWithEdits(search: Search): Promise<SearchResult> {
  const working = new WorkingSet(search);
  const bench: Bench = { ledger: new Ledger(search), working, panel: [] };
  const unreadable: CallFailed[] = [];
  let rounds = 0;

  async function runRounds(): Promise<string> {
    let idle = 0;
    while (rounds < (search.iterations ?? ROUNDS)) {
      const rollouts = await lookForFailures(search, bench);
      const all = failuresIn(rollouts);
      const habits = all.filter(isHabit);
      const failures = habits.length > 0 ? habits : all;
      const keptBefore = working.edits;
      if (idle === 0)
        search.emit({
          type: "score",
          score: meanScore(rollouts) ?? 0,
          detail: `on ${rollouts.length} training tasks, edits kept: ${keptBefore.length}`,
        });
      if (failures.length === 0) return "every training task that it ran passed";

      if (search.room() === 0) return OUT_OF_ROOM;
      const round = ++rounds;
      search.emit({ type: "stage", stage: "search", detail: `round ${round}, failing criteria: ${failures.length}` });
      const rejected = [...search.rejectedBefore, ...working.rejected];
      const proposals = await (search.smallProposer ? proposeRules : proposeEdits)(search, {
        surveyed: rollouts.length,
        text: bench.ledger.textOf(working.edits),
        failures,
        rejected,
        round,
      }).catch((error: unknown) => {
        if (!(error instanceof CallFailed)) throw error;
        search.emit({ type: "notice", message: `Round ${round} got no usable proposal: ${error.message}` });
        unreadable.push(error);
        return [];
      });
      await tryEdits(bench, working.screen(proposals));
      idle = working.edits.some((edit) => !keptBefore.includes(edit)) ? 0 : idle + 1;
      if (idle > 0 && habits.length === 0) return "only stray failures were left";
      if (idle === PATIENCE) return `${PATIENCE} rounds in a row brought no gain`;
    }
    return "it reached its last round";
  }

  const stopped = await runRounds().catch((error: unknown) => {
    if (error instanceof CapReached) return OUT_OF_ROOM;
    throw error;
  });
  if (rounds > 0 && unreadable.length === rounds) throw proposerFailed(unreadable[0]);
  return { finalists: working.finalists(), rejected: working.rejected, rounds, stopped };
}
