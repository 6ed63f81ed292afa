import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { UsageError } from "../core/errors.ts";
import { workspaceAt } from "../core/workspace.ts";
import { endpointAt, findKey, KEY_VARIABLES } from "../models/endpoint.ts";
import { hasProvider } from "../models/settings.ts";
import { AUDIT_DEFAULTS } from "../pipeline/audit/options.ts";
import { findStores } from "../sessions/stores.ts";
import { expandPath } from "../skills/paths.ts";
import { searchRoots } from "../skills/roots.ts";
import { takesPath } from "./flags.ts";
import { type Flags, optionsFrom } from "./options.ts";
import type { PassedFlag } from "./schedule.ts";

/** An audit, with all that it needs to run where nothing is inherited. */
export interface Job {
  everyDays: number;
  /** A project's own skills are found from the working folder. */
  folder: string;
  env: Record<string, string>;
  command: string[];
}

/** Variables that place the hosts' folders, the caches and the way to the provider. */
const CARRIED =
  /^(?:HERMES_(?:HOME|AGENT_REPO)|CLAUDE_CONFIG_DIR|CODEX_HOME|COPILOT_(?:HOME|SKILLS_DIRS)|OPENCLAW_(?:HOME|PROFILE|\w+_DIR|CONFIG_PATH)|XDG_CACHE_HOME|HF_ENDPOINT|EVOLVE_SKILL_TIMEOUT|OPENAI_BASE_URL|NODE_EXTRA_CA_CERTS|TZ|(?:HTTPS?|NO)_PROXY|(?:https?|no)_proxy)$/;

const HOW_TO_SAVE = [
  "Put the key in a file that only you can read (chmod 600), and pass it with --key-file.",
  "To schedule assessment only, which needs no key, pass --dry-run.",
].join("\n");

/** Checks for a key as the job will: without this shell's variables. Returns warnings. */
async function checkKey(flags: Flags): Promise<string[]> {
  const { keyFile, baseUrl } = flags;
  const endpoint = endpointAt(baseUrl);
  const serverWantsKey = endpoint.kind === "other" && (await findKey(endpoint, undefined)) !== undefined;
  for (const variable of Object.values(KEY_VARIABLES)) delete process.env[variable];

  if (keyFile === undefined) {
    if (!serverWantsKey && (await hasProvider(flags))) return [];
    throw new UsageError("A scheduled audit cannot see a key in your shell, so it needs a key file.", {
      hint: HOW_TO_SAVE,
    });
  }
  if ((await findKey(endpoint, keyFile)) === undefined) {
    throw new UsageError(`${keyFile} has no key for ${endpoint.url} (${KEY_VARIABLES[endpoint.kind]}).`, {
      hint: HOW_TO_SAVE,
    });
  }
  const exposed = process.platform !== "win32" && (statSync(keyFile).mode & 0o077) !== 0;
  return exposed ? [`Other users can read ${keyFile}. Make it private with chmod 600.`] : [];
}

function environmentFor({ notifyCommand, gateCommand, agent, runTests }: Flags): {
  env: Job["env"];
  withheld: string[];
} {
  const { PATH = "", SHELL = "/bin/sh" } = process.env;
  const carried = Object.entries(process.env).flatMap(([name, value]) =>
    value && CARRIED.test(name) ? { name, value } : [],
  );
  const withheld = carried.filter(({ value }) => /^(?:\w+:\/\/)?[^/@]+@/.test(value)).map(({ name }) => name);
  // Cron limits a line's length, so the user's whole PATH goes in only when their own commands will be run.
  const shell = notifyCommand || gateCommand || agent || runTests ? { PATH, SHELL } : undefined;
  const env = {
    HOME: homedir(),
    ...(shell ?? { PATH: [...new Set([dirname(process.execPath), "/usr/bin", "/bin"])].join(":") }),
    ...Object.fromEntries(
      carried.filter(({ name }) => !withheld.includes(name)).map(({ name, value }) => [name, value]),
    ),
  };
  return { env, withheld };
}

function argumentsOf({ option, value }: PassedFlag): string[] {
  const flag = `--${option.name()}`;
  return value === undefined ? [flag] : [flag, takesPath(option) ? expandPath(value) : value];
}

/** Settings from the config file are left there: the audit reads that file on each run. */
export async function scheduledJob(
  flags: Flags,
  passed: PassedFlag[],
  everyDays: number,
): Promise<{ job: Job; warnings: string[] }> {
  // A mistyped folder is better found now than by a job that nobody watches.
  searchRoots(optionsFrom(flags));
  if (flags.sessions) findStores(flags.sessions);
  endpointAt(flags.baseUrl);
  const warnings = flags.dryRun ? [] : await checkKey(flags);

  const script = realpathSync(process.argv[1] ?? "");
  if (/\/(?:_npx|dlx)\//.test(script))
    warnings.push(`${script} is in a cache that may be emptied. Install evolve-skill first.`);
  const { env, withheld } = environmentFor(flags);
  warnings.push(
    ...withheld.map((name) => `${name} holds a password, so it was left out. Set it where the job can see it.`),
  );

  const window = everyDays > AUDIT_DEFAULTS.days && flags.since === undefined ? ["--since", `${everyDays}d`] : [];
  const workspace = ["--workspace", workspaceAt(flags.workspace).root];
  const command = [process.execPath, script, "--audit-all", ...workspace, ...window, ...passed.flatMap(argumentsOf)];
  const job = { everyDays, folder: process.cwd(), env, command };
  if ([job.folder, ...command, ...Object.values(env)].some((word) => /\p{Cc}/u.test(word))) {
    throw new UsageError("A schedule cannot hold a line break or a control character.", {
      hint: "Put a command of several lines in a script, and name the script.",
    });
  }
  return { job, warnings };
}
