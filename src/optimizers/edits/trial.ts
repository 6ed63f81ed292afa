import type { Task } from "../../core/task.ts";
import type { Evidence } from "../../reports/run-record.ts";
import { compareArms } from "../../scoring/comparison.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import type { Edit } from "../../skills/skill.ts";
import { bisect, doesAsWell, suspectedGains, without } from "./attribution.ts";
import { bundleByClaim, tasksForClaim } from "./claims.ts";
import { evidenceFrom, type Finding, type Question, settle } from "./effect.ts";
import { firstDraws, type Ledger } from "./ledger.ts";
import type { WorkingSet } from "./working-set.ts";

/** The share of a bundle's gain that must remain without an edit for that edit to be a passenger. */
const PASSENGER = 0.85;
const RUIN = { fewestMet: 4, shareLeft: 1 / 3 };

export interface Bench {
  ledger: Ledger;
  working: WorkingSet;
  panel: Task[];
}

function whyNotKept({ without: before, with: after }: Evidence): string {
  if (after.of === 0) return "none of its answers could be scored";
  return `it did not help (${before.met} of ${before.of} before, ${after.met} of ${after.of} after)`;
}

/** The graded answers of a set of edits on the panel. */
export async function survey({ ledger, panel }: Bench, edits: Edit[]): Promise<Scored[]> {
  const order = { edits, draws: firstDraws(panel) };
  await ledger.fill([order]);
  return ledger.scored(order);
}

/** Whether the panel scores at least as well without one of the kept edits. */
async function isDispensable(bench: Bench, edit: Edit): Promise<boolean> {
  const { edits } = bench.working;
  const { interval } = compareArms(await survey(bench, without(edits, [edit])), await survey(bench, edits));
  return interval !== null && interval.gain <= 0;
}

/** Of edits that share a gain, drops those that the gain does not need, the longest first. */
async function dropPassengers({ ledger, working }: Bench, gain: Question, sharing: Edit[]): Promise<void> {
  let dropped: Edit[] = [];
  for (const edit of sharing.toSorted((a, b) => b.replace.length - a.replace.length)) {
    if (dropped.length === sharing.length - 1) return;
    if (await doesAsWell(ledger, gain, without(gain.to, [...dropped, edit]), PASSENGER)) {
      dropped = [...dropped, edit];
      working.reject(edit, "the other edits did as well without it");
    }
  }
}

/** Finds the new edit behind each fall in some other criterion. It stays only if it gains more than it costs. */
async function dropHarm(bench: Bench, base: Edit[]): Promise<void> {
  const { ledger, working, panel } = bench;
  const current = working.edits;
  await survey(bench, current);
  for (const fall of await settle(ledger, suspectedGains(ledger, current, base, panel))) {
    const culprit = fall.result === "none" ? undefined : await bisect(ledger, fall);
    if (!culprit || !working.edits.includes(culprit)) continue;
    if (await isDispensable(bench, culprit))
      working.reject(culprit, `it made ${fall.criteria.join(", ")} fail more often`);
    else working.doubt(culprit);
  }
}

/** A later edit for the same criterion is often the earlier one said better, and then the earlier one can go. */
async function dropSuperseded(bench: Bench, base: Edit[]): Promise<void> {
  const { working } = bench;
  const claimed = without(working.edits, base).flatMap((edit) => edit.fixes);
  for (const edit of base.filter(({ fixes }) => fixes.every((id) => claimed.includes(id)))) {
    if (await isDispensable(bench, edit)) working.reject(edit, "a later edit did as well without it");
  }
}

/** A gain that left with the rejected edits came from one of them, whatever it claimed to fix. */
async function rescueGains(bench: Bench, trial: Edit[], fresh: Edit[]): Promise<void> {
  const { ledger, working, panel } = bench;
  const kept = trial.filter((edit) => working.edits.includes(edit));
  if (kept.length === trial.length) return;
  await survey(bench, kept);
  for (const gain of await settle(ledger, suspectedGains(ledger, kept, trial, panel))) {
    const helper = gain.result === "clear" ? await bisect(ledger, gain) : undefined;
    if (!helper || working.edits.includes(helper)) continue;
    const credited = fresh.filter(
      (edit) => kept.includes(edit) && edit.fixes.every((id) => gain.criteria.includes(id)),
    );
    working.keep(helper, { evidence: gain.evidence, doubtful: false });
    await dropPassengers(bench, gain, [...credited, helper]);
  }
}

/** One edit can wreck the answers as a whole, and so hide the good in the others. */
function isRuined({ ledger, panel }: Bench, before: Scored[], trial: Edit[]): boolean {
  const criteria = before.flatMap(({ grades }) => grades.map((grade) => grade.criterion));
  const evidence = evidenceFrom(before, ledger.scored({ edits: trial, draws: firstDraws(panel) }), criteria);
  return evidence.without.met >= RUIN.fewestMet && evidence.with.met <= RUIN.shareLeft * evidence.without.met;
}

/** Puts all the fresh edits in one candidate, and reads each one's effect from the criteria that it claims. */
export async function tryEdits(bench: Bench, fresh: Edit[]): Promise<void> {
  const { ledger, working } = bench;
  const base = working.edits;
  const trial = [...base, ...fresh];
  const before = await survey(bench, base);
  const claims = bundleByClaim(fresh).map((bundle) => ({
    ...bundle,
    from: base,
    to: trial,
    ...tasksForClaim(bundle.criteria, before),
  }));
  const findings = await settle(ledger, claims);
  if (fresh.length > 1 && findings.every(({ result }) => result === "none") && isRuined(bench, before, trial)) {
    const half = Math.ceil(fresh.length / 2);
    for (const part of [fresh.slice(0, half), fresh.slice(half)]) await tryEdits(bench, part);
    return;
  }
  const findingOf = (edit: Edit): Finding | undefined => findings.find(({ edits }) => edits.includes(edit));
  for (const edit of fresh) {
    const finding = findingOf(edit);
    if (!finding) continue;
    if (finding.result === "none") working.reject(edit, whyNotKept(finding.evidence));
    else working.keep(edit, { evidence: finding.evidence, doubtful: finding.result === "likely" });
  }
  try {
    for (const gain of findings) if (gain.result !== "none") await dropPassengers(bench, gain, gain.edits);
    await rescueGains(bench, trial, fresh);
    if (working.edits.length === base.length) return;
    await dropHarm(bench, base);
    await dropSuperseded(bench, base);
  } catch (error) {
    // The cap fell before their side effects were known.
    for (const edit of fresh) working.doubt(edit);
    throw error;
  }
}
