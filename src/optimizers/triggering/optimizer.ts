import type { Task } from "../../core/task.ts";
import type { RejectedEdit } from "../../reports/run-record.ts";
import { compareArms, meanScore } from "../../scoring/comparison.ts";
import { isScored, type Scored } from "../../scoring/evaluate.ts";
import { NEAR_MISS, OWN_REQUEST } from "../../scoring/pick-runner.ts";
import { tally } from "../../scoring/tally.ts";
import { withDescription } from "../../skills/description.ts";
import { type Library, shownDescription } from "../../skills/library.ts";
import type { Edit } from "../../skills/skill.ts";
import { Rounds } from "../rounds.ts";
import { type Candidate, OUT_OF_ROOM, type Search, type SearchResult } from "../search.ts";
import { proposeDescriptions } from "./proposer.ts";

const ROUNDS = 3;
const PANEL = 48;
const FINALISTS = 2;
const CRITERIA = [OWN_REQUEST, NEAR_MISS];

/** A description, and the picks that were made with it. */
interface Tried {
  description: string;
  picks: Scored[];
}

const mistakesOf = ({ picks }: Tried): Scored[] => picks.filter(({ score }) => score < 1);
const gainOver = (before: Tried, after: Tried): number => compareArms(before.picks, after.picks).interval?.gain ?? 0;

/** Looks for a description under which the skill is picked for its own requests alone. */
export async function optimizeDescription(search: Search, library: Library): Promise<SearchResult> {
  const { skill } = search;
  const panel = search.train.slice(0, Math.min(PANEL, Math.floor(search.room() / 4)));
  const seen = (description: string): string => shownDescription(skill.host, { ...skill, description });
  const known = new Set([seen(skill.description)]);
  const rejected: RejectedEdit[] = [];
  /** The baseline, and then each description that beat the one before it. */
  const ladder: Tried[] = [];
  const rounds = new Rounds(search.emit);

  const editTo = (replace: string): Edit => ({ find: skill.description, replace, fixes: CRITERIA, reason: "" });
  const reject = (description: string, why: string): void => void rejected.push({ edit: editTo(description), why });

  async function run(description: string, tasks: Task[]): Promise<Tried> {
    const skillText = description === skill.description ? skill.text : withDescription(skill, description);
    const rollouts = await search.evaluate(tasks.map((task) => ({ skillText, task, sample: "train/0" })));
    return { description, picks: rollouts.filter(isScored) };
  }

  /** The requests that went wrong come first, since a description that mends none of them cannot win. */
  async function challenge(best: Tried, description: string): Promise<Tried | string> {
    const [fault] = search.faultsOf(withDescription(skill, description));
    if (fault) return fault.message;
    if (known.has(seen(description))) return "the part that the host shows has been tried";
    known.add(seen(description));
    const missed = mistakesOf(best).map(({ task }) => task);
    const first = await run(description, missed);
    if (mistakesOf(first).length === first.picks.length) return "it mended no wrong pick";
    const rest = await run(
      description,
      panel.filter((task) => !missed.includes(task)),
    );
    const tried = { description, picks: [...first.picks, ...rest.picks] };
    return gainOver(best, tried) > 0
      ? tried
      : `it led to ${mistakesOf(tried).length} wrong picks, against ${missed.length}`;
  }

  async function runRounds(): Promise<string> {
    if (panel.length === 0) return OUT_OF_ROOM;
    let best = await run(skill.description, panel);
    ladder.push(best);
    while (mistakesOf(best).length > 0) {
      if (rounds.count === (search.iterations ?? ROUNDS)) return "it reached its last round";
      const brief = { description: best.description, mistakes: mistakesOf(best), rejected };
      search.emit({ type: "score", score: meanScore(best.picks) ?? 0, detail: `on ${best.picks.length} requests` });
      const proposals = await rounds.next(`wrong picks: ${brief.mistakes.length}`, (round) =>
        proposeDescriptions(search, library, { ...brief, round }),
      );
      for (const description of proposals) {
        if (mistakesOf(best).length === 0) break;
        const outcome = await challenge(best, description);
        if (typeof outcome === "string") reject(description, outcome);
        else {
          best = outcome;
          ladder.push(best);
        }
      }
    }
    return "every pick on the training requests was right";
  }

  const stopped = await rounds.ending(runRounds());
  const [baseline, ...better] = ladder;
  const finalists = better.slice(-FINALISTS).map(({ description, picks }): Candidate => {
    const evidence = {
      criteria: CRITERIA,
      without: tally(baseline?.picks ?? [], CRITERIA),
      with: tally(picks, CRITERIA),
    };
    return { text: withDescription(skill, description), kept: [{ edit: editTo(description), evidence }] };
  });
  return { finalists, rejected, rounds: rounds.count, stopped };
}
