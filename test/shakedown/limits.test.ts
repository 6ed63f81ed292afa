import { join } from "node:path";
import { expect, it } from "vitest";
import { readMapping } from "../../src/cli/config-file.ts";
import { folderName, workspaceAt } from "../../src/core/workspace.ts";
import { jsonRows } from "../../src/datasets/json-rows.ts";
import { tableRows } from "../../src/datasets/table-rows.ts";
import { readJournal } from "../../src/memory/journal.ts";
import { parseLearnings } from "../../src/memory/learnings/parse.ts";
import { importLessons } from "../../src/pipeline/lessons.ts";
import { skillInShell } from "../../src/sessions/skill-signals.ts";
import { unreadableReferences } from "../../src/skills/files.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { linksIn } from "../../src/skills/markdown.ts";
import { tempFolder } from "../support/folders.ts";

const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

it.each([">".repeat(30_000), "- ".repeat(15_000), `[a](#b) ${"*".repeat(2400)}a${"*".repeat(2400)}`])(
  "reads Markdown that is nested without end (%#)",
  (start) => {
    const text = `${start} https://a.test/b\n\n| 2026-03-01 | Wrong | Right |\n`;
    expect(linksIn(text)).toContain("https://a.test/b");
    expect(parseLearnings(text, "error")).toMatchObject([{ text: "Wrong" }]);
  },
);

it("takes JSON 100 levels deep and no deeper, and does not count brackets in strings", async () => {
  const lines = [`{"a":${nested(99)}}`, `{"a":${nested(100)}}`, JSON.stringify({ a: `"${nested(200)}` })];
  const rows = await jsonRows("a", lines.join("\n"));
  expect(rows.map(({ problem }) => problem)).toEqual([undefined, "it is nested more than 100 levels deep", undefined]);
  await expect(jsonRows("a", nested(101))).rejects.toThrow("100 levels");
});

it("refuses too many values or cells, but not a sheet's empty rows", async () => {
  await expect(jsonRows("a", `[${"1,".repeat(1e6)}1]`)).rejects.toThrow("1,000,000 values");
  expect(() => tableRows("a", `input,output\na${",".repeat(1e6)}b`, {})).toThrow("1,000,000 cells");
  expect(tableRows("a", `input,output\na,b;\n${",\n".repeat(1_048_000)}`, {})).toEqual([
    { line: 2, fields: { input: "a", output: "b;" } },
  ]);
});

it.each(["../x", "output\\..\\..\\x"])("refuses a journal whose folder is %s", async (folder) => {
  const event = { format: 1, at: "2026-01-01T00:00:00.000Z", type: "dismissal", skill: "a", folder };
  const root = tempFolder({ "evolution/journal.jsonl": JSON.stringify(event) });
  await expect(readJournal(workspaceAt(root))).rejects.toThrow("climbs out");
});

it.each([
  ["../../out", "out"],
  ["CON", "CON_"],
  ["nul.md", "nul_.md"],
  [`${"a".repeat(63)}.b`, "a".repeat(63)],
  [`${"a".repeat(63)}𠮷`, "a".repeat(63)],
])("gives the skill %s a folder that every system takes", (name, folder) => expect(folderName(name)).toBe(folder));

it("sees a skill's script run by a Windows program", () => {
  const command = String.raw`C:\Python312\python.exe C:\me\skills\news\scripts\get.py`;
  expect(skillInShell("shell", { command })?.skills).toEqual(["news"]);
});

it("reads a config that was copied from a chat or a web page", async () => {
  const root = tempFolder({ a: "```yaml\nsessions:\n\u00A0\u00A0-\u00A0b\ngoal:\u00A0c\u00A0d\n```\n" });
  expect(Object.fromEntries(await readMapping(join(root, "a")))).toEqual({ sessions: ["b"], goal: "c\u00A0d" });
});

it("imports a fenced Gene however its type is spelled, and names one with no type", async () => {
  const genes = [
    { type: " GENE", id: "a", strategy: ["Be brief."] },
    { id: "b", strategy: ["Be kind."] },
  ];
  const root = tempFolder({ a: `\`\`\`json\n${JSON.stringify({ genes })}\n\`\`\`\n` });
  expect(await importLessons(workspaceAt(root), join(root, "a"))).toMatchObject({
    imported: 1,
    skipped: ["b: its type is neither Gene nor Capsule"],
  });
});

it("names a reference that was saved as UTF-16", async () => {
  const references = { "references/a.md": "Fine", "references/b.md": Buffer.from("\uFEFFText", "utf16le") };
  const skill = await loadSkill(tempFolder({ "SKILL.md": "Write.", ...references }));
  expect(await unreadableReferences(skill)).toEqual([expect.stringContaining("references/b.md: it has to be UTF-8")]);
});
