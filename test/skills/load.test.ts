import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { listSkillFiles, missingReferences, readSkillFile } from "../../src/skills/files.ts";
import { loadPromptFile, loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";
import { HEAD } from "./sample.ts";

const load = (text: string | Uint8Array, others = {}) =>
  loadSkill(join(tempFolder({ "folder/SKILL.md": text, ...others }), "folder"));

it.each([
  ["\uFEFF---\r\nname: 摘要\r\ndescription: 每日\r\n---\r\n", "摘要", "每日"],
  ["---\nname: a\ndescription: Use when: asked\n---\n", "a", "Use when: asked"],
  ["---\nname: a\ndescription: >\n  one --- \n  two\n---\n", "a", "one --- two"],
  ["---\nname: 'a'\ndescription: d\nmetadata:\n  x: [\n---\n", "a", "d"],
  ["---\nname: 007\n---\n", "007", "Body"],
  ["", "folder", "Body"],
])("loads %j", async (head, name, description) => {
  const skill = await load(`${head}Body\n`);
  expect(skill).toMatchObject({ name, description, text: `${head}Body\n`, bodyStart: head.length });
});

it.each([
  "---js\n{name: (globalThis.ran = true)}\n---\n",
  "---\nx: !!js/function 'function(){globalThis.ran=true}'\n---\n",
])("executes nothing in %j", async (text) => {
  expect((await load(text)).bodyStart).toBe(text.length);
  expect(globalThis).not.toHaveProperty("ran");
});

it("does not expand an alias bomb", async () => {
  const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
  const skill = await load(`---\nname: bomb\na0: &a0 [x]\n${levels.join("\n")}\n---\nBody`);
  expect(skill.name).toBe("bomb");
  expect(JSON.stringify(skill.frontmatter).length).toBeLessThan(2000);
});

it("names the cause when it cannot load", async () => {
  await expect(load(Buffer.from(`\uFEFF${HEAD}`, "utf16le"))).rejects.toThrow("not UTF-8");
  await expect(load(HEAD.replaceAll("\n", "\r"))).rejects.toThrow("CR alone");
  await expect(load("x".repeat(1_000_001))).rejects.toThrow("limit of 1 MB");
  await expect(loadSkill(tempFolder())).rejects.toThrow("has no SKILL.md");
});

it("serves the skill's own text files, redacted, and nothing else", async () => {
  const skill = await load(HEAD, {
    "folder/references/a.md": "ask /home/mei",
    "folder/evals/evals.json": "answers",
    "folder/.env": "private",
    "folder/logo.png": Uint8Array.of(0x89, 0),
    "outside.md": "private",
  });
  const folder = join(skill.path, "..");
  symlinkSync(join(folder, "../outside.md"), join(folder, "out.md"));
  symlinkSync(join(folder, "evals"), join(folder, "linked"));
  expect(await listSkillFiles(skill)).toEqual(["references/a.md"]);
  for (const prefix of ["", "./", `\${CLAUDE_SKILL_DIR}/`, "{baseDir}/", `${folder}/`, "~/.claude/skills/demo/"]) {
    expect(await readSkillFile(skill, `${prefix}references/a.md`)).toBe("ask ~");
  }
  for (const path of ["../outside.md", "out.md", "evals/evals.json", "linked/evals.json", ".env", "SKILL.md", "\0"]) {
    expect(await readSkillFile(skill, path)).toBeUndefined();
  }
  expect(await listSkillFiles(await loadPromptFile(skill.path))).toEqual([]);
});

it.each([
  ["See [the guide](guide.md#top) and [this](references/here.md).", ["guide.md"]],
  ["Run `scripts/fetch.py` first.", ["scripts/fetch.py"]],
  ["先讀references/格式.md再回答", ["references/格式.md"]],
  ["To create a report, run `scripts/report.py`.", ["scripts/report.py"]],
  ["```bash\npython {baseDir}/tool.py\n```", ["tool.py"]],
  ["Save the notes to `references/notes.md`. Later, read `references/notes.md`.", []],
  ["Name it well, e.g. `references/api.md`, or `scripts/<name>.py`.", []],
  ["```markdown\nSee [forms](FORMS.md)\n```\nWrite `[title](page.md)` or [title](url).", []],
  ["In the repository, run `scripts/run_tests.sh`.", []],
])("finds what is missing in %j", async (body, missing) => {
  expect(await missingReferences(await load(HEAD + body, { "folder/references/here.md": "" }))).toEqual(missing);
});
