import { Command, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { reportFailure } from "./exit.ts";
import { jsonFlag, workspaceFlag } from "./flags.ts";
import type { Flags } from "./options.ts";
import { modelFlags, optimizerFlags, targetFlags, taskFlags } from "./run-flags.ts";

const EXAMPLES = `
Examples:
  evolve-skill --skill daily-news --dry-run                  see the plan and the estimate, for free
  evolve-skill --skill daily-news                            evolve it on synthetic tasks
  evolve-skill --skill ./my-skill --dataset-path tasks.csv   evolve it on your own tasks

Exit codes: 0 finished, 1 the provider or the program failed, 2 bad flags or input,
3 evolved_FAILED.md was written, 130 interrupted.`;

const program = new Command("evolve-skill")
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .exitOverride()
  .showHelpAfterError("Run evolve-skill --help for the flags and examples.")
  .addHelpText("after", EXAMPLES)
  .action(async (flags: Flags) => (await import("./evolve.ts")).evolveAction(flags));

const dryRunFlag = new Option("--dry-run", "find, check and plan, with no network and no key");
for (const flag of [
  dryRunFlag,
  workspaceFlag(),
  jsonFlag(),
  ...targetFlags(),
  ...taskFlags(),
  ...modelFlags(),
  ...optimizerFlags(),
]) {
  program.addOption(flag);
}

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error, process.argv.includes("--json"));
}
