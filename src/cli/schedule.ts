import { Command, InvalidArgumentError, Option } from "commander";
import { auditFlags, SINGLE_RUN_FLAGS } from "./audit-flags.ts";
import { duration, examples, jsonFlag, workspaceFlag } from "./flags.ts";
import type { Flags } from "./options.ts";
import { modelFlags, optimizerFlags, runnerFlags, searchFlags, taskFlags } from "./run-flags.ts";
import { printJson, printLines, printNote } from "./terminal.ts";

interface ScheduleFlags extends Flags {
  /** In days. */
  every?: number;
  systemd?: boolean;
}

/** A flag to hand on to the audit, with its value as it was typed. */
export interface PassedFlag {
  option: Option;
  value: string | undefined;
}

function wholeDays(value: string): number {
  const days = duration(value) / duration("1d");
  if (Number.isInteger(days) && days <= 365) return days;
  throw new InvalidArgumentError("Give whole days or weeks, up to a year, such as 3d or 2w.");
}

async function printSchedule(flags: ScheduleFlags, passed: PassedFlag[]): Promise<void> {
  const { scheduledJob } = await import("./schedule-job.ts");
  const { cronLine, systemdUnits } = await import("./schedule-formats.ts");
  const { job, warnings } = await scheduledJob(flags, passed, flags.every ?? 7);
  if (flags.systemd) {
    const units = systemdUnits(job, new Date());
    if (flags.json) printJson(units);
    else
      printLines(Object.entries(units).map(([kind, text]) => `# ~/.config/systemd/user/evolve-skill.${kind}\n${text}`));
    printNote("Save the two files, then run: systemctl --user enable --now evolve-skill.timer");
  } else {
    const cron = cronLine(job, new Date());
    if (flags.json) printJson({ cron });
    else printLines([cron]);
    if (Buffer.byteLength(cron) > 998) {
      warnings.push("Some crons refuse a line this long. Move flags to evolve-skill.yaml, or use --systemd.");
    }
    printNote("Add that line with: crontab -e");
  }
  for (const warning of warnings) printNote(`Warning: ${warning}`);
}

export function scheduleCommand(): Command {
  const command = new Command("schedule")
    .description("print a crontab line or a systemd timer for the audit; it installs nothing")
    .addHelpText(
      "after",
      examples(
        "schedule --key-file ~/.config/evolve-skill/key --max-cost 3",
        "schedule --dry-run --every 3d --systemd",
      ),
    )
    .option("--every <period>", "how often, such as 3d or 2w (default: weekly)", wholeDays)
    .option("--systemd", "print a systemd service and timer instead of a crontab line")
    .addOption(workspaceFlag())
    .addOption(jsonFlag());
  const passed: PassedFlag[] = [];
  const assessOnly = new Option("--dry-run", "schedule assessment only, which needs no key");
  for (const option of [
    assessOnly,
    ...searchFlags(),
    ...auditFlags(),
    ...taskFlags(),
    ...modelFlags(),
    ...optimizerFlags(),
    ...runnerFlags(),
  ]) {
    if (SINGLE_RUN_FLAGS.includes(option.attributeName())) continue;
    command.addOption(option).on(`option:${option.name()}`, (value?: string) => passed.push({ option, value }));
  }
  return command.action((flags: ScheduleFlags) => printSchedule(flags, passed));
}
