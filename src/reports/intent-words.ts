import { excerpt } from "../core/excerpt.ts";
import { counted, score, signed } from "./format.ts";
import {
  checksOrdinary,
  type IntentStatement,
  NOT_REPRODUCED,
  type OrdinaryCheck,
  type Reproduction,
} from "./intent-record.ts";
import type { RunRecord } from "./run-record.ts";

const FAILURES_SHOWN = 4;

/** A statement as labelled lines of plain text, for a terminal or a page. */
export function statementLines(intent: IntentStatement): [label: string, text: string][] {
  return [
    ["Intent", `${intent.name}, because ${intent.why}`],
    ...intent.approach.map((step): [string, string] => ["Approach", step]),
    ["Scope", intent.scope],
    ["Validate", intent.validation.join("; ")],
    ["Stop", `when ${intent.stop.join("; or ")}`],
  ];
}

function reproductionInWords({ tasks, failures }: Reproduction): string {
  const tried = counted(tasks, "training task");
  if (failures.length === 0) return `no failure recurred on ${tried}`;
  const shown = failures
    .slice(0, FAILURES_SHOWN)
    .map(({ statement, failed, of }) => `${excerpt(statement, 200)} (failed ${failed} of ${of})`);
  const rest = failures.length > shown.length ? [`and ${failures.length - shown.length} more`] : [];
  return `on ${tried}: ${[...shown, ...rest].join("; ")}`;
}

function ordinaryInWords({ tasks, tasks_worse, baseline_score, evolved_score, interval }: OrdinaryCheck): string {
  const range = `95% interval of the change ${signed(interval.low)} to ${signed(interval.high)}`;
  return `On what the skill already did right in ${counted(tasks, "holdout task")}, the score went from ${score(baseline_score)} to ${score(evolved_score)} (${range}), and ${tasks_worse} got worse.`;
}

/** The plan's statement, and what came of the checks that it promised. */
export function intentLines({ intent, holdout, draft }: RunRecord): [label: string, text: string][] {
  if (!intent) return [];
  const { reproduction, ordinary } = intent;
  const lines = statementLines(intent);
  if (reproduction) lines.push(["Reproduction", reproductionInWords(reproduction)]);
  const none = "The holdout showed nothing that the skill already did right, so there was nothing to compare.";
  if (holdout && !draft && checksOrdinary(intent))
    lines.push(["Ordinary tasks", ordinary ? ordinaryInWords(ordinary) : none]);
  return lines;
}

/** The verdict's grounds, where the intent's own checks decided it. */
export function intentVerdict({ intent, verdict, search, holdout }: RunRecord): string | undefined {
  const { reproduction, ordinary } = intent ?? {};
  if (verdict === "unchanged" && reproduction && search.stopped === NOT_REPRODUCED) {
    return `Unchanged: ${NOT_REPRODUCED}, so no repair was tried. With the skill as it is, ${reproductionInWords(reproduction)}. Give it tasks that show the failure, with --dataset-path or --eval-source sessiondb.`;
  }
  if (!holdout || !ordinary || ordinary.harm === "none") return undefined;
  const figures = `${ordinaryInWords(ordinary)} Over all criteria it went from ${score(holdout.baselineScore)} to ${score(holdout.candidateScore)}.`;
  if (ordinary.harm === "shown") return `Regressed: the new version harms ordinary tasks. Do not merge it. ${figures}`;
  if (holdout.verdict !== "improved") return undefined;
  return `Unproven: the new version gains overall, but may harm ordinary tasks. ${figures}`;
}
