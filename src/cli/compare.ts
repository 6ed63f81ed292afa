import { Command, Option } from "commander";
import { isFailed } from "../reports/run-record.ts";
import type { ComparisonResult } from "../reports/run-result.ts";
import { EXIT, interruptSignal } from "./exit.ts";
import { dryRunFlag, jsonFlag, workspaceFlag } from "./flags.ts";
import { type Flags, optionsFrom } from "./options.ts";
import { modelFlags, runnerFlags, searchFlags, taskFlags } from "./run-flags.ts";

const HELP = `
Examples:
  evolve-skill compare daily-news ./my-edit.md           is my edit better?
  evolve-skill compare none daily-news                   does the skill beat having none?
  evolve-skill compare daily-news --versus-model z-ai/glm-5.3-flash

Exit codes: 0 B is not shown to be worse, 3 it is worse (with --require-gain, not shown to be better),
1 too few tasks got a score to tell.`;

type CompareFlags = Flags & { requireGain?: boolean };

const INCONCLUSIVE =
  "Too few tasks got a score for a loss to show, so B does not pass. Raise the cap, add tasks, or pass --all-tasks.";

function exitCodeOf({ verdict, conclusive }: ComparisonResult, requireGain = false): number {
  if (isFailed(verdict)) return EXIT.rejected;
  if (!conclusive) return EXIT.failed;
  return requireGain && verdict !== "improved" ? EXIT.rejected : EXIT.finished;
}

async function compareAction(a: string, b: string | undefined, flags: CompareFlags): Promise<void> {
  const [{ planComparison }, { showRun }] = await Promise.all([
    import("../pipeline/compare-plan.ts"),
    import("./run-view.ts"),
  ]);
  const plan = await planComparison({ ...optionsFrom(flags), a, b });
  await showRun(plan, flags, async (onEvent) => {
    const { runComparison } = await import("../pipeline/compare.ts");
    const result = await runComparison({ ...plan, settings: { ...plan.settings, onEvent, signal: interruptSignal() } });
    if (!result.conclusive) onEvent({ type: "notice", message: INCONCLUSIVE });
    process.exitCode = exitCodeOf(result, flags.requireGain);
    return result;
  });
}

export function compareCommand(): Command {
  const command = new Command("compare")
    .description("test whether B is better than A: a hand edit, another model, or no skill")
    .argument("<A>", 'a skill\'s name or folder, a file that holds a version of it, or "none"')
    .argument("[B]", "the same (default: A, for --versus-model)")
    .addHelpText("after", HELP);
  for (const flag of [
    new Option("--versus-model <id>", "answers for B, while --eval-model answers for A"),
    new Option("--require-gain", "fail unless B is shown to be better"),
    new Option("--all-tasks", "use more than the holdout; only if neither side was tuned on these tasks"),
    dryRunFlag(),
    workspaceFlag(),
    jsonFlag(),
    ...searchFlags(),
    ...taskFlags(),
    ...modelFlags(),
    ...runnerFlags(),
  ]) {
    command.addOption(flag);
  }
  return command.action(compareAction);
}
