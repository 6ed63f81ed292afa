import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { applyEdits, withBody } from "../../src/skills/edits.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { makePatch } from "../../src/skills/patch.ts";
import { tempFolder } from "../support/folders.ts";
import { edit, HEAD, skillOf } from "./sample.ts";

const line = fc.constantFrom("", "a", "b  ", "中文", "-- x", "++ y", "\\ z", "@@", "\t");
const body = fc
  .tuple(fc.array(fc.tuple(line, fc.constantFrom("\n", "\r\n")), { maxLength: 12 }), line)
  .map(([lines, last]) => lines.flat().join("") + last);
const file = fc.tuple(fc.constantFrom("", "\uFEFF", HEAD, `\uFEFF${HEAD}`), body).map((parts) => parts.join(""));

it.each([
  ["a\r\nb\r\n", [edit("a\nb", "a\nc\nb")], "a\r\nc\r\nb\r\n"],
  ["a  \r\nb\nc\n", [edit("a\nb \nc", "a\nb\nd")], "a  \r\nb\nd\n"],
  ["one two  \n", [edit("one", "$& $1")], "$& $1 two  \n"],
  ["a", [edit("", "b"), edit("", "c\n")], "a\nb\nc"],
  ["a\r\n", [edit("", "b")], "a\r\nb\r\n"],
  ["a\nz\n", [edit("a", "a\nb"), edit("a", "a\nc"), edit("a", "a!")], "a!\nb\nc\nz\n"],
  ["a\nz\n", [edit("a", "a\nnew z"), edit("z", "y"), edit("new", "newer")], "a\nnewer z\ny\n"],
  ["a\nb\nc\n", [edit("b\n", "")], "a\nc\n"],
])("edits %j", (before, edits, after) => {
  expect(applyEdits(skillOf(before), edits)).toEqual({ text: after, files: {}, failed: [] });
});

it.each([
  [edit("Be", "Stay"), "matches 2 places"],
  [edit("Be kindd.", "x"), "nearest line is: Be kind."],
  [edit("very brief", "short"), "overlaps"],
  [edit("Be kind.", "Be kind. "), "changes nothing"],
  [edit("", "Be kind."), "changes nothing"],
  [edit("name: demo", "name: other"), "frontmatter"],
])("fails %j and applies the rest", (bad, why) => {
  const { text, failed } = applyEdits(skillOf(`${HEAD}Be very brief.\nBe kind.\n`), [edit("brief.", "terse."), bad]);
  expect(text).toBe(`${HEAD}Be very terse.\nBe kind.\n`);
  expect(failed).toEqual([{ edit: bad, why: expect.stringContaining(why) }]);
});

it("keeps the file's bytes around a rewritten body", () => {
  const head = `\uFEFF${HEAD.replaceAll("\n", "\r\n")}`;
  expect(withBody(skillOf(`${head}\r\na  \r\nb\r\n`), `${HEAD}a\nc`)).toBe(`${head}\r\na  \r\nc\r\n`);
});

it("leaves every other line's bytes alone", () => {
  fc.assert(
    fc.property(file, body, (above, below) => {
      const around = (middle: string) => `${above}\n${middle}\n${below}`;
      const { text } = applyEdits(skillOf(around("OLD")), [edit("OLD", "NEW")]);
      expect(text.replace("NEW\r\n", "NEW\n")).toBe(around("NEW"));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it("makes a patch that git turns into the evolved bytes", async () => {
  const folder = fc.constantFrom("plain", "with space/技能", 'a "quote"');
  await fc.assert(
    fc.asyncProperty(file, file, folder, fc.boolean(), async (before, after, name, inRepository) => {
      fc.pre(before !== after);
      const root = tempFolder({ [`skills/${name}/SKILL.md`]: before });
      const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" };
      if (inRepository) execFileSync("git", ["init", "-q"], { cwd: root, env, stdio: "pipe" });
      const skill = await loadSkill(join(root, "skills", name));
      const { patch, applyIn } = makePatch(skill, after);
      execFileSync("git", ["apply"], { cwd: applyIn, env, input: patch, stdio: "pipe" });
      expect(readFileSync(skill.path, "utf8")).toBe(after);
      expect(makePatch(skill, before).patch).toBe("");
    }),
    { seed: 1, numRuns: 60 },
  );
});
