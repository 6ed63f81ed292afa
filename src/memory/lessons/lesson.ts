import { digest } from "../../core/hash.ts";
import type { Edit } from "../../skills/skill.ts";
import type { ImportEvent, JournalEvent, RunEvent } from "../journal-events.ts";

/** An edit that a holdout confirmed, or advice that was imported, and where it applies. */
export interface Lesson {
  id: string;
  at: string;
  /** What it teaches: the lines that the edit added. Empty for a deletion. */
  text: string;
  edit: Edit;
  /** What the criteria that it fixed ask for; for an import, its signals. */
  criteria: string[];
  /** The runs whose holdout confirmed it, oldest first. None for an import that no run has confirmed yet. */
  confirmedBy: RunEvent[];
  /** How many runs tried it since and rejected it. */
  rejections: number;
  /** How an import fared where it came from. */
  elsewhere?: Pick<ImportEvent, "worked" | "failed">;
}

export const linesOf = (text: string): string[] => text.split(/\r?\n/).filter((line) => line.trim());

function addedBy({ find, replace }: Edit): string {
  const old = new Set(linesOf(find).map((line) => line.trim()));
  return linesOf(replace)
    .filter((line) => !old.has(line.trim()))
    .join("\n");
}

/** The same lines are the same lesson, wherever in a skill they were put, and as a list or not. */
function idOf(edit: Edit): string {
  const lines = addedBy(edit).replace(/^\s*[-*] /gm, "");
  return digest((lines || `-${edit.find}`).replace(/\s+/g, " ").trim()).slice(0, 12);
}

/** Every lesson, oldest first. A proposal that the user turned down teaches nothing. */
export function lessonsIn(journal: JournalEvent[]): Lesson[] {
  const dismissed = new Set(journal.flatMap((event) => (event.type === "dismissal" ? event.folder : [])));
  const dismissedKeys = new Set(
    journal.flatMap((event) => (event.type === "run" && dismissed.has(event.folder) ? event.key : [])),
  );
  const lessons = new Map<string, Lesson>();
  const learn = (edit: Edit, at: string, criteria: string[]): Lesson => {
    const id = idOf(edit);
    const lesson = lessons.get(id) ?? { id, at, text: addedBy(edit), edit, criteria, confirmedBy: [], rejections: 0 };
    lesson.criteria = [...new Set([...lesson.criteria, ...criteria])];
    lessons.set(id, lesson);
    return lesson;
  };

  // A repeat of a run is no new evidence.
  const counted = new Set<string>();
  for (const event of journal) {
    if (event.type === "import") {
      const { text, at, signals, worked, failed } = event;
      const edit = { find: "", replace: text, fixes: [], reason: "Imported advice." };
      learn(edit, at, signals).elsewhere = { worked, failed };
    }
    if (event.type !== "run" || dismissedKeys.has(event.key) || counted.has(`${event.key}/${event.evolved}`)) continue;
    counted.add(`${event.key}/${event.evolved}`);
    for (const { edit } of event.rejected) {
      const lesson = lessons.get(idOf(edit));
      if (lesson) lesson.rejections++;
    }
    for (const edit of event.verdict === "improved" ? event.kept : []) {
      const criteria = edit.fixes.flatMap((id) => event.criteria?.[id] ?? []);
      learn(edit, event.at, criteria).confirmedBy.push(event);
    }
  }
  return [...lessons.values()];
}

/** The chance that it helps again, from its record. What happened elsewhere counts as one trial at most. */
export function confidenceIn({ confirmedBy, rejections, elsewhere = { worked: 0, failed: 0 } }: Lesson): number {
  const prior = (elsewhere.worked + 1) / (elsewhere.worked + elsewhere.failed + 2);
  return (confirmedBy.length + prior + 0.5) / (confirmedBy.length + rejections + 2);
}
