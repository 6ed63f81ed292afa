import { Command, Option } from "commander";
import { excerpt } from "../core/excerpt.ts";
import { workspaceAt } from "../core/workspace.ts";
import type { LessonSummary } from "../pipeline/lessons.ts";
import { counted } from "../reports/format.ts";
import { examples, jsonFlag, workspaceFlag } from "./flags.ts";
import { printJson, printLines } from "./terminal.ts";

interface LessonFlags {
  workspace?: string;
  json?: boolean;
  export?: string;
  import?: string;
}

function lessonLines(lesson: LessonSummary): string[] {
  const { id, adds, removes, criteria, skills, models, confirmed, rejected } = lesson;
  const standing =
    confirmed > 0
      ? `confirmed by ${counted(confirmed, "holdout")}, on ${skills.join(", ")} with ${models.join(", ")}`
      : "imported, and not confirmed here";
  const marked = (text: string, mark: string): string[] =>
    text ? text.split("\n").map((line) => `  ${mark} ${line}`) : [];
  return [
    `${id}  ${standing}${rejected > 0 ? `; rejected by ${counted(rejected, "run")}` : ""}${lesson.private ? "; private" : ""}`,
    ...marked(removes, "-"),
    ...marked(adds, "+"),
    ...(criteria.length > 0 ? [`  For: ${excerpt(criteria.join("; "), 200)}`] : []),
    "",
  ];
}

async function lessonsAction(skill: string | undefined, flags: LessonFlags): Promise<void> {
  const { exportLessons, importLessons, listLessons } = await import("../pipeline/lessons.ts");
  const workspace = workspaceAt(flags.workspace);
  const show = (result: unknown, lines: string[]): void => (flags.json ? printJson(result) : printLines(lines));
  if (flags.export !== undefined) {
    const done = await exportLessons(workspace, flags.export);
    return show(done, [`Wrote ${counted(done.genes, "lesson")} and ${counted(done.events, "run")} to ${done.folder}.`]);
  }
  if (flags.import !== undefined) {
    const done = await importLessons(workspace, flags.import);
    return show(done, [
      ...done.skipped.map((why) => `Skipped ${why}`),
      `Imported ${counted(done.imported, "lesson")}; ${done.known} known already. A run tests each one before it uses it.`,
    ]);
  }
  const lessons = await listLessons(workspace, skill);
  const none = `No lessons${skill ? ` from ${skill}` : ""} in ${workspace.root}. An edit becomes one when its run ends as "improved". For what records and corrections have taught, run evolve-skill advise.`;
  show({ lessons }, [...lessons.flatMap(lessonLines), lessons.length > 0 ? counted(lessons.length, "lesson") : none]);
}

export function lessonsCommand(): Command {
  const command = new Command("lessons")
    .description("list the edits that a holdout confirmed, or exchange them with EvoMap")
    .addHelpText("after", examples("lessons daily-news", "lessons --import assets/gep"))
    .argument("[skill]", "list only the lessons of this skill");
  for (const flag of [
    new Option("--export <dir>", "write Gene, Capsule and EvolutionEvent records to a new folder").conflicts("import"),
    new Option("--import <path>", "read such records from a file or folder; no command in them is run"),
    workspaceFlag(),
    jsonFlag(),
  ]) {
    command.addOption(flag);
  }
  return command.action(lessonsAction);
}
