import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { Splits } from "../core/task.ts";
import type { Workspace } from "../core/workspace.ts";
import type { Skill } from "../skills/skill.ts";
import type { ColumnFlags } from "./columns.ts";
import type { Dataset, Pinned } from "./dataset.ts";
import { splitTasks } from "./split.ts";
import { type SizesFor, splitSizes } from "./splits.ts";
import { datasetFolder } from "./store.ts";
import { hasSplitFiles, readSplitFolder, readTaskFiles } from "./task-files.ts";

export interface GoldenOptions extends ColumnFlags {
  skill: Skill;
  workspace: Workspace;
  seed: number;
  pinned: Pinned;
  sizesFor?: SizesFor;
}

const FILE_NAMES = ["golden.jsonl", "evals.json", "golden.json", "golden.csv", "golden.tsv"];
const EXPECTED = `train.jsonl, val.jsonl and holdout.jsonl, or one of ${FILE_NAMES.join(", ")}`;

/** Loads the user's own tasks from a file or a folder. Writes nothing. */
export async function loadGolden(path: string | undefined, options: GoldenOptions): Promise<Dataset> {
  const source = path === undefined ? defaultSource(options) : namedSource(resolve(path));
  const reading = { ...options, skillFolder: dirname(options.skill.path) };
  if (isFolder(source)) return readSplitFolder(source, options.pinned, reading);
  const { lists, notices } = await readTaskFiles([source], reading);
  const splits = splitTasks(lists.flat(), options);
  return { splits, path: source, notices: [...notices, ...unevenNotice(splits, options.sizesFor)] };
}

function unevenNotice({ train, val, holdout }: Splits, sizesFor: SizesFor = splitSizes): string[] {
  const total = train.length + val.length + holdout.length;
  const wanted = sizesFor(total).holdout;
  if (Math.abs(holdout.length - wanted) <= Math.max(1, total * 0.1)) return [];
  const why = "a group and near-duplicates share a split, and tasks stay where earlier runs used them";
  return [`The holdout has ${holdout.length} of ${total} tasks and not ${Math.round((100 * wanted) / total)}%: ${why}`];
}

function namedSource(path: string): string {
  if (!isFolder(path)) return path;
  const source = sourceIn(path) ?? sourceIn(join(path, "evals"));
  if (source) return source;
  throw new UsageError(`No tasks in ${path}`, { hint: `Pass the file itself, or a folder with ${EXPECTED}.` });
}

const evalsFolder = (skill: Skill): string => join(dirname(skill.path), "evals");

/** Where the user has put tasks for a skill. The workspace's three splits may be synthetic, so they are not counted. */
export function ownTasks(skill: Skill, workspace: Workspace): string | undefined {
  return sourceIn(evalsFolder(skill)) ?? fileIn(datasetFolder(workspace, skill, "synthetic"));
}

function defaultSource({ skill, workspace }: GoldenOptions): string {
  const evals = evalsFolder(skill);
  const saved = datasetFolder(workspace, skill, "synthetic");
  const source = ownTasks(skill, workspace) ?? sourceIn(saved);
  if (source) return source;
  throw new UsageError(`No golden tasks for ${skill.name} in ${evals} or ${saved}`, {
    hint: `Pass --dataset-path, or put ${EXPECTED} there. With --eval-source synthetic a model writes the tasks.`,
  });
}

function sourceIn(folder: string): string | undefined {
  return hasSplitFiles(folder) ? folder : fileIn(folder);
}

function fileIn(folder: string): string | undefined {
  return FILE_NAMES.map((name) => join(folder, name)).find((path) => existsSync(path));
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}
