import { Command } from "commander";
import { jsonFlag } from "./flags.ts";
import { printJson, printLines } from "./terminal.ts";

const HELP = `
Examples:
  evolve-skill init ~/skill-lab

It changes no setting of your agents and no crontab: it prints what to add.`;

async function initAction(folder: string, flags: { json?: boolean }): Promise<void> {
  const [{ setUpWorkspace }, { setupSteps }] = await Promise.all([
    import("../pipeline/init.ts"),
    import("./setup-steps.ts"),
  ]);
  const done = await setUpWorkspace(folder);
  const steps = await setupSteps(done.workspace);
  if (flags.json) return printJson({ ...done, steps });
  printLines([
    `Workspace ${done.workspace}`,
    `Settings  ${done.settings}`,
    `Every command now uses this workspace, from any folder${done.replaced ? `, instead of ${done.replaced}` : ""}.`,
    ...steps.flatMap(({ title, text }) => ["", `${title}:`, text.replace(/^/gm, "  ")]),
    "",
    "Then check it all with: evolve-skill doctor",
  ]);
}

export function initCommand(): Command {
  return new Command("init")
    .description("set up a workspace that every command and hook uses, and print the hook and schedule to add")
    .argument("[folder]", "where datasets/, output/ and evolution/ go", ".")
    .addOption(jsonFlag())
    .addHelpText("after", HELP)
    .action(initAction);
}
