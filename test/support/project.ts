import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { runCommand, startCommand } from "./command.ts";
import { tempFolder } from "./folders.ts";
import { type Handler, type SeenRequest, startProvider } from "./provider.ts";

export const SKILL = "---\nname: notes\ndescription: Writes notes.\n---\n\n# Notes\n\nWrite a short note.\n";
export const RULE = "End every note with DONE.";
export const SKILL_PATH = ".claude/skills/notes/SKILL.md";

const SUBJECTS =
  "apples boats clouds drums eagles forests gardens harbours islands jackets kettles lamps mirrors nests oceans pianos quilts rivers saddles towers umbrellas violins wagons yachts zebras anchors bridges candles deserts engines".split(
    " ",
  );

export const jsonl = (lines: unknown[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

export const tasksWith = (criteria: unknown[], extra = {}) =>
  SUBJECTS.map((subject) => ({ task_input: `Describe ${subject}`, criteria, ...extra }));

export const DONE_CHECK = { id: "done", check: { op: "contains", arg: "DONE" } };

export const edit = (replace: string, find = "", fixes = ["done"]) => ({
  find,
  replace,
  fixes,
  reason: "The ending was missing.",
});

/** A proposer that offers these edits, and an eval model that obeys RULE when the skill has it. */
export function obedient(...edits: unknown[]): Handler {
  return (request) => {
    if (request.model === "proposer") return { json: { edits: edits.length > 0 ? edits : [edit(RULE)] } };
    return request.system.includes(RULE) ? "A note. DONE" : "A note.";
  };
}

export const isAnswerRequest = (request: SeenRequest) => request.model === "answerer";

/** A home with one skill, thirty checked tasks, and a scripted provider. */
export async function project(handler: Handler, files: Record<string, string> = {}) {
  const home = tempFolder({ [SKILL_PATH]: SKILL, "tasks.jsonl": jsonl(tasksWith([DONE_CHECK])), ...files });
  const provider = await startProvider(handler);
  onTestFinished(() => provider.close());
  const models = [
    "--base-url",
    provider.url,
    "--optimizer-model",
    "proposer",
    "--eval-model",
    "answerer",
    "--judge-model",
    "grader",
  ];
  const flags = ["--skill", "notes", "--eval-source", "golden", "--dataset-path", "tasks.jsonl", "--json", ...models];
  return {
    home,
    models,
    url: provider.url,
    requests: provider.requests,
    evolve: (...more: string[]) => runCommand(home, [...flags, ...more]),
    start: (...more: string[]) => startCommand(home, [...flags, ...more]),
    read: (...path: string[]) => readFileSync(join(home, ...path), "utf8"),
  };
}

/** Every file under a folder, by relative path. */
export function filesIn(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    files.map(({ parentPath, name }) => [
      join(parentPath, name).slice(folder.length + 1),
      readFileSync(join(parentPath, name), "utf8"),
    ]),
  );
}
