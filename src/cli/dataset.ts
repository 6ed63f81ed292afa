import { Command, Option } from "commander";
import type { Task } from "../core/task.ts";
import { tasksIn } from "../datasets/splits.ts";
import { sizesOf } from "../datasets/task-plan.ts";
import type { DatasetPlan, DatasetResult } from "../pipeline/dataset.ts";
import { counted, dollars } from "../reports/format.ts";
import { interruptSignal } from "./exit.ts";
import { dryRunFlag, examples, jsonFlag, workspaceFlag } from "./flags.ts";
import { type Flags, optionsFrom } from "./options.ts";
import { modelFlags, targetFlags, taskFlags } from "./run-flags.ts";
import { printJson, printLines, printNote } from "./terminal.ts";

const LISTED_CRITERIA = 12;

const isOverCap = ({ writing, settings }: DatasetPlan): boolean =>
  writing.calls > settings.maxCalls || (writing.cost ?? 0) > settings.maxCost;

function planLines(plan: DatasetPlan): string[] {
  const { skill, settings, tasks, models, writing, outlook } = plan;
  const { train, val, holdout } = sizesOf(tasks);
  const cost = writing.cost === null ? "price unknown" : `about ${dollars(writing.cost)}`;
  const over = isOverCap(plan) ? "; that is over the cap, so raise it or lower --tasks" : "";
  return [
    `Skill     ${skill.name} (${skill.path})`,
    `Tasks     ${settings.evalSource}: ${train} train, ${val} val, ${holdout} holdout, ${"splits" in tasks ? "ready in" : "to be written to"} ${tasks.path}`,
    ...(outlook.provable ? [`Holdout   ${outlook.statement}`] : []),
    ...("splits" in tasks ? [] : [`Estimate  ${cost}, ${counted(writing.calls, "call")} to ${models.writer}${over}`]),
    ...plan.notices.map((notice) => `Notice    ${notice}`),
  ];
}

function tally(names: string[]): [name: string, count: number][] {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

const sourcesOf = (tasks: Task[]): [string, number][] => tally(tasks.map(({ source }) => source));
const criteriaIn = (tasks: Task[]): [string, number][] =>
  tally(tasks.flatMap(({ criteria = [] }) => criteria.map(({ id, text }) => text ?? id)));

function resultLines({ dataset: { splits, path }, paid }: DatasetResult): string[] {
  const criteria = criteriaIn(tasksIn(splits));
  const more = criteria.length - LISTED_CRITERIA;
  return [
    ...Object.entries(splits).map(([name, tasks]) => {
      const sources = sourcesOf(tasks).map(([source, count]) => `${count} ${source === "sessiondb" ? "real" : source}`);
      return `${name.padEnd(10)}${sources.join(", ") || "none"}`;
    }),
    ...criteria.slice(0, LISTED_CRITERIA).map(([text, count]) => `Criterion ${text} (${counted(count, "task")})`),
    ...(more > 0 ? [`Criterion and ${more} more`] : []),
    `Spent     ${dollars(paid.cost)}, ${counted(paid.calls, "call")}`,
    "",
    `Review and edit the tasks in ${path}. The next run with these flags uses them as you leave them.`,
  ];
}

async function datasetAction({ refresh, ...flags }: Flags & { refresh?: boolean }): Promise<void> {
  const { buildDataset, planDataset } = await import("../pipeline/dataset.ts");
  const plan = await planDataset({ ...optionsFrom(flags), refreshTasks: refresh && "always" });
  const { skill, settings, tasks, writing } = plan;
  const heading = { skill_name: skill.name, source: settings.evalSource, path: tasks.path };
  if (flags.dryRun) {
    if (!flags.json) return printLines([...planLines(plan), "", "This was a dry run: nothing was sent or paid."]);
    const estimate = { cost_usd: writing.cost, calls: writing.calls, over_cap: isOverCap(plan) };
    return printJson({
      dry_run: true,
      ...heading,
      ready: "splits" in tasks,
      ...sizesOf(tasks),
      detectable_gain: plan.outlook.detectableGain,
      estimate,
      notices: plan.notices,
    });
  }

  const idle = refresh && "splits" in tasks ? ["Notice    There is nothing new or worn to refresh."] : [];
  printNote([...planLines(plan), ...idle, ""].join("\n"));
  const { withProgress } = await import("./progress.ts");
  const result = await withProgress((onEvent) =>
    buildDataset({ ...plan, settings: { ...settings, onEvent, signal: interruptSignal() } }),
  );
  if (!flags.json) return printLines(resultLines(result));
  const all = tasksIn(result.dataset.splits);
  printJson({
    ...heading,
    ...sizesOf(result.dataset),
    sources: Object.fromEntries(sourcesOf(all)),
    criteria: criteriaIn(all).map(([text, count]) => ({ text, tasks: count })),
    cost_usd: result.paid.cost,
    calls: result.paid.calls,
    notices: result.notices,
  });
}

export function datasetCommand(): Command {
  const command = new Command("dataset")
    .description("build a skill's tasks and stop, so that you can review them")
    .addHelpText(
      "after",
      examples("dataset --skill daily-news", "dataset --skill daily-news --eval-source sessiondb --refresh"),
    );
  const own = [
    new Option("--refresh", "take in new conversations, or write a fresh synthetic holdout; your edits stay"),
    dryRunFlag(),
  ];
  for (const flag of [...own, workspaceFlag(), jsonFlag(), ...targetFlags(), ...taskFlags(), ...modelFlags()]) {
    command.addOption(flag);
  }
  return command.action(datasetAction);
}
