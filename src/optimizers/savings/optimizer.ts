import type { Task } from "../../core/task.ts";
import { counted, percent } from "../../reports/format.ts";
import { isScored } from "../../scoring/evaluate.ts";
import { type Arms, type CostName, refuseUncounted } from "../../scoring/saving.ts";
import { tally } from "../../scoring/tally.ts";
import { applyEdits } from "../../skills/edits.ts";
import { Rounds } from "../rounds.ts";
import { type Candidate, OUT_OF_ROOM, type Search, type SearchResult } from "../search.ts";
import { type Cut, editsOf } from "./cut.ts";
import { proposeCuts } from "./proposer.ts";
import { Shortlist } from "./shortlist.ts";

const ROUNDS = 3;
const PANEL = 24;
/** A round that adds less than this to the saving is the last, unless it is the first. */
const WORTH_A_ROUND = 0.03;

/** The cuts were tested together, so they share their evidence. */
function candidateOf(search: Search, cuts: Cut[], arms: Arms): Candidate {
  const edits = editsOf(cuts);
  const { text, files } = applyEdits(search.skill, edits);
  const [before, after] = [arms.baseline.filter(isScored), arms.candidate.filter(isScored)];
  const criteria = [...new Set(before.flatMap(({ grades }) => grades.map(({ criterion }) => criterion)))];
  const evidence = { criteria, without: tally(before, criteria), with: tally(after, criteria) };
  return { text, files, kept: edits.map((edit) => ({ edit, evidence })) };
}

/** Looks for edits that lower a cost and leave the score alone. */
export async function optimizeForSavings(search: Search, cost: CostName): Promise<SearchResult> {
  const shortlist = new Shortlist(search, cost);
  const panel = search.train.slice(0, Math.min(PANEL, Math.floor(search.room() / 4)));
  const unseen = [...search.val, ...search.train.slice(panel.length)].slice(0, PANEL);
  let latest: Arms = { baseline: [], candidate: [] };
  const rounds = new Rounds(search.emit);

  async function measure(tasks: Task[]): Promise<number> {
    latest = await shortlist.trials.compare([], shortlist.kept, tasks);
    return shortlist.savingIn(latest).share;
  }

  async function propose(round: number): Promise<Cut[]> {
    const { kept, rejected } = shortlist;
    const rollouts = latest.candidate.filter(isScored);
    refuseUncounted(rollouts, cost);
    return proposeCuts(search, { cost, kept, rollouts, rejected, round });
  }

  async function runRounds(): Promise<string> {
    if (panel.length === 0) return OUT_OF_ROOM;
    let saved = await measure(panel);
    while (rounds.count < (search.iterations ?? ROUNDS)) {
      await shortlist.consider(await rounds.next(`${percent(saved)} saved so far`, propose), panel);
      const before = saved;
      saved = await measure(panel);
      if (rounds.count > 1 && saved - before < WORTH_A_ROUND) return "a round found little more to save";
    }
    return "it reached its last round";
  }

  async function runAndRecheck(): Promise<string> {
    const stopped = await runRounds();
    if (shortlist.kept.length === 0 || unseen.length === 0) return stopped;
    search.emit({ type: "stage", stage: "select", detail: `checking on ${counted(unseen.length, "other task")}` });
    await shortlist.recheck(unseen);
    await measure(unseen);
    return stopped;
  }

  const stopped = await rounds.ending(runAndRecheck());
  const { kept, rejected } = shortlist;
  // The holdout is the dear part, and is not spent on a version that has shown no saving.
  if (kept.length > 0 && shortlist.savingIn(latest).share > 0)
    return { finalists: [candidateOf(search, kept, latest)], rejected, rounds: rounds.count, stopped };
  const idle = kept.map(({ edit }) => ({ edit, why: "no saving showed on the last tasks that it was run on" }));
  return { finalists: [], rejected: [...rejected, ...idle], rounds: rounds.count, stopped };
}
