import { Command, Option } from "commander";
import type { Checkup } from "../pipeline/doctor/checkup.ts";
import { counted } from "../reports/format.ts";
import { EXIT, interruptSignal } from "./exit.ts";
import { jsonFlag, sessionsFlag, workspaceFlag } from "./flags.ts";
import { type Flags, optionsFrom } from "./options.ts";
import { providerFlags, searchFlags } from "./run-flags.ts";
import { printJson, printLines } from "./terminal.ts";

const PROBLEMS_SHOWN = 10;

const HELP = `
Examples:
  evolve-skill doctor            makes one short call to each model, for less than a cent
  evolve-skill doctor --repair   also rebuilds derived files, and writes proposals to output/_doctor/

It exits with 1 when it finds a problem.`;

function checkupLines({ area, summary, problems }: Checkup): string[] {
  const more = problems.length - PROBLEMS_SHOWN;
  return [
    `${area.padEnd(10)}${problems.length > 0 ? counted(problems.length, "problem") : "ok"}: ${summary}`,
    ...problems
      .slice(0, PROBLEMS_SHOWN)
      .flatMap(({ where, message, remedy }) => [`  ${where}`, `${message}\n${remedy}`.replace(/^/gm, "    ")]),
    ...(more > 0 ? [`  and ${more} more, which --json and --repair list`] : []),
  ];
}

async function doctorAction(flags: Flags & { repair?: boolean }): Promise<void> {
  const { diagnose } = await import("../pipeline/doctor/doctor.ts");
  const diagnosis = await diagnose({ ...optionsFrom(flags), signal: interruptSignal() });
  const { workspace, checkups, rebuilt, proposals } = diagnosis;
  if (checkups.some(({ problems }) => problems.length > 0)) process.exitCode = EXIT.failed;
  if (flags.json) return printJson(diagnosis);
  printLines([
    `workspace ${workspace}`,
    ...checkups.flatMap(checkupLines),
    ...rebuilt.map((path) => `rebuilt   ${path}`),
    ...(proposals ? [`proposals ${proposals}`] : []),
  ]);
}

export function doctorCommand(): Command {
  const command = new Command("doctor")
    .description("check the key, the models, the stores, the journal, the skills and their scripts")
    .addHelpText("after", HELP);
  for (const flag of [
    new Option("--repair", "rebuild the derived files, and write proposals for the rest"),
    new Option("--dry-run", "call no model"),
    workspaceFlag(),
    jsonFlag(),
    sessionsFlag(),
    ...searchFlags(),
    ...providerFlags(),
  ]) {
    command.addOption(flag);
  }
  return command.action(doctorAction);
}
