import { planEvolve } from "../pipeline/plan.ts";
import { isFailed } from "../reports/run-record.ts";
import { EXIT, interruptSignal } from "./exit.ts";
import { type Flags, optionsFrom } from "./options.ts";
import { showRun } from "./run-view.ts";

export async function evolveAction(flags: Flags): Promise<void> {
  const plan = await planEvolve(optionsFrom(flags));
  const result = await showRun(plan, flags, async (onEvent) => {
    const { runPlan } = await import("../pipeline/evolve.ts");
    return runPlan({ ...plan, settings: { ...plan.settings, onEvent, signal: interruptSignal() } });
  });
  if (result && isFailed(result.verdict)) process.exitCode = EXIT.rejected;
}
