import { Command } from "commander";
import { vi } from "vitest";
import { auditFlags } from "../../src/cli/audit-flags.ts";
import { dryRunFlag } from "../../src/cli/flags.ts";
import { optionsFrom } from "../../src/cli/options.ts";
import { modelFlags, optimizerFlags, runnerFlags, targetFlags, taskFlags } from "../../src/cli/run-flags.ts";

/**
 * Calls what a command calls, with its flags, its home and its bare environment, and gives what `--json` would print.
 * Starting a process takes most of a small run's time, so tests start one only for what it prints or how it ends.
 */
export async function inProcess(home: string, work: (options) => Promise<unknown>, flags: string[]) {
  const command = new Command().exitOverride();
  const known = [dryRunFlag, targetFlags, taskFlags, modelFlags, optimizerFlags, runnerFlags, auditFlags];
  for (const flag of known.flatMap((each) => each())) command.addOption(flag);
  const options = optionsFrom(command.parse(flags, { from: "user" }).opts());

  const folder = process.cwd();
  for (const name of Object.keys(process.env)) if (name !== "PATH") vi.stubEnv(name, undefined);
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, home);
  process.chdir(home);
  try {
    return JSON.parse(JSON.stringify(await work(options)));
  } finally {
    process.chdir(folder);
    vi.unstubAllEnvs();
  }
}
