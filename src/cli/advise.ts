import { Command } from "commander";
import type { AdviseOptions } from "../pipeline/everyday/advise.ts";
import { examples, jsonFlag, workspaceFlag } from "./flags.ts";
import { printJson, printLines } from "./terminal.ts";

const listed = (heading: string, items: string[]): string[] =>
  items.length > 0 ? [heading, ...items.map((item) => `  - ${item}`)] : [];

async function adviseAction(name: string, flags: AdviseOptions & { json?: boolean }): Promise<void> {
  const { advise } = await import("../pipeline/everyday/advise.ts");
  const advice = await advise(name, flags);
  if (flags.json) return printJson(advice);
  const { avoid, recommend, insights, more, genome } = advice;
  const lines = [
    ...listed("Avoid:", avoid),
    ...listed("Recommended:", recommend),
    ...listed("Insights:", insights),
    ...(more ? [`${more} more with --all.`] : []),
  ];
  printLines([
    ...(lines.length > 0 ? lines : [`No advice for ${name} yet. It comes when a record repeats.`]),
    ...(genome ? [`Genome ${genome.name}: ${genome.advice.join(" ")}`] : []),
  ]);
}

export function adviseCommand(): Command {
  return new Command("advise")
    .description("say what to avoid and what has worked, from earlier records and corrections")
    .addHelpText("after", examples("advise daily-news", `advise deploy --for "roll back the database" --json`))
    .argument("<name>", "a skill, or any kind of task")
    .option("--for <task>", "also give older advice that bears on this task")
    .option("--all", "give all the advice, however old")
    .addOption(workspaceFlag())
    .addOption(jsonFlag())
    .action(adviseAction);
}
