import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { Fields } from "../core/json.ts";
import { saveFile, saveJson } from "../core/storage.ts";
import { readTextFile, unfenced } from "../core/text-file.ts";
import type { Workspace } from "../core/workspace.ts";
import { jsonRows } from "../datasets/json-rows.ts";
import { withPrivateFindings } from "../memory/findings.ts";
import { appendEvent, readJournal } from "../memory/journal.ts";
import { stampAt } from "../memory/journal-format.ts";
import { toEvoMap } from "../memory/lessons/evomap-export.ts";
import { fromEvoMap } from "../memory/lessons/evomap-import.ts";
import { confidenceIn, lessonsIn } from "../memory/lessons/lesson.ts";
import { comparableName } from "../sessions/skill-signals.ts";
import { expandPath } from "../skills/paths.ts";
import { subjectOf } from "./everyday/subject.ts";

const EXPORTED = ["genes.json", "capsules.json", "events.jsonl"] as const;
const IMPORTED = [...EXPORTED, "genes.jsonl", "capsules.jsonl", "failed_capsules.json"];
const LIMITS = { maxBytes: 50_000_000, lessons: 5000 };

export interface LessonSummary {
  id: string;
  adds: string;
  removes: string;
  reason: string;
  criteria: string[];
  /** The skills and models on which a holdout confirmed it; none for an import that is still untested. */
  skills: string[];
  models: string[];
  confirmed: number;
  rejected: number;
  private: boolean;
}

/** The most trusted first. */
export async function listLessons(workspace: Workspace, skill?: string): Promise<LessonSummary[]> {
  const lessons = lessonsIn(withPrivateFindings(await readJournal(workspace), workspace));
  return lessons
    .sort((a, b) => confidenceIn(b) - confidenceIn(a))
    .map(({ id, text, edit, criteria, confirmedBy, rejections }) => ({
      id,
      adds: text,
      removes: edit.replace.includes(edit.find) ? "" : edit.find,
      reason: edit.reason,
      criteria,
      skills: [...new Set(confirmedBy.map((run) => run.skill))],
      models: [...new Set(confirmedBy.map((run) => run.evalModel))],
      confirmed: confirmedBy.length,
      rejected: rejections,
      private: confirmedBy.some((run) => run.private),
    }))
    .filter(({ skills }) => skill === undefined || skills.map(comparableName).includes(subjectOf(skill)));
}

export interface LessonExport {
  folder: string;
  genes: number;
  capsules: number;
  events: number;
}

export async function exportLessons(workspace: Workspace, to: string): Promise<LessonExport> {
  const folder = expandPath(to);
  const taken = statSync(folder, { throwIfNoEntry: false })?.isFile()
    ? folder
    : EXPORTED.map((name) => join(folder, name)).find((path) => existsSync(path));
  if (taken) throw new UsageError(`${taken} exists already.`, { hint: "Export to a new folder." });
  const { genes, capsules, events } = toEvoMap(await readJournal(workspace));
  await saveJson(join(folder, "genes.json"), { version: 1, genes });
  await saveJson(join(folder, "capsules.json"), { version: 1, capsules });
  await saveFile(join(folder, "events.jsonl"), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  return { folder, genes: genes.length, capsules: capsules.length, events: events.length };
}

async function recordsIn(path: string, skipped: string[]): Promise<Fields[]> {
  const keys = ["genes", "capsules", "failed_capsules"];
  const rows = await jsonRows(path, unfenced(await readTextFile(path, LIMITS)), { noun: "record", keys, orOne: true });
  return rows.flatMap((row): Fields[] => {
    if ("fields" in row) return [row.fields];
    skipped.push(`${path}, line ${row.line}: ${row.problem}`);
    return [];
  });
}

export interface LessonImport {
  imported: number;
  /** Lessons that the journal had already. */
  known: number;
  skipped: string[];
}

/** Reads a folder of EvoMap's files, or one file. Nothing in them is run. */
export async function importLessons(workspace: Workspace, typed: string): Promise<LessonImport> {
  const from = expandPath(typed);
  const isFolder = statSync(from, { throwIfNoEntry: false })?.isDirectory();
  const paths = isFolder ? IMPORTED.map((name) => join(from, name)).filter((path) => existsSync(path)) : [from];
  const unread: string[] = [];
  const { advice, skipped } = fromEvoMap((await Promise.all(paths.map((path) => recordsIn(path, unread)))).flat());
  if (advice.length === 0 || advice.length > LIMITS.lessons) {
    const problem = advice.length === 0 ? "no Gene or Capsule with advice" : `more than ${LIMITS.lessons} lessons`;
    throw new UsageError([`${from} holds ${problem}.`, ...[...unread, ...skipped].slice(0, 5)].join("\n"), {
      hint: "Pass the folder that holds EvoMap's genes.json and capsules.json, or one of those files.",
    });
  }
  const journal = await readJournal(workspace);
  const stamp = stampAt(Date.now());
  const events = advice.map((each) => ({ ...stamp, type: "import" as const, ...each }));
  const known = new Set(lessonsIn(journal).map(({ id }) => id));
  const fresh = events.filter((event) => lessonsIn([event]).some(({ id }) => !known.has(id)));
  for (const event of fresh) await appendEvent(workspace, event);
  return { imported: fresh.length, known: events.length - fresh.length, skipped: [...unread, ...skipped] };
}
