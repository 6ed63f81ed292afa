import { ONLY_THE_GATE_TELLS } from "./changed-files.ts";
import { counted, percent, score, signed } from "./format.ts";
import { intentVerdict } from "./intent-words.ts";
import type { Holdout, RunRecord } from "./run-record.ts";

const RAISE_CAP = "Raise --max-cost or --max-calls and run it again; what was paid for is kept.";

export function measurement(
  { pairs, baselineScore, candidateScore, interval, confidence }: Holdout,
  which = " that the search never saw",
): string {
  if (!interval) return "No holdout task got a score under both versions within the cap.";
  const range = `${percent(confidence)} interval ${signed(interval.low)} to ${signed(interval.high)}`;
  return `On ${counted(pairs.length, "task")}${which}, the score went from ${score(baselineScore)} to ${score(candidateScore)} (${signed(interval.gain)}, ${range}).`;
}

function causeOfLosses({ baseline, candidate }: Holdout["arms"]): string {
  const cause = [...candidate, ...baseline].find((rollout) => rollout.kind === "unscored")?.cause;
  return cause === "cut-off" ? "Answers were cut off: raise --max-answer-tokens." : "graded.jsonl gives each cause.";
}

export function whyUnproven(
  { arms, lost, interval, tasksToProve, cutByCap }: Holdout,
  advice = ", so keep the skill as it is",
): string {
  if (!interval) return RAISE_CAP;
  if (lost.tooMany)
    return `${counted(lost.tasks, "task")} got no score, ${lost.byCandidate} of them only under the new version, so no gain can be claimed. ${causeOfLosses(arms)}`;
  const more = cutByCap ? ` The cap left holdout tasks out. ${RAISE_CAP}` : "";
  if (tasksToProve === null && interval.gain > 0) return `One task is too few to tell.${more}`;
  const fall = interval.gain < -1e-9 ? "The fall could be chance. " : "";
  if (tasksToProve === null) return `${fall}They show no gain${advice}.${more}`;
  return `That could be chance; about ${tasksToProve} holdout tasks would tell.${more}`;
}

function comparisonInWords({ a, b }: NonNullable<RunRecord["compared"]>, holdout: Holdout | null): string {
  if (!holdout) return `Unchanged: A (${a}) and B (${b}) are the same to a model, so no task was run.`;
  const [measured, second] = [measurement(holdout, ""), `B (${b})`];
  if (holdout.verdict === "improved") return `Improved: ${second} is better than A (${a}). ${measured}`;
  if (holdout.verdict === "regressed") return `Regressed: ${second} is worse than A (${a}). ${measured}`;
  return `Unproven: the tasks cannot tell ${second} from A (${a}). ${measured} ${whyUnproven(holdout, "")}`.trim();
}

function draftInWords({ draft, verdict, holdout }: RunRecord): string {
  const [subject, other] =
    draft === "skill" ? ["the drafted skill", "having none"] : ["the skill with its new section", "the skill as it is"];
  if (!holdout) return `Invalid: ${subject} breaks a constraint, or failed your gate. Do not merge it.`;
  const measured = measurement(holdout, " that the drafter never saw");
  if (verdict === "improved") return `Improved: ${subject} is better than ${other}. ${measured}`;
  if (verdict === "regressed") return `Regressed: ${subject} is worse than ${other}. Do not merge it. ${measured}`;
  return `Unproven: the tasks cannot tell ${subject} from ${other}. ${measured} ${whyUnproven(holdout, "")}`;
}

/** The verdict and its grounds, in a few plain sentences. */
export function verdictInWords(record: RunRecord): string {
  const { verdict, holdout, search, faults, rejected, compared } = record;
  if (record.account) return record.account.summary;
  if (record.draft) return draftInWords(record);
  if (compared) return comparisonInWords(compared, holdout);
  if (verdict === "unproven" && !holdout) return ONLY_THE_GATE_TELLS;
  const decided = record.scriptRepair && !holdout ? undefined : intentVerdict(record);
  if (decided) return decided;
  if (verdict === "invalid") {
    const cause = faults.some(({ rule }) => rule === "gate") ? "failed your gate" : "breaks a constraint";
    return `Invalid: the new version ${cause}. Do not merge it.`;
  }
  if (!holdout) {
    const scored =
      search.trainScore === null ? "" : ` The skill scores ${score(search.trainScore)} on the training tasks.`;
    const tried = rejected.length > 0 ? ` It rejected ${counted(rejected.length, "proposal")}.` : "";
    return `Unchanged: there is nothing to merge.${scored} The search ended because ${search.stopped}.${tried}${search.cutByCap ? ` ${RAISE_CAP}` : ""}`;
  }
  if (verdict === "improved") return `Improved: the new version is better. ${measurement(holdout)}`;
  if (verdict === "regressed") return `Regressed: the new version is worse. Do not merge it. ${measurement(holdout)}`;
  return `Unproven: the skill was changed, but the holdout cannot tell whether it is better. ${measurement(holdout)} ${whyUnproven(holdout)}`;
}
