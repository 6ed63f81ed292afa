import { basename } from "node:path";
import { parsePatch, structuredPatch } from "diff";
import { baselineOf, fileOf } from "../../skills/editable.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit, Skill } from "../../skills/skill.ts";
import type { Choice, FilePatch, Region } from "./patch-parts.ts";

const CONTEXT_SHOWN = 2;

/** One run of changed lines, with the edits that made it. Lines keep their marks: a space, `-`, `+` or `\`. */
export interface Hunk {
  id: number;
  /** Where its changed lines start in the old file. */
  line: number;
  above: string[];
  changed: string[];
  below: string[];
  edits: Edit[];
}

export interface ChangedFile {
  path: string;
  isNew: boolean;
  hunks: Hunk[];
  patch: FilePatch;
}

/** What an edit does when it is made alone: the old lines that it takes out, by number, and the lines that it adds. */
interface Footprint {
  edit: Edit;
  removed: number[];
  added: Set<string>;
}

const isOld = (line: string): boolean => /^[ -]/.test(line);
const isContext = (lines: string[]): boolean => lines[0]?.[0] === " ";
const textOf = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");

function footprintOf(skill: Skill, edit: Edit): Footprint {
  const file = fileOf(skill, edit);
  const { text, files, failed } = applyEdits(skill, [edit]);
  // An edit to the description, or to what another edit wrote, cannot be made alone.
  if (failed.length > 0)
    return { edit, removed: [], added: new Set(edit.replace.split("\n").map((line) => line.trim())) };
  const [before, after] = file ? [baselineOf(skill, file), files[file] ?? ""] : [skill.text, text];
  const { hunks } = structuredPatch("", "", before, after, "", "", { context: 0 });
  const written = (lines: string[], mark: string): string[] =>
    lines.filter((line) => line[0] === mark).map((line) => line.slice(1).trim());
  return {
    edit,
    removed: hunks.flatMap(({ oldStart, lines }) =>
      written(lines, "-").flatMap((line, index) => (line ? oldStart + index : [])),
    ),
    added: new Set(hunks.flatMap(({ lines }) => written(lines, "+"))),
  };
}

/** The edit that added a line. A line that several add, such as a blank one or a fence, names none. */
function authorOf(line: string, footprints: Footprint[]): Edit | undefined {
  const text = line.slice(1).trim();
  const authors = line[0] === "+" && text ? footprints.filter(({ added }) => added.has(text)) : [];
  return authors.length === 1 ? authors[0]?.edit : undefined;
}

/** Unchanged and changed lines by turns. Lines that several edits added in one place are parted by edit. */
function runsOf(lines: string[], footprints: Footprint[]): string[][] {
  const runs: string[][] = [];
  let author: Edit | undefined;
  for (const line of lines) {
    const run = runs.at(-1);
    const next = authorOf(line, footprints);
    const isAnotherAddition = run?.[0]?.[0] === "+" && author && next && next !== author;
    if (run && (line[0] === "\\" || (isContext(run) === isContext([line]) && !isAnotherAddition))) run.push(line);
    else runs.push([line]);
    author = line[0] === " " ? undefined : (next ?? author);
  }
  return runs;
}

/** Left out, a hunk's old lines stay as context. "No newline at end of file" belongs to the line above it. */
function choiceOf({ id, changed }: Hunk): Choice {
  const old = changed.filter((line, index) => (line[0] === "\\" ? changed[index - 1] : line)?.[0] === "-");
  return { id, taken: textOf(changed), left: textOf(old.map((line) => line.replace(/^-/, " "))) };
}

function regionOf(start: number, runs: string[][], footprints: Footprint[], hunks: Hunk[], firstId: number): Region {
  let line = start;
  const parts = runs.map((run, index) => {
    const [from, to] = [line, line + run.filter(isOld).length];
    line = to;
    if (isContext(run)) return textOf(run);
    const [above = [], below = []] = [runs[index - 1], runs[index + 1]].map((near) =>
      near && isContext(near) ? near : [],
    );
    const authors = run.map((each) => authorOf(each, footprints));
    const hunk = {
      id: firstId + hunks.length,
      line: from,
      // The hunk before this one shows the first of the lines between them.
      above: above.slice(index > 1 ? CONTEXT_SHOWN : 0).slice(-CONTEXT_SHOWN),
      changed: run,
      below: below.slice(0, CONTEXT_SHOWN),
      edits: footprints
        .filter(({ edit, removed }) => authors.includes(edit) || removed.some((old) => old >= from && old < to))
        .map(({ edit }) => edit),
    };
    hunks.push(hunk);
    return choiceOf(hunk);
  });
  return { start, parts };
}

/** Reads a run's own patch, so that what a page shows and offers cannot differ from diff.patch. */
export function changedFiles(patch: string, skill: Skill, otherPaths: string[], edits: Edit[]): ChangedFile[] {
  const main = basename(skill.path);
  const longestFirst = [main, ...otherPaths].sort((a, b) => b.length - a.length);
  let nextId = 1;
  return (patch ? patch.split(/(?<=\n)(?=diff --git )/) : []).map((part) => {
    const [header = "", ...texts] = part.split(/(?<=\n)(?=@@ )/);
    const name = parsePatch(header)[0]?.newFileName ?? "";
    const path = longestFirst.find((known) => name.endsWith(`/${known}`)) ?? main;
    const footprints = edits
      .filter((edit) => (fileOf(skill, edit) ?? main) === path)
      .map((edit) => footprintOf(skill, edit));
    const hunks: Hunk[] = [];
    const regions = texts.map((text) => {
      const [range = "", ...lines] = text.slice(0, -1).split("\n");
      // An empty file's range starts at 0.
      const start = Math.max(1, Number.parseInt(range.slice("@@ -".length), 10));
      return regionOf(start, runsOf(lines, footprints), footprints, hunks, nextId);
    });
    nextId += hunks.length;
    return { path, isNew: header.includes("\nnew file mode "), hunks, patch: { header, regions } };
  });
}
