import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chosenPatch } from "../../src/reports/html/browser.ts";
import { type ChangedFile, changedFiles, type Hunk } from "../../src/reports/html/hunks.ts";
import { applyEdits } from "../../src/skills/edits.ts";
import { creationPatch, makePatch } from "../../src/skills/patch.ts";
import { tempFolder } from "../support/folders.ts";
import { edit, filesIn } from "../support/project.ts";
import { writeFile } from "../support/usage.ts";
import { skillAt } from "./sample-run.ts";

const OTHER = 'references/來源 "a".md';
const NEW = "references/SKILL.md";
const LINES = [
  "same",
  "same",
  "",
  "中文。",
  "@@ -1 +1 @@",
  "diff --git a b",
  "\\ x",
  "-- a",
  "+ b",
  "a\rb",
  "😀\u2028",
];

const line = fc.tuple(fc.constantFrom(...LINES), fc.constantFrom("\n", "\n", "\r\n")).map((parts) => parts.join(""));
/** Mostly unchanged lines, so that a file has several regions. */
const step = fc.oneof(
  { weight: 5, arbitrary: line.map((same) => [same, same]) },
  { weight: 1, arbitrary: fc.tuple(fc.oneof(line, fc.constant("")), fc.oneof(line, fc.constant(""))) },
);
const versions = fc
  .tuple(fc.array(step, { maxLength: 50, size: "max" }), fc.constantFrom("", "\ufeff"), fc.boolean(), fc.boolean())
  .map(([steps, bom, ...unfinished]) =>
    unfinished.map(
      (cut, side) =>
        bom +
        steps
          .map((pair) => pair[side])
          .join("")
          .slice(0, cut ? -1 : undefined),
    ),
  );

/** The old text with these hunks spliced in, by no patch program. */
function spliced(before: string, hunks: Hunk[]) {
  const lines = before.match(/[^\n]*\n|[^\n]+/g) ?? [];
  for (const { line, changed } of hunks.toReversed()) {
    const side = (mark: string) =>
      changed.flatMap((each, at) =>
        each[0] === mark ? each.slice(1) + (changed[at + 1]?.[0] === "\\" ? "" : "\n") : [],
      );
    lines.splice(line - 1, side("-").length, ...side("+"));
  }
  return lines.join("");
}

const idsIn = (files: ChangedFile[]) => files.flatMap(({ hunks }) => hunks.map(({ id }) => id));
const patchOf = (files: ChangedFile[], chosen: number[]) =>
  chosenPatch(
    files.map(({ patch }) => patch),
    chosen,
  );

function applied(folder: string, files: Record<string, string>, patch: string) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  for (const [path, text] of Object.entries(files)) writeFile(join(folder, path), text);
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: "1" };
  if (patch) execFileSync("git", ["apply"], { cwd: folder, input: patch, env, stdio: "pipe" });
  return filesIn(folder);
}

test("git applies any choice of hunks to exactly the expected bytes, and the whole choice is diff.patch", () => {
  const folder = join(tempFolder(), "notes");
  const ticks = fc.infiniteStream(fc.boolean());
  fc.assert(
    fc.property(versions, versions, line, ticks, ([main, evolved], [other, otherAfter], created, ticked) => {
      const skill = skillAt(join(folder, "SKILL.md"), main, { [OTHER]: other });
      const { patch } = makePatch(skill, evolved, { [OTHER]: otherAfter, [NEW]: created });
      const files = changedFiles(patch, skill, [OTHER, NEW], []);
      expect(patchOf(files, idsIn(files))).toBe(patch);

      const chosen = idsIn(files).filter(() => ticked.next().value);
      const before = { "SKILL.md": main, [OTHER]: other };
      const expected = { ...before };
      for (const { path, hunks } of files) {
        const taken = hunks.filter(({ id }) => chosen.includes(id));
        if (taken.length > 0) expected[path] = spliced(before[path] ?? "", taken);
      }
      expect(applied(folder, before, patchOf(files, chosen))).toEqual(expected);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test.each(["\n", "\r\n"])("each edit has its own hunk, even where a diff joins them (%j)", (end) => {
  const folder = join(tempFolder(), "notes");
  const text = "\ufeff# 筆記\n\nBe short.\nUse lists.\nBe kind.\n\nSign it.\n".replaceAll("\n", end);
  const skill = skillAt(join(folder, "SKILL.md"), text);
  const edits = [edit("Be brief.", "Be short."), edit("Be warm.", "Be kind."), edit("```\n甲\n```"), edit("- 乙")];
  const files = changedFiles(makePatch(skill, applyEdits(skill, edits).text).patch, skill, [], edits);
  expect(files[0].hunks.map((hunk) => hunk.edits)).toEqual(edits.map((each) => [each]));

  for (let subset = 1; subset < 16; subset++) {
    const isIn = (_: unknown, at: number) => subset & (1 << at);
    expect(applied(folder, { "SKILL.md": text }, patchOf(files, idsIn(files).filter(isIn)))).toEqual({
      "SKILL.md": applyEdits(skill, edits.filter(isIn)).text,
    });
  }
});

test("a draft's files are hunks too", () => {
  const folder = join(tempFolder(), "skills");
  const skill = skillAt(join(folder, "notes/SKILL.md"), "");
  mkdirSync(folder);
  const { patch } = creationPatch(join(folder, "notes"), { "SKILL.md": "# Notes", [OTHER]: "More\n" });
  const files = changedFiles(patch, skill, [OTHER], []);
  expect(files.map(({ path, isNew }) => [path, isNew])).toEqual([
    ["SKILL.md", true],
    [OTHER, true],
  ]);
  expect(applied(folder, {}, patchOf(files, [1]))).toEqual({ [join("notes", "SKILL.md")]: "# Notes" });
});
