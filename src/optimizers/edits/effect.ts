import { CapReached } from "../../core/errors.ts";
import type { Task } from "../../core/task.ts";
import type { Evidence } from "../../reports/run-record.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { type Tally, tally } from "../../scoring/tally.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Draw, Ledger, Order } from "./ledger.ts";

/** Draws an arm at each look. Most questions are settled by the first. */
const LOOKS = [4, 10, 20];
const MOST_REPEATS = 3;
/** Standard errors of gain that settle a question at once, and that are enough after the last look. */
const CLEAR = 1.9;
const LIKELY = 1.3;
/** A gain on a criterion that is not worth a line, or more draws. */
const NEGLIGIBLE = 0.25;

/** Does `to` meet these criteria more often than `from`, on these tasks? */
export interface Question {
  from: Edit[];
  to: Edit[];
  criteria: string[];
  tasks: Task[];
  /**
   * The arms whose first draws picked these tasks. A task picked because it failed tends to look better on any rerun,
   * so those draws are set aside and the arm is drawn afresh.
   */
  pickedBy: ("from" | "to")[];
}

export interface Finding {
  result: "clear" | "likely" | "none";
  evidence: Evidence;
}

/** The gain in pass rate and its standard error, smoothed so that a handful of draws is never certain (Agresti and Caffo). */
export function gainBetween(before: Tally, after: Tally): { gain: number; error: number } {
  const smoothed = ({ met, of }: Tally): number => (met + 1) / (of + 2);
  const variance = (counts: Tally): number => (smoothed(counts) * (1 - smoothed(counts))) / (counts.of + 2);
  return { gain: smoothed(after) - smoothed(before), error: Math.sqrt(variance(before) + variance(after)) };
}

export function ordersFor(question: Question, count = LOOKS[0]): { from: Order; to: Order } {
  const draws = (arm: "from" | "to"): Draw[] => {
    const first = question.pickedBy.includes(arm) ? 1 : 0;
    return Array.from({ length: MOST_REPEATS }, (_, repeat) =>
      question.tasks.map((task) => ({ task, repeat: first + repeat })),
    )
      .flat()
      .slice(0, count);
  };
  return { from: { edits: question.from, draws: draws("from") }, to: { edits: question.to, draws: draws("to") } };
}

/** Compares only tasks that both arms have a grade for. */
export function evidenceFrom(from: Scored[], to: Scored[], criteria: string[]): Evidence {
  const before = from.filter(({ task }) => to.some((rollout) => rollout.task === task));
  const after = to.filter(({ task }) => from.some((rollout) => rollout.task === task));
  const example = before
    .flatMap((was) => after.filter((is) => is.task === was.task).map((is) => ({ before: was, after: is })))
    .find((pair) => tally([pair.after], criteria).met > tally([pair.before], criteria).met);
  return { criteria, without: tally(before, criteria), with: tally(after, criteria), ...(example && { example }) };
}

function read(ledger: Ledger, question: Question, count: number): Finding & { settled: boolean } {
  const { from, to } = ordersFor(question, count);
  const evidence = evidenceFrom(ledger.scored(from), ledger.scored(to), question.criteria);
  const { gain, error } = gainBetween(evidence.without, evidence.with);
  const result = gain >= CLEAR * error ? "clear" : gain >= LIKELY * error ? "likely" : "none";
  // An edit that claims many criteria need not move them all.
  const hopeless = gain + error < NEGLIGIBLE / Math.sqrt(question.criteria.length);
  return { result, evidence, settled: result === "clear" || hopeless };
}

/** Answers the questions side by side, drawing more only for those still open. When the cap allows no further look, the last one stands. */
export async function settle<Q extends Question>(ledger: Ledger, questions: Q[]): Promise<(Q & Finding)[]> {
  const findings = new Map<Q, Finding>();
  let open = questions;
  for (const count of LOOKS) {
    try {
      await ledger.fill(open.flatMap((question) => Object.values(ordersFor(question, count))));
    } catch (error) {
      if (error instanceof CapReached && findings.size > 0) break;
      throw error;
    }
    open = open.filter((question) => {
      const { settled, ...finding } = read(ledger, question, count);
      findings.set(question, finding);
      return !settled;
    });
  }
  return [...findings].map(([question, finding]) => ({ ...question, ...finding }));
}
