import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { z } from "zod";
import { UsageError } from "../core/errors.ts";
import { digest } from "../core/hash.ts";
import { redact } from "../core/secrets.ts";
import { SPLIT_NAMES, type Splits, type Task } from "../core/task.ts";
import { taskSchema } from "../core/task-schema.ts";
import { readTextFile, unfenced } from "../core/text-file.ts";
import { type ColumnFlags, type Columns, findColumns, quoted, unclearColumns } from "./columns.ts";
import type { Dataset, Pinned } from "./dataset.ts";
import { readInputFiles } from "./input-files.ts";
import { jsonRows } from "./json-rows.ts";
import { checkAnswersAsLabels } from "./labels.ts";
import { redactTask } from "./redact-task.ts";
import type { Row } from "./rows.ts";
import { protectHoldout } from "./split.ts";

const MAX_FILE_BYTES = 50_000_000;
const MAX_LISTED = 20;
const OWN_FORMAT: Columns = {
  input: "task_input",
  answer: "expected_behavior",
  criteria: [],
  others: {},
  unused: [],
  isRubric: true,
};

export interface ReadOptions extends ColumnFlags {
  /** Where the files that a task lists by path are looked for. */
  skillFolder?: string;
}

export const splitFile = (folder: string, name: string): string => join(folder, `${name}.jsonl`);

export function hasSplitFiles(folder: string): boolean {
  return SPLIT_NAMES.some((name) => existsSync(splitFile(folder, name)));
}

/** Reads train, val and holdout as the user split them, but for holdout tasks that the search would see. */
export async function readSplitFolder(folder: string, pinned: Pinned, options: ReadOptions = {}): Promise<Dataset> {
  const paths = SPLIT_NAMES.map((name) => splitFile(folder, name));
  const missing = paths.filter((path) => !existsSync(path)).map((path) => basename(path));
  if (missing.length > 0) {
    throw new UsageError(`${folder} is only part of a split dataset: it lacks ${missing.join(" and ")}`, {
      hint: "Add what is missing, move the rest away, or pass one file with --eval-source golden --dataset-path FILE.",
    });
  }
  const { lists, notices } = await readTaskFiles(paths, options);
  const [train = [], val = [], holdout = []] = lists;
  const given: Splits = { train, val, holdout };
  const guarded = protectHoldout(given, pinned);
  return { splits: guarded.splits, path: folder, notices: [...notices, ...abridged(guarded.notices, "tasks moved")] };
}

/** Reads files that make one dataset: a list of tasks for each, redacted, with no repeats, and ids unique over all. */
export async function readTaskFiles(
  paths: string[],
  options: ReadOptions,
): Promise<{ lists: Task[][]; notices: string[] }> {
  const skipped: string[] = [];
  const ignored = new Set<string>();
  const firstSeen = new Map<string, string>();
  const ids = new Set<string>();
  const lists: Task[][] = [];
  let mayBeLabels = true;

  for (const path of paths) {
    const rows = await readRows(path, options);
    const columns = columnsOf(path, rows, options);
    const tasks: Task[] = [];
    if (columns.unused.length > 0) ignored.add(`These columns are not used: ${quoted(columns.unused)}`);
    for (const row of rows) {
      const place = `line ${row.line} of ${basename(path)}`;
      const task = "problem" in row ? row.problem : await toTask(row.fields, columns, options);
      if (typeof task === "string") {
        skipped.push(`Skipped ${place}: ${task}`);
        continue;
      }
      // A repeat would count as a second, independent piece of evidence.
      const content = digest({ ...task, id: "", source: "" });
      if (firstSeen.has(content)) {
        skipped.push(`Skipped ${place}: it is a duplicate of ${firstSeen.get(content)}`);
        continue;
      }
      firstSeen.set(content, place);
      if (ids.has(task.id)) task.id += `-${content.slice(0, 8)}`;
      ids.add(task.id);
      tasks.push(task);
    }
    if (tasks.length > 0 && columns.isRubric) mayBeLabels = false;
    lists.push(tasks);
  }

  if (ids.size === 0) {
    const causes = skipped.length > 0 ? skipped.slice(0, 3).map(redact).join(". ") : "It is empty, or only a header";
    throw new UsageError(`No usable task in ${paths.join(", ")}. ${causes}`, {
      hint: 'A task needs a request and what is expected, as in {"task_input": "...", "expected_behavior": "..."}.',
    });
  }
  const labels = mayBeLabels ? checkAnswersAsLabels(lists.flat()) : [];
  return { lists, notices: [...abridged(skipped, "lines were skipped"), ...ignored, ...labelNotice(labels)] };
}

async function readRows(path: string, flags: ColumnFlags): Promise<Row[]> {
  if (/\.(xlsx?|ods|numbers)$/i.test(path)) {
    throw new UsageError(`${path} is a workbook, which cannot be read`, { hint: 'Save the sheet as "CSV UTF-8".' });
  }
  const text = unfenced(await readTextFile(path, { maxBytes: MAX_FILE_BYTES }));
  const isJson = /\.(jsonl?|jsonc|ndjson)$/i.test(path) || (!/\.[ct]sv$/i.test(path) && /^\s*[[{]/.test(text));
  return isJson ? jsonRows(path, text) : (await import("./table-rows.ts")).tableRows(path, text, flags);
}

function columnsOf(path: string, rows: Row[], flags: ColumnFlags): Columns {
  const headers = new Set<string>();
  for (const row of rows) if ("fields" in row) for (const key of Object.keys(row.fields)) headers.add(key);
  const columns = headers.size > 0 ? findColumns([...headers], flags) : OWN_FORMAT;
  if (!columns) throw unclearColumns(path, [...headers], flags);
  return columns;
}

/** The task, or why there is none. */
async function toTask(fields: Record<string, unknown>, columns: Columns, options: ReadOptions): Promise<Task | string> {
  const draft: Record<string, unknown> = {
    task_input: fields[columns.input],
    expected_behavior: columns.answer && fields[columns.answer],
    criteria: columns.criteria.map((header) => fields[header]).find(Boolean),
  };
  for (const [field, header] of Object.entries(columns.others)) draft[field] = fields[header];
  if (Array.isArray(draft.files) && options.skillFolder) {
    try {
      draft.files = draft.files.length > 0 ? await readInputFiles(draft.files, options.skillFolder) : undefined;
    } catch (error) {
      if (error instanceof UsageError) return error.message;
      throw error;
    }
  }
  const parsed = taskSchema.safeParse(draft);
  return parsed.success ? redactTask(parsed.data) : describe(parsed.error, columns);
}

function describe({ issues: [issue] }: z.ZodError, columns: Columns): string {
  const field = issue?.path.join(".").replace(/^task_input$/, columns.input) || "it";
  const message = issue?.message.replace(/^Invalid \w+:/, "is wrong:");
  return `${field} ${message}`;
}

function abridged(notices: string[], what: string): string[] {
  const rest = notices.length - MAX_LISTED;
  return [...notices.slice(0, MAX_LISTED).map(redact), ...(rest > 0 ? [`${rest} more ${what}`] : [])];
}

function labelNotice(labels: string[]): string[] {
  if (labels.length === 0) return [];
  const shown = `${labels.slice(0, 8).join(", ")}${labels.length > 8 ? ", ..." : ""}`;
  return [
    `The answers are ${labels.length} labels (${shown}), so code checks for the exact label and no judge is called`,
  ];
}
