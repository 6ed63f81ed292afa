import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { UsageError } from "../core/errors.ts";
import { configPath, namedWorkspace } from "../core/workspace.ts";
import { auditAllFlag, auditFlags } from "./audit-flags.ts";
import { compareCommand } from "./compare.ts";
import { datasetCommand } from "./dataset.ts";
import { discoverCommand } from "./discover.ts";
import { doctorCommand } from "./doctor.ts";
import { reportFailure } from "./exit.ts";
import { dryRunFlag, jsonFlag, workspaceFlag } from "./flags.ts";
import { initCommand } from "./init.ts";
import { lessonsCommand } from "./lessons.ts";
import type { Flags } from "./options.ts";
import { QUICK_COMMANDS } from "./quick-commands.ts";
import { modelFlags, optimizerFlags, runnerFlags, targetFlags, taskFlags } from "./run-flags.ts";
import { scheduleCommand } from "./schedule.ts";
import { sessionsCommand } from "./sessions.ts";
import { statusCommand } from "./status.ts";

const EXAMPLES = `
Examples:
  evolve-skill --skill daily-news --dry-run                  see the plan and the estimate, for free
  evolve-skill --skill daily-news                            evolve it on synthetic tasks
  evolve-skill --skill ./my-skill --dataset-path tasks.csv   evolve it on your own tasks
  evolve-skill --skill daily-news --goal triggering          have it picked for the right requests
  evolve-skill --audit-all --dry-run                         see which skills are sick, for free

Any flag can also be set in the workspace's evolve-skill.yaml, as "max-cost: 1".

Exit codes: 0 finished, 1 the provider or the program failed, 2 bad flags or input,
3 evolved_FAILED.md was written, 130 interrupted.`;

async function loadConfig(program: Command, command: Command): Promise<void> {
  // It takes no setting, and may be about to replace a workspace whose file is broken.
  if (command.name() === "init") return;
  const named = namedWorkspace(command.getOptionValue("workspace"));
  const path = configPath(named);
  if (path) await (await import("./config.ts")).applyConfig(path, program, command, Boolean(named));
}

/** Commander would give these to the main command, where nothing reads them: `--dry-run dataset` would pay. */
function refuseEarlyFlags(program: Command, command: Command): void {
  const early = program.options.find((option) => program.getOptionValueSource(option.attributeName()) === "cli");
  if (!early) return;
  throw new UsageError(`${early.long} comes before "${command.name()}".`, {
    hint: `Put the command first: evolve-skill ${command.name()} ${early.long}`,
  });
}

async function run(flags: Flags, command: Command): Promise<void> {
  if (flags.auditAll) return (await import("./audit.ts")).auditAction(flags);
  const stray = auditFlags().find((option) => command.getOptionValueSource(option.attributeName()) === "cli");
  if (stray) throw new UsageError(`${stray.long} is for an audit.`, { hint: "Add --audit-all, or leave it out." });
  return (await import("./evolve.ts")).evolveAction(flags);
}

const program = new Command("evolve-skill")
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .exitOverride()
  .showHelpAfterError("Run evolve-skill --help for the flags and examples.")
  .addHelpText("after", EXAMPLES)
  .hook("preSubcommand", refuseEarlyFlags)
  .hook("preAction", loadConfig)
  .action(run);

for (const flag of [
  dryRunFlag(),
  workspaceFlag(),
  jsonFlag(),
  ...targetFlags(),
  ...taskFlags(),
  ...modelFlags(),
  ...optimizerFlags(),
  ...runnerFlags(),
  auditAllFlag(),
  ...auditFlags(),
]) {
  program.addOption(flag);
}
for (const command of [
  initCommand(),
  doctorCommand(),
  compareCommand(),
  discoverCommand(),
  datasetCommand(),
  sessionsCommand(),
  statusCommand(),
  ...[...QUICK_COMMANDS.values()].map((command) => command()),
  lessonsCommand(),
  scheduleCommand(),
]) {
  program.addCommand(command.copyInheritedSettings(program));
}

try {
  await program.parseAsync();
} catch (error) {
  const setInConfig = [program, ...program.commands].some((command) => command.getOptionValue("json") === true);
  process.exitCode = reportFailure(error, process.argv.includes("--json") || setInConfig);
}
