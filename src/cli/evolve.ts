import { planEvolve, summaryOf } from "../pipeline/plan.ts";
import type { RunResult } from "../pipeline/result.ts";
import { counted, dollars, elapsed } from "../reports/format.ts";
import { isFailed } from "../reports/run-record.ts";
import { EXIT, interruptSignal } from "./exit.ts";
import { type Flags, optionsFrom } from "./options.ts";
import { planLines } from "./plan-view.ts";
import { printJson, printLines, printNote } from "./terminal.ts";

function resultLines(result: RunResult): string[] {
  const changed = result.verdict !== "unchanged";
  return [
    result.summary,
    "",
    `Verdict   ${result.verdict}`,
    `Report    ${result.report}`,
    ...(changed ? [`Diff      ${result.patch}`] : []),
    ...(changed && !isFailed(result.verdict) ? [`To adopt  run git apply on that diff in ${result.apply_in}`] : []),
    `Spent     ${dollars(result.cost_usd)}, ${counted(result.calls, "call")}, ${elapsed(result.elapsed_seconds)}`,
  ];
}

export async function evolveAction(flags: Flags): Promise<void> {
  const plan = await planEvolve(optionsFrom(flags));
  if (flags.dryRun) {
    return flags.json
      ? printJson(summaryOf(plan))
      : printLines([...planLines(plan), "", "This was a dry run: nothing was sent or paid."]);
  }
  printNote([...planLines(plan), ""].join("\n"));
  const [{ runPlan }, { withProgress }] = await Promise.all([import("../pipeline/evolve.ts"), import("./progress.ts")]);
  const result = await withProgress((onEvent) =>
    runPlan({ ...plan, settings: { ...plan.settings, onEvent, signal: interruptSignal() } }),
  );
  if (flags.json) printJson(result);
  else printLines(resultLines(result));
  process.exitCode = isFailed(result.verdict) ? EXIT.rejected : EXIT.finished;
}
