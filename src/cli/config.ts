import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { type Command, InvalidArgumentError, type Option } from "commander";
import { UsageError } from "../core/errors.ts";
import { THRESHOLDS, type Thresholds } from "../health/thresholds.ts";
import { expandPath } from "../skills/paths.ts";
import { SINGLE_RUN_FLAGS } from "./audit-flags.ts";
import { readMapping, settingsIn } from "./config-file.ts";
import { repeatable, takesPath } from "./flags.ts";
import { QUICK_COMMANDS } from "./quick-commands.ts";
import { wholeNumber } from "./run-flags.ts";

const NOT_SETTINGS = ["workspace", "version", "dismiss", "export", "import", "repair"];
const BOOLEANS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };
const TARGETS = ["skill", "target", "file", "audit-all"];

/** A flag that also overrides these settings, which would otherwise beat it or clash with it. */
const OVERRIDES: Record<string, string[]> = {
  ...Object.fromEntries(TARGETS.map((target) => [target, TARGETS])),
  model: ["optimizer-model", "eval-model", "judge-model"],
  "dataset-path": ["eval-source"],
};

/** These run a command, or decide where keys and conversations go. A cloned repository must not set them unasked. */
const GUARDED = ["gate-command", "run-tests", "agent", "notify-command", "base-url", "key-file"];
const isGuarded = (name: string, value: unknown): boolean =>
  (GUARDED.includes(name) && value !== false) || (name === "eval-source" && value === "sessiondb");

function single(value: unknown): string {
  if (typeof value === "string") return value.trim();
  throw new InvalidArgumentError("Give one value, not a list or a mapping.");
}

function parsedSetting(option: Option, value: unknown, folder: string): unknown {
  if (option.isBoolean()) {
    const truth = BOOLEANS[single(value).toLowerCase()];
    if (typeof truth !== "boolean") throw new InvalidArgumentError("Give true or false.");
    return truth;
  }
  const placed = (text: string): string => {
    const isPath = takesPath(option) || (option.flags.endsWith("|path>") && /^[.~]|\.md$|[\\/]/i.test(text));
    // `category/name` is a skill's name, unless such a folder is there.
    return isPath && (takesPath(option) || existsSync(expandPath(text, folder))) ? expandPath(text, folder) : text;
  };
  if (option.parseArg === repeatable) return [value].flat().map((item) => placed(single(item)));
  const text = placed(single(value));
  return option.parseArg ? option.parseArg(text, undefined) : text;
}

function share(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 1, such as 0.6.");
}

function checked<T>(where: string, name: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    throw new UsageError(`${where}: the value of "${name}" is not valid.`, { hint: error.message });
  }
}

function thresholdsFrom(mapping: unknown, where: string): Partial<Thresholds> {
  const entries = [...settingsIn(mapping, Object.keys(THRESHOLDS), where)].map(([name, value]) => {
    const parse = name === "low_quality" || name === "overlap" ? share : wholeNumber(1);
    return [name, checked(where, name, () => parse(single(value)))];
  });
  return Object.fromEntries(entries);
}

/** The one setting that `record` takes. */
export async function thresholdsIn(path: string): Promise<Partial<Thresholds>> {
  const mapping = await readMapping(path);
  const [, raw] = [...(mapping instanceof Map ? mapping : [])].find(([key]) => /^thresholds$/i.test(key)) ?? [];
  return raw ? thresholdsFrom(raw, `${path}, under thresholds`) : {};
}

function refuseGuarded(path: string, name: string): never {
  throw new UsageError(`${path} sets "${name}", which can run a command or send your data elsewhere.`, {
    hint: "Read the file. If you trust it, name its folder: pass --workspace . or run evolve-skill init.",
  });
}

/** Fills in, from the workspace's config file, each of the command's settings that no flag gave. */
export async function applyConfig(path: string, program: Command, command: Command, trusted: boolean): Promise<void> {
  const configurable = [program, ...program.commands].filter((each) => !QUICK_COMMANDS.has(each.name()));
  const everyOption = configurable.flatMap(({ options }) => options);
  const known = [...new Set(everyOption.map((option) => option.name()))].filter((name) => !NOT_SETTINGS.includes(name));
  const settings = settingsIn(await readMapping(path), [...known, "thresholds"], path);

  const given = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === "cli");
  const overridden = given.flatMap((option) => [option.name(), ...(OVERRIDES[option.name()] ?? [])]);
  for (const [name, raw] of settings) {
    const own = command.options.find((option) => option.name() === name);
    const option = own ?? everyOption.find((each) => each.name() === name);
    if (!option) {
      command.setOptionValueWithSource(name, thresholdsFrom(raw, `${path}, under thresholds`), "config");
      continue;
    }
    const value = checked(path, name, () => parsedSetting(option, raw, dirname(path)));
    const unwanted = command.getOptionValue("auditAll") && SINGLE_RUN_FLAGS.includes(option.attributeName());
    if (!own || unwanted || overridden.includes(name)) continue;
    if (!trusted && isGuarded(name, value)) refuseGuarded(path, name);
    command.setOptionValueWithSource(option.attributeName(), value, "config");
  }
}
