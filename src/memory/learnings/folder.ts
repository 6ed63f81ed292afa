import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { redact } from "../../core/secrets.ts";
import { readTextFile } from "../../core/text-file.ts";
import { counted } from "../../reports/format.ts";
import { pathsIn } from "../../skills/paths.ts";
import { type Entry, timeIn } from "./entry.ts";
import { parseLearnings } from "./parse.ts";

const MAX_BYTES = 5_000_000;

const ROW_KINDS = new Map<string, Entry["kind"]>([
  ["learnings.md", "correction"],
  ["pending.md", "correction"],
  ["errors.md", "error"],
  ["feature_requests.md", "request"],
]);

export interface Learnings {
  /** Redacted. */
  entries: (Entry & { at: number })[];
  notices: string[];
}

async function readOne(path: string, rowKind: Entry["kind"]): Promise<Learnings> {
  const stats = statSync(path);
  if (!stats.isFile()) return { entries: [], notices: [] };
  const markdown = await readTextFile(path, { maxBytes: MAX_BYTES });
  const found = parseLearnings(markdown, rowKind);
  const undated = found.filter(({ when }) => !timeIn(when)).length;
  const notices = [];
  if (undated > 0) {
    notices.push(
      `${path}: the file's own date was used for ${counted(undated, "row")} with no date such as 2026-03-01.`,
    );
  }
  if (found.length === 0 && timeIn(markdown)) {
    notices.push(`${path} has dated notes, but no "## [LRN-20260301-001]" entry and no table with a 时间 column.`);
  }
  const entries = found.map((entry) => ({
    ...entry,
    text: redact(entry.text),
    fix: redact(entry.fix),
    area: redact(entry.area),
    at: timeIn(entry.when) ?? Math.floor(stats.mtimeMs),
  }));
  return { entries, notices };
}

/** Reads the `.learnings/` in each folder. A file that cannot be read is named, and costs nothing else. */
export async function readLearnings(folders: string[]): Promise<Learnings> {
  const files = await Promise.all(
    folders
      .flatMap((folder) => pathsIn(join(folder, ".learnings")))
      .flatMap((path) => {
        const rowKind = ROW_KINDS.get(basename(path).toLowerCase());
        return rowKind
          ? readOne(path, rowKind).catch((error): Learnings => ({ entries: [], notices: [messageOf(error)] }))
          : [];
      }),
  );
  return { entries: files.flatMap(({ entries }) => entries), notices: files.flatMap(({ notices }) => notices) };
}
