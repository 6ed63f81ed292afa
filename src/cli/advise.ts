import { Command } from "commander";
import type { Advice, AdviseOptions } from "../pipeline/everyday/advise.ts";
import { examples, jsonFlag, workspaceFlag } from "./flags.ts";
import { printJson, printLines } from "./terminal.ts";

const listed = (heading: string, items: string[]): string[] =>
  items.length > 0 ? [heading, ...items.map((item) => `  - ${item}`)] : [];

const adviceLines = ({ avoid, recommend, insights, more }: Advice): string[] => [
  ...listed("Avoid:", avoid),
  ...listed("Recommended:", recommend),
  ...listed("Insights:", insights),
  ...(more ? [`${more} more with --all.`] : []),
];

function printAdvice(lines: string[], about: string): void {
  printLines(lines.length > 0 ? lines : [`No advice${about} yet. It comes when a record repeats.`]);
}

async function adviseAction(name: string | undefined, flags: AdviseOptions & { json?: boolean }): Promise<void> {
  const { advise, adviseAll } = await import("../pipeline/everyday/advise.ts");
  if (name === undefined) {
    const names = adviseAll(flags);
    const lines = names.flatMap((each) => [each.name, ...adviceLines(each).map((line) => `  ${line}`)]);
    return flags.json ? printJson({ names }) : printAdvice(lines, "");
  }
  const advice = await advise(name, flags);
  if (flags.json) return printJson(advice);
  printAdvice(adviceLines(advice), ` for ${name}`);
  if (advice.genome) printLines([`Genome ${advice.genome.name}: ${advice.genome.advice.join(" ")}`]);
}

export function adviseCommand(): Command {
  return new Command("advise")
    .description("say what to avoid and what has worked, from earlier records and corrections")
    .addHelpText("after", examples("advise daily-news", `advise deploy --for "roll back the database" --json`))
    .argument("[name]", "a skill, or any kind of task (default: all that have advice)")
    .option("--for <task>", "also give older advice that bears on this task")
    .option("--all", "give all the advice, however old")
    .addOption(workspaceFlag())
    .addOption(jsonFlag())
    .action(adviseAction);
}
