import { InvalidArgumentError, Option } from "commander";
import { AUDIT_DEFAULTS, type Shard } from "../pipeline/audit/options.ts";
import { DEFAULT_STRATEGY, STRATEGIES } from "../pipeline/audit/strategy.ts";
import { maxDraftsFlag } from "./discover.ts";
import { duration } from "./flags.ts";
import { wholeNumber } from "./run-flags.ts";

/** Flags that describe one skill's run. An audit decides these for each skill. */
export const SINGLE_RUN_FLAGS = ["skill", "target", "file", "datasetPath", "inputColumn", "answerColumn", "goal"];

function shard(value: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,4})\s*\/\s*(\d{1,4})$/.exec(value.trim())?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("Give the part and the number of parts, counting from 1, such as 2/4.");
}

export const auditAllFlag = (): Option =>
  new Option("--audit-all", "assess every skill for free, then evolve the worst under one cap")
    .conflicts(SINGLE_RUN_FLAGS)
    .helpGroup("Audit:");

export const auditFlags = (): Option[] =>
  [
    new Option("--since <age>", `the period to assess (default: ${AUDIT_DEFAULTS.days}d)`).argParser(duration),
    new Option("--top <count>", `the most skills to evolve (default: ${AUDIT_DEFAULTS.top})`).argParser(wholeNumber(1)),
    new Option("--strategy <name>", `what comes first (default: ${DEFAULT_STRATEGY})`).choices(Object.keys(STRATEGIES)),
    new Option("--cycles <count>", "go round up to this often, under the one cap, until nothing is gained").argParser(
      wholeNumber(1, 100),
    ),
    maxDraftsFlag(),
    new Option("--shard <I/N>", "audit one part of the library, with that part of the cap").argParser(shard),
    new Option("--notify-command <command>", "gets the summary on its standard input"),
  ].map((option) => option.helpGroup("Audit:"));
