import { existsSync } from "node:fs";
import { copyFile, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../core/errors.ts";
import { digest } from "../core/hash.ts";
import { fieldsOf, parseJson } from "../core/json.ts";
import { saveFile, saveJson } from "../core/storage.ts";
import { type Criterion, criteriaOf, SPLIT_NAMES, type Splits, type Task } from "../core/task.ts";
import { taskSchema } from "../core/task-schema.ts";
import { readTextFile } from "../core/text-file.ts";
import { splitFile } from "./task-files.ts";

/** A change that was paid for and is not yet in every file. */
const PENDING = ".refresh.json";
const LEDGER = ".seen.json";
const READING = { maxBytes: 50_000_000 };

/** A change to a saved dataset, which leaves every other line as the user has it. Applying it twice does no harm. */
export interface Amendment {
  added: Splits;
  /** The ids of the holdout tasks that go to the archive. */
  retired: string[];
  /** Criteria that saved tasks gain, by task id. */
  gained: Record<string, Criterion[]>;
  ledger?: Ledger;
}

const ledgerSchema = z.object({ size: z.number(), seen: z.array(z.string()) });
/** A mined dataset's intended size, and the ids of all the turns and tasks that it has been offered. */
export type Ledger = z.infer<typeof ledgerSchema>;

const tasksSchema = z.array(taskSchema);
const amendmentSchema = z.object({
  added: z.object({ train: tasksSchema, val: tasksSchema, holdout: tasksSchema }),
  retired: z.array(z.string()),
  gained: z.record(z.string(), z.array(z.custom<Criterion>())),
  ledger: ledgerSchema.optional(),
});

async function readOwnFile<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return existsSync(path) ? schema.safeParse(parseJson(await readTextFile(path, READING))).data : undefined;
}

export const readLedger = (folder: string): Promise<Ledger | undefined> =>
  readOwnFile(join(folder, LEDGER), ledgerSchema);
export const saveLedger = (folder: string, ledger: Ledger): Promise<void> => saveJson(join(folder, LEDGER), ledger);
export const pendingAmendment = (folder: string): Promise<Amendment | undefined> =>
  readOwnFile(join(folder, PENDING), amendmentSchema);

async function linesOf(path: string): Promise<{ text: string; task: Task | undefined }[]> {
  const lines = (await readTextFile(path, READING)).split(/(?<=\n|\r(?!\n))/);
  return lines.map((text) => ({ text, task: taskSchema.safeParse(parseJson(text)).data }));
}

/** Free, for before any spend. */
export async function checkAmendable(folder: string, splits: Splits): Promise<void> {
  const lines = await Promise.all(SPLIT_NAMES.map((name) => linesOf(splitFile(folder, name))));
  if (lines.flat().filter(({ task }) => task).length >= Object.values(splits).flat().length) return;
  throw new UsageError(`The tasks in ${folder} cannot be refreshed without rewriting your files.`, {
    hint: "Keep each task as one JSON object on one line, with task_input and its criteria, and try again.",
  });
}

function withCriteria(line: string, task: Task, gained: Criterion[]): string {
  const own = criteriaOf(task);
  const missing = gained.filter(({ id }) => !own.some((criterion) => criterion.id === id));
  if (missing.length === 0) return line;
  return line.replace(line.trim(), () =>
    JSON.stringify({ ...fieldsOf(parseJson(line)), criteria: [...own, ...missing] }),
  );
}

/** Applies the change. If it is cut short, `pendingAmendment` returns it until it has been applied in full. */
export async function amendDataset(folder: string, amendment: Amendment): Promise<void> {
  const { added, retired, gained, ledger } = amendment;
  const gains = new Map(Object.entries(gained));
  await saveJson(join(folder, PENDING), amendment);
  for (const name of SPLIT_NAMES) {
    const path = splitFile(folder, name);
    const lines = await linesOf(path);
    const kept = lines.filter(({ task }) => !(name === "holdout" && task && retired.includes(task.id)));
    const before = lines.map(({ text }) => text).join("");
    if (kept.length < lines.length) {
      await mkdir(join(folder, "archive"), { recursive: true });
      await copyFile(path, join(folder, "archive", `holdout-${digest(before).slice(0, 8)}.jsonl`));
    }
    const present = new Set(lines.map(({ task }) => task?.id));
    const fresh = added[name].filter(({ id }) => !present.has(id)).map((task) => `${JSON.stringify(task)}\n`);
    const old = kept
      .map(({ text, task }) => (task ? withCriteria(text, task, gains.get(task.id) ?? []) : text))
      .join("");
    const after = [old, fresh.length > 0 && /[^\n]$/.test(old) ? "\n" : "", ...fresh].join("");
    if (after !== before) await saveFile(path, after);
  }
  if (ledger) await saveLedger(folder, ledger);
  await rm(join(folder, PENDING));
}
