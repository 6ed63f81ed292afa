import type { Emit } from "../core/events.ts";
import { type Plan, summaryOf } from "../pipeline/plan.ts";
import { counted, dollars, elapsed } from "../reports/format.ts";
import { isFailed } from "../reports/run-record.ts";
import type { RunResult } from "../reports/run-result.ts";
import type { Flags } from "./options.ts";
import { planLines } from "./plan-view.ts";
import { printJson, printLines, printNote } from "./terminal.ts";

function resultLines(result: RunResult, { sides }: Plan): string[] {
  const proposed = !sides && result.verdict !== "unchanged";
  return [
    result.summary,
    "",
    `Verdict   ${result.verdict}`,
    `Report    ${result.page}`,
    ...(proposed ? [`Diff      ${result.patch}`] : []),
    ...(proposed && !isFailed(result.verdict) ? [`To adopt  run git apply on that diff in ${result.apply_in}`] : []),
    `Spent     ${dollars(result.cost_usd)}, ${counted(result.calls, "call")}, ${elapsed(result.elapsed_seconds)}`,
  ];
}

/** Prints the plan and, unless this is a dry run, the progress and the result of `run`. */
export async function showRun(
  plan: Plan,
  { dryRun, json }: Flags,
  run: (onEvent: Emit) => Promise<RunResult>,
): Promise<RunResult | undefined> {
  if (dryRun) {
    if (json) printJson(summaryOf(plan));
    else printLines([...planLines(plan), "", "This was a dry run: nothing was sent or paid."]);
    return undefined;
  }
  printNote([...planLines(plan), ""].join("\n"));
  const result = await (await import("./progress.ts")).withProgress(run);
  if (json) printJson(result);
  else printLines(resultLines(result, plan));
  return result;
}
