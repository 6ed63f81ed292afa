import { InvalidArgumentError, Option } from "commander";
import { OPTIMIZERS } from "../optimizers/registry.ts";
import { DEFAULTS } from "../pipeline/options.ts";
import { INTENTS } from "../reports/intent-record.ts";
import { EVAL_SOURCES } from "../reports/run-record.ts";
import { repeatable, sessionsFlag } from "./flags.ts";

export const wholeNumber =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (value: string): number => {
    const number = /^\d+$/.test(value.trim()) ? Number(value) : Number.NaN;
    if (number >= least && number <= most) return number;
    throw new InvalidArgumentError(
      `Give a whole number, ${most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `${least} or more`}.`,
    );
  };

function dollarAmount(value: string): number {
  const amount = /^\$?\d*\.?\d+$/.test(value.trim()) ? Number(value.replace("$", "")) : 0;
  if (amount > 0) return amount;
  throw new InvalidArgumentError("Give an amount in US dollars above zero, such as 0.50.");
}

const grouped = (heading: string, options: Option[]): Option[] => options.map((option) => option.helpGroup(heading));

export const targetFlags = (): Option[] =>
  grouped("What to evolve:", [
    new Option("--skill <name|path>", "a skill's name, looked up in every host's folders, or its path"),
    new Option("--target <name|path>", "the same as --skill").conflicts("skill"),
    new Option("--file <path>", "any other prompt file, such as AGENTS.md"),
    ...searchFlags(),
  ]);

export const searchFlags = (): Option[] => [
  new Option("--skills-dir <dir>", "look for skills here instead (repeatable)").argParser(repeatable),
  new Option("--hermes-repo <dir>", "also look in this Hermes checkout (default: $HERMES_AGENT_REPO)"),
];

export const taskFlags = (): Option[] =>
  grouped("Tasks:", [
    new Option(
      "--eval-source <source>",
      "where tasks come from (default: synthetic, or golden with --dataset-path)",
    ).choices(EVAL_SOURCES),
    new Option("--dataset-path <path>", "a JSONL, CSV or evals.json file, or a folder of splits"),
    new Option("--input-column <header>", "the CSV column that holds the request"),
    new Option("--answer-column <header>", "the CSV column that holds the answer"),
    sessionsFlag(),
    new Option("--tasks <count>", `the size of a new dataset (default: ${DEFAULTS.tasks})`).argParser(
      wholeNumber(1, 1000),
    ),
    new Option(
      "--goal <text>",
      "quality (default), improve_token_efficiency, reduce_timeout, triggering, or your own words",
    ),
    new Option("--seed <number>", `a new seed is a new try (default: ${DEFAULTS.seed})`).argParser(wholeNumber(0)),
  ]);

export const providerFlags = (): Option[] => [
  new Option("--model <id>", 'one model for every role; "local" is the embedded one, which needs no key'),
  new Option("--optimizer-model <id>", "proposes edits"),
  new Option("--eval-model <id>", "answers tasks, and writes new ones"),
  new Option("--judge-model <id>", "grades answers"),
  new Option("--base-url <url>", "any OpenAI-compatible server instead of OpenRouter"),
  new Option("--key-file <path>", "read keys from this file"),
];

export const modelFlags = (): Option[] =>
  grouped("Models and spend:", [
    ...providerFlags(),
    new Option("--max-cost <usd>", `the cap on spend (default: ${DEFAULTS.maxCost} a run, 5 an audit)`).argParser(
      dollarAmount,
    ),
    new Option("--max-calls <count>", `the cap on model calls a skill (default: ${DEFAULTS.maxCalls})`).argParser(
      wholeNumber(1),
    ),
    new Option("--concurrency <count>", "the most calls at once").argParser(wholeNumber(1, 256)),
  ]);

export const optimizerFlags = (): Option[] =>
  grouped("Search and checks:", [
    new Option("--intent <intent>", "why the run is made (default: what the signals call for)").choices(INTENTS),
    new Option("--optimizer <name>", `the search (default: ${DEFAULTS.optimizer})`).choices(Object.keys(OPTIMIZERS)),
    new Option("--iterations <count>", "the most rounds of the search").argParser(wholeNumber(1)),
    new Option("--gate-command <command>", "your own check, run on a temporary copy that holds the candidate"),
    new Option("--run-tests", "run the Hermes repository's pytest on a copy that holds the candidate"),
  ]);

export const runnerFlags = (): Option[] =>
  grouped("Answers:", [
    new Option(
      "--max-answer-tokens <count>",
      "the room for one answer (default: 2048, or 256 on the embedded model)",
    ).argParser(wholeNumber(1)),
    new Option("--agent <agent>", "answer with hermes, claude, codex or any command; this really runs tools"),
    new Option(
      "--agent-timeout <seconds>",
      `the agent's time for one task (default: ${DEFAULTS.agentTimeout})`,
    ).argParser(wholeNumber(1)),
  ]);
