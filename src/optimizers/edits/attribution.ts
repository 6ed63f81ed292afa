import type { Task } from "../../core/task.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { rate, tally } from "../../scoring/tally.ts";
import type { Edit } from "../../skills/skill.ts";
import { evidenceFrom, gainBetween, ordersFor, type Question } from "./effect.ts";
import { firstDraws, type Ledger } from "./ledger.ts";

/** Standard errors of change in a criterion that are worth a closer look. */
const SUSPICIOUS = 1.4;

export const without = (edits: Edit[], removed: Edit[]): Edit[] => edits.filter((edit) => !removed.includes(edit));

/** Criteria that `to` seems to meet more often than `from`, going by the first draws that both have, as questions to settle. */
export function suspectedGains(ledger: Ledger, from: Edit[], to: Edit[], panel: Task[]): Question[] {
  const [before = [], after = []] = [from, to].map((edits) => ledger.scored({ edits, draws: firstDraws(panel) }));
  const graded = [...new Set(after.flatMap(({ grades }) => grades.map((grade) => grade.criterion)))];
  // A criterion that few tasks share says little alone, so all of those are read as one.
  const rare = graded.filter((id) => tally(after, [id]).of < 2);
  const groups = [...graded.filter((id) => !rare.includes(id)).map((id) => [id]), rare];
  return groups.flatMap((criteria): Question[] => {
    const evidence = evidenceFrom(before, after, criteria);
    const { gain, error } = gainBetween(evidence.without, evidence.with);
    if (gain < SUSPICIOUS * error) return [];
    const rose = (is: Scored): boolean =>
      before.some((was) => was.task === is.task && tally([was], criteria).met < tally([is], criteria).met);
    return [{ from, to, criteria, tasks: after.filter(rose).map(({ task }) => task), pickedBy: ["from", "to"] }];
  });
}

/** For a settled question: whether a third set of edits does as its `to` arm does, rather than as its `from` arm. */
export async function doesAsWell(ledger: Ledger, question: Question, edits: Edit[], share: number): Promise<boolean> {
  const orders = ordersFor(question);
  const probe = { edits, draws: orders.to.draws };
  await ledger.fill([probe]);
  const [low = 0, high = 1, seen = 0] = [orders.from, orders.to, probe].map((order) =>
    rate(tally(ledger.scored(order), question.criteria)),
  );
  return seen >= low + share * (high - low);
}

/** Bisects the edits in which a settled question's arms differ, for the one that makes the difference. */
export async function bisect(ledger: Ledger, question: Question): Promise<Edit | undefined> {
  const gainFromAdding = question.to.length > question.from.length;
  const [smaller, larger] = gainFromAdding ? [question.from, question.to] : [question.to, question.from];
  let suspects = without(larger, smaller);
  let later: Edit[] = [];
  while (suspects.length > 1) {
    const half = Math.ceil(suspects.length / 2);
    const [first, second] = [suspects.slice(0, half), suspects.slice(half)];
    const inFirst =
      (await doesAsWell(ledger, question, without(larger, [...second, ...later]), 0.5)) === gainFromAdding;
    if (inFirst) later = [...second, ...later];
    suspects = inFirst ? first : second;
  }
  return suspects[0];
}
