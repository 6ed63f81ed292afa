import { Command, Option } from "commander";
import type { DiscoverResult } from "../pipeline/discover/discover.ts";
import { DISCOVER_DEFAULTS } from "../pipeline/discover/options.ts";
import { tidyingInWords } from "../reports/discovery-record.ts";
import { counted, dollars } from "../reports/format.ts";
import { EVAL_SOURCES } from "../reports/run-record.ts";
import { EXIT, interruptSignal } from "./exit.ts";
import { dryRunFlag, jsonFlag, sessionsFlag, workspaceFlag } from "./flags.ts";
import { type Flags, optionsFrom } from "./options.ts";
import { modelFlags, runnerFlags, searchFlags, wholeNumber } from "./run-flags.ts";
import { printJson, printLines } from "./terminal.ts";

const HELP = `
Examples:
  evolve-skill discover                                     list what you keep asking for; nothing is sent
  evolve-skill discover --eval-source sessiondb --dry-run   see what would be drafted, and the estimate
  evolve-skill discover --eval-source sessiondb             draft skills, and test each against having none

Drafts, merges and retirements are proposals: evolve-skill status lists them.
Exit codes: 0 finished, 1 a draft could not be finished, 2 bad flags or input, 3 a draft is invalid or worse.`;

const KINDS_SHOWN = 20;

export const maxDraftsFlag = (): Option =>
  new Option(
    "--max-drafts <count>",
    `the most new skills to draft (default: ${DISCOVER_DEFAULTS.maxDrafts})`,
  ).argParser(wholeNumber(0, 20));

function kindLines({ kinds, conversations }: DiscoverResult): string[] {
  const read = `Read ${counted(conversations, "conversation")}`;
  if (kinds.length === 0) return [`${read}. No request keeps coming up without a skill.`];
  const newsFirst = kinds.toSorted((a, b) => Number(a.outcome === "settled") - Number(b.outcome === "settled"));
  return [
    `${read}. These keep coming up without a skill:`,
    "",
    ...newsFirst
      .slice(0, KINDS_SHOWN)
      .flatMap(({ times, example, summary, error, folder }) => [
        `${String(times).padStart(4)} times  ${example.replace(/\s+/g, " ")}`,
        ...[summary, error, folder].flatMap((line) => (line ? `            ${line}` : [])),
      ]),
    ...(kinds.length > KINDS_SHOWN ? [`and ${kinds.length - KINDS_SHOWN} more, which --json lists`] : []),
  ];
}

function closingLines(result: DiscoverResult): string[] {
  const { dry_run, held_back, sends, estimate_usd, cap_usd, cost_usd, calls, kinds, tidying } = result;
  const estimate =
    estimate_usd !== null &&
    `A draft and its test cost about ${dollars(estimate_usd)}; the cap is ${dollars(cap_usd)}.`;
  const proposed = [...kinds, ...tidying].some(({ folder }) => folder);
  return [
    held_back,
    (dry_run || held_back) && estimate,
    dry_run && sends,
    dry_run && "This was a dry run: nothing was sent, paid or proposed.",
    calls > 0 && `Spent ${dollars(cost_usd)} on ${counted(calls, "call")}.`,
    proposed &&
      "No skill was touched. Each folder has a report and a patch; evolve-skill status lists those to review.",
  ].flatMap((line) => line || []);
}

function exitCodeOf({ kinds }: DiscoverResult): number {
  const outcomes = kinds.map(({ outcome }) => outcome);
  if (outcomes.includes("failed")) return EXIT.failed;
  return outcomes.includes("invalid") || outcomes.includes("regressed") ? EXIT.rejected : EXIT.finished;
}

async function discoverAction(flags: Flags): Promise<void> {
  const { discover } = await import("../pipeline/discover/discover.ts");
  const options = { ...optionsFrom(flags), signal: interruptSignal() };
  const result = flags.dryRun
    ? await discover(options)
    : await (await import("./progress.ts")).withProgress((onEvent) => discover({ ...options, onEvent }));
  const tidying = result.tidying.flatMap((each) => [tidyingInWords(each), `  ${each.folder ?? each.path}`]);
  const parts = [kindLines(result), tidying, closingLines(result)].filter((lines) => lines.length > 0);
  if (flags.json) printJson(result);
  else printLines(parts.flatMap((lines, index) => (index > 0 ? ["", ...lines] : lines)));
  process.exitCode = exitCodeOf(result);
}

export function discoverCommand(): Command {
  const command = new Command("discover")
    .description("draft skills for requests that keep coming up; propose merges and retirements")
    .addHelpText("after", HELP);
  for (const flag of [
    new Option("--eval-source <source>", "sessiondb lets requests go to the provider, which drafting needs").choices(
      EVAL_SOURCES,
    ),
    maxDraftsFlag(),
    new Option("--tasks <count>", `the tasks that test a draft (default: ${DISCOVER_DEFAULTS.tasks})`).argParser(
      wholeNumber(2, 1000),
    ),
    new Option("--gate-command <command>", "your own check, run on a temporary copy; lets a draft have a script"),
    sessionsFlag(),
    dryRunFlag(),
    workspaceFlag(),
    jsonFlag(),
    ...searchFlags(),
    ...modelFlags(),
    ...runnerFlags(),
  ]) {
    command.addOption(flag);
  }
  return command.action(discoverAction);
}
