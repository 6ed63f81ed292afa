import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { CapReached } from "../core/errors.ts";
import { SPLIT_NAMES } from "../core/task.ts";
import { workspaceAt } from "../core/workspace.ts";
import { splitFile } from "../datasets/task-files.ts";
import type { Candidate, Search } from "../optimizers/search.ts";
import type { ScriptRepair } from "../reports/changed-files.ts";
import { runsScripts } from "../scoring/agents/presets.ts";
import { isScript, withEditableFiles } from "../skills/editable.ts";
import { isInside } from "../skills/paths.ts";
import type { Skill, SkillFiles } from "../skills/skill.ts";
import { constraintsFor } from "./candidate-checks.ts";
import { isNamedGoal } from "./goals/names.ts";
import type { RunSettings } from "./options.ts";
import type { Plan } from "./plan.ts";

// Which files of a skill's folder a run may change, and by what evidence.

type Scope = Pick<Plan, "skill" | "workspace" | "settings" | "intent"> & Partial<Pick<Plan, "tasks" | "sides">>;

/** The program of a command whose exit code counts, and the file given to it: `./a.sh`, `python a.py`, not `a.py | diff`. */
const DECIDING_WORDS =
  /(?:^|[;&|\n])\s*(?:\w+=\S*\s+)*([^\s;&|]+(?:(?:\s+(?:-\w+|run))*\s+[^\s;&|]+)?)[^;&|\n]*(?=$|[;&\n]|\|\|)/g;

const only = (files: SkillFiles = {}, wanted: (path: string) => boolean): SkillFiles =>
  Object.fromEntries(Object.entries(files).filter(([path]) => wanted(path)));

/** Only a repair edits scripts. A check that fails on the skill makes the run one, unless the user said otherwise. */
function scriptsRunBy({ settings, intent }: Scope): Record<"agent" | "gate", boolean> {
  const seeksQuality = !isNamedGoal(settings.goal);
  return {
    agent: seeksQuality && runsScripts(settings.agent) && intent.name === "repair",
    gate: seeksQuality && Boolean(settings.gateCommand) && (settings.intent ?? "repair") === "repair",
  };
}

/** A script that is itself the check could be made to pass anything. */
function isTheCheck(path: string, gateCommand = ""): boolean {
  const command = gateCommand.replace(/\$\([^()]*\)|\d?>&\d/g, "");
  const stem = basename(path).replace(/\.\w+$/, "");
  return [...command.matchAll(DECIDING_WORDS)].some(([, words = ""]) => words.split(/[\s/\\."']/).includes(stem));
}

/** The real path of something that may not have been created yet. */
function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
}

/** Someone who works in the skill's folder keeps tasks and past runs there, and both give the answers away. */
export function withoutTestData({ skill, workspace, settings, tasks, sides }: Scope): Skill {
  const { datasets, output, evolution } = workspaceAt(realPathOf(workspace.root));
  const path = tasks?.path ?? settings.datasetPath ?? datasets;
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  const files = isFile ? [path] : SPLIT_NAMES.map((name) => splitFile(path, name));
  const data = [datasets, output, evolution, ...files.map(realPathOf)];
  // Two checkouts of one skill each have a copy, in the same place.
  const copies = Object.values(sides ?? {}).flatMap(({ home }) =>
    data
      .filter((each) => isInside(dirname(home.path), each))
      .map((each) => join(dirname(skill.path), relative(dirname(home.path), each))),
  );
  return { ...skill, withheld: [...data, ...copies] };
}

/** The skill as one run sees it: its tests withheld, its references open, and its scripts if something runs them. */
export async function openFolder(scope: Scope): Promise<Skill> {
  const { gateCommand } = scope.settings;
  const { agent, gate } = scriptsRunBy(scope);
  const opened = await withEditableFiles(withoutTestData(scope), { scripts: agent || gate });
  const editable =
    opened.editable && only(opened.editable, (path) => !(isScript(path) && isTheCheck(path, gateCommand)));
  return { ...opened, editable };
}

/** For the plan, since a temporary copy is no sandbox. */
export function scriptNotices(scope: Scope): string[] {
  if (!Object.keys(scope.skill.editable ?? {}).some(isScript)) return [];
  const when = scriptsRunBy(scope).agent
    ? "Your agent may run"
    : "If your check fails on the skill as it is, it will also be run on";
  return [`${when} model-written edits to the skill's scripts, in a temporary copy but with your user's rights.`];
}

/** Runs the user's check on the skill as it is and, if that fails, has the scripts repaired. */
export async function repairAgainstGate(
  search: Search,
  settings: RunSettings,
  signal: AbortSignal,
): Promise<ScriptRepair | undefined> {
  const { skill, train, val, emit } = search;
  const { gateCommand, goal } = settings;
  const scripts = only(skill.editable, isScript);
  if (!gateCommand || Object.keys(scripts).length === 0) return undefined;
  const { runGate } = await import("../scoring/gate.ts");
  const { repairScripts } = await import("../optimizers/scripts/repair.ts");
  emit({ type: "stage", stage: "gate", detail: "running your check on the skill as it is" });
  return repairScripts({
    ...search,
    scripts,
    // No optimizer's exemptions apply to code that is about to run.
    faultsOf: constraintsFor(skill, [...train, ...val], goal),
    check: async (files) =>
      (await runGate(skill, skill.text, { gateCommand, signal }, files)).find(({ passed }) => !passed),
  }).catch((error: unknown) => {
    if (error instanceof CapReached) return undefined;
    throw error;
  });
}

/** A search keeps edits by their scores, and only an agent's scores show what a script does. */
export function withScoredFiles(search: Search, scope: Scope, repair: ScriptRepair | undefined): Search {
  const { agent } = scriptsRunBy(scope);
  const { skill } = search;
  const isScored = (path: string): boolean => !isScript(path) || (agent && !repair?.files[path]);
  return { ...search, skill: { ...skill, editable: skill.editable && only(skill.editable, isScored) } };
}

export function withRepair(skill: Skill, winner: Candidate | undefined, repair?: ScriptRepair): Candidate | undefined {
  return repair ? { text: skill.text, kept: [], ...winner, files: { ...winner?.files, ...repair.files } } : winner;
}

/** Where no script runs, a holdout would spend its tasks on two versions that act alike. */
export function isBeyondScores(
  skill: Skill,
  { text, files = {} }: Pick<Candidate, "text" | "files">,
  { agent }: RunSettings,
): boolean {
  return (
    !runsScripts(agent) && text === skill.text && Object.keys(files).length > 0 && Object.keys(files).every(isScript)
  );
}
