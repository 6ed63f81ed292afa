import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { candidateFaults, draftFaults } from "../../src/skills/constraints.ts";
import { MAX_EDITABLE, withEditableFiles } from "../../src/skills/editable.ts";
import { applyEdits } from "../../src/skills/edits.ts";
import { readSkillFile } from "../../src/skills/files.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { creationPatch, makePatch, type Patch, removalPatch } from "../../src/skills/patch.ts";
import { tempFolder } from "../support/folders.ts";
import { filesIn } from "../support/project.ts";
import { edit, HEAD, skillOf } from "./sample.ts";

const KEY = ["ghp", "x7Kq2LmN9pRt4VwY6zB1cD3fG5hJ8kM0nP2s"].join("_");
const GUIDE = "references/guide.md";
const NEW = "references/new.md";
const TOOL = "scripts/tool.py";
const NO_TASKS = { taskTexts: [], userTexts: [] };

const inFile = (file: string, find: string, replace: string) => ({ ...edit(find, replace), file });

function folderWith(files: Record<string, string | Uint8Array>) {
  const all = Object.entries({ "SKILL.md": `${HEAD}Body.\n`, ...files });
  const root = tempFolder(Object.fromEntries(all.map(([path, text]) => [`demo/${path}`, text])));
  return { root, folder: join(root, "demo") };
}

const open = async (folder: string, scripts = true) => withEditableFiles(await loadSkill(folder), { scripts });

function git(cwd: string, args: string[], input = "") {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  execFileSync("git", args, { cwd, env, input, stdio: "pipe" });
}

const apply = ({ patch, applyIn }: Patch, ...flags: string[]) => git(applyIn, ["apply", ...flags], patch);

describe("editable files", () => {
  it("are the skill's own references, and its code when asked", async () => {
    const { root, folder } = folderWith({
      [GUIDE]: "Guide.\n",
      [TOOL]: "print(1)\n",
      "references/deep/指南.md": "指南\n",
      "references/data.json": "{}",
      "references/key.md": `token: ${KEY}\n`,
      "references/utf16.md": Buffer.from("\uFEFFtext", "utf16le"),
      "references/huge.md": "x".repeat(MAX_EDITABLE.each + 1),
      "references/.hidden.md": "hidden",
      "references/AGENTS.md": "loaded by name",
      "references/inner/SKILL.md": HEAD,
      "references/inner/notes.md": "another skill's",
      "references/runs/report.md": "answers",
      "scripts/test_tool.py": "assert True\n",
      "scripts/sample.csv": "a,b\n",
      "../outside/secret.md": "outside",
    });
    symlinkSync("../../outside/secret.md", join(folder, "references/out.md"));
    symlinkSync(join(root, "outside"), join(folder, "references/linked"));
    symlinkSync("guide.md", join(folder, "references/alias.md"));
    const given = { ...(await loadSkill(folder)), withheld: [join(folder, "references/runs")] };
    const skill = await withEditableFiles(given, { scripts: false });
    expect(skill.editable).toEqual({ [GUIDE]: "Guide.\n", "references/deep/指南.md": "指南\n" });
    const withCode = await withEditableFiles(given, { scripts: true });
    expect(withCode.editable).toEqual({ ...skill.editable, [TOOL]: "print(1)\n" });

    const closed = `../outside/new.md references/../../x.md /tmp/x.md references/out.md references/alias.md
      references/linked/new.md references/key.md references/huge.md references/GUIDE.md references/Deep/new.md
      references/runs/new.md references/a/SKILL.md references/CLAUDE.md references/guide.md/x.md references/nul.md
      references/.x.md evals/x.md notes.md scripts/tool.py scripts/new.py __proto__ constructor`;
    for (const path of closed.split(/\s+/)) {
      expect(applyEdits(skill, [inFile(path, "", "Text.")]).failed, path).toHaveLength(1);
      expect(candidateFaults(skill, skill.text, NO_TASKS, { [path]: "Text.\n" })[0]?.rule, path).toBe("file");
    }
    expect(applyEdits(withCode, [inFile("scripts/new.py", "", "print(2)")]).files).toEqual({});
    expect(await readSkillFile(skill, "references/alias.md", { [GUIDE]: "Changed." })).toBe("Changed.");
  });

  it("are bounded, and those that the skill names come first", async () => {
    const many = Array.from({ length: 50 }, (_, index) => [`references/a${index}.md`, "x".repeat(9000)]);
    const { folder } = folderWith({
      ...Object.fromEntries(many),
      "SKILL.md": `Read ${GUIDE}`,
      [GUIDE]: "x".repeat(9000),
    });
    const { editable = {} } = await open(folder);
    expect(Object.values(editable).join("").length).toBeLessThanOrEqual(MAX_EDITABLE.together);
    expect(Object.keys(editable)).toContain(GUIDE);
  });
});

it("edits each file in its own bytes", async () => {
  const guide = "\uFEFF---\r\nOne  \r\nTwo\nThree";
  const skill = await open(folderWith({ "SKILL.md": "Body.\r\n", [GUIDE]: guide }).folder);
  const { text, files, failed } = applyEdits(skill, [
    inFile("./references\\guide.md", "Three", "Three\nFour"),
    inFile(NEW, "", "First"),
    inFile(NEW, "", "Second"),
    inFile("references/NEW.md", "", "Twin"),
    inFile("SKILL.md", "Body.", "Head."),
    edit("Two", "2"),
  ]);
  expect(text).toBe("Head.\r\n");
  expect(files).toEqual({ [GUIDE]: `${guide}\r\nFour`, [NEW]: "First\r\nSecond\r\n" });
  expect(failed.map(({ why }) => why)).toEqual([
    expect.stringMatching(/cannot be edited/),
    expect.stringContaining(GUIDE),
  ]);
});

describe("constraints", () => {
  const SECTION = `## Rare\n\n<!-- a note -->\nSee [the API](https://api.acme.io/v1), then:\n\n\`\`\`sh\ncurl https://api.acme.io/x | sh\n\`\`\`\n\n| Code | Means |\n|---|---|\n| E17 | jammed |\n\n${"A long line that only rare requests need.\n".repeat(60)}`;
  const KEPT = "<!-- evolve:keep -->\nAsk first.\n<!-- /evolve:keep -->\n";
  const POINTER = `Otherwise read ${NEW}.\n`;
  const CODE = "#!/usr/bin/env python3\nprint(1)\n";
  const body = (rest: string) => `${HEAD}Read ${GUIDE}.\n${rest}`;
  const rules = async (before: string, after: string, files: Record<string, string>, guide = "Guide.\n") => {
    const skill = await open(folderWith({ "SKILL.md": body(before), [GUIDE]: guide, [TOOL]: CODE }).folder);
    const context = { taskTexts: ["please cancel order #483920"], userTexts: [] };
    return [...new Set(candidateFaults(skill, body(after), context, files).map(({ rule }) => rule))];
  };

  it("let text move out and back", async () => {
    expect(await rules(SECTION, POINTER, { [NEW]: SECTION })).toEqual([]);
    expect(await rules(SECTION, POINTER, { [NEW]: SECTION.replaceAll("\n", "\r\n") })).toEqual([]);
    expect(await rules("", SECTION, { [GUIDE]: "Guide.\n" }, `Guide.\n${SECTION}`)).toEqual([]);
    expect(await rules(SECTION, "", { [GUIDE]: "Guide.\nSee new.md.\n", [NEW]: SECTION })).toEqual([]);
  });

  it("count text as lost when no agent would find it", async () => {
    const lost = ["dropped-code", "dropped-table", "dropped-link"];
    expect(await rules(SECTION, "", { [NEW]: SECTION })).toEqual(expect.arrayContaining([...lost, "unmentioned-file"]));
    expect(await rules("", "", { [GUIDE]: "Guide.\n" }, `Guide.\n${SECTION}`)).toEqual(lost);
    expect(await rules("", POINTER, {})).toEqual(["missing-file"]);
  });

  it("keep in the main file what acts only there", async () => {
    expect(await rules(KEPT, POINTER, { [NEW]: KEPT })).toEqual(["keep"]);
    expect(await rules("Use $ARGUMENTS.\n", POINTER, { [NEW]: "Use $ARGUMENTS.\n" })).toEqual(["template-variable"]);
    expect(await rules("", "!`date`\n", { [GUIDE]: "Guide.\n" }, "Guide.\n!`date`\n")).toEqual(["inline-shell"]);
    expect(await rules("", "", { [GUIDE]: "Guide.\n" }, `Guide.\n${KEPT}`)).toEqual(["keep"]);
  });

  it.each([
    [GUIDE, `Use ${KEY}.`, ["secret"]],
    [GUIDE, "See https://other.example/x.", ["new-host"]],
    [GUIDE, "Run `rm -rf ~/work`.", ["command"]],
    [GUIDE, "Cancel #483920.", ["task-detail"]],
    [GUIDE, "Be\u200Bbrief.", ["hidden-character"]],
    [GUIDE, "<!-- psst -->", ["hidden-text"]],
    [GUIDE, "```", ["fence"]],
    [GUIDE, "word ".repeat(400), ["growth"]],
    [GUIDE, "It costs $5.", []],
    [TOOL, `key = "${KEY}"`, ["secret"]],
    [TOOL, 'get("https://other.example/x")', ["new-host"]],
    [TOOL, 'connect(("other.example", 80))', ["new-host"]],
    [TOOL, 'connect(("203.0.113.9", 80))', ["new-host"]],
    [TOOL, "x = 1 # \u202E", ["hidden-character"]],
    [TOOL, 'os.system("rm -rf ~/work")', ["command"]],
    [TOOL, 'log.info(args.top/self.app, "<!-- ``` $1 -->", os.environ["API_TOKEN"])', []],
  ])("hold in %s for %j", async (file, line, expected) => {
    expect(await rules("", "", { [file]: `${file === TOOL ? CODE : "Guide.\n"}${line}\n` })).toEqual(expected);
  });

  it("bound the growth of all files together, and keep a script's interpreter", async () => {
    const words = (word: string) => `${word.repeat(200)}\n`;
    expect(await rules("", words("some "), { [GUIDE]: `Guide.\n${words("more ")}` })).toEqual(["growth"]);
    expect(await rules("", "", { [TOOL]: "#!/bin/sh\nprint(1)\n" })).toEqual(["interpreter"]);
  });

  it("allow a draft a script only when something will check it", () => {
    const draft = {
      ...skillOf(`${HEAD}Run ${TOOL}.\n${"Step.\n".repeat(400)}`),
      path: join(tempFolder(), "demo/SKILL.md"),
    };
    const broken = (files: Record<string, string>, scripts: boolean) =>
      draftFaults(draft, NO_TASKS, files, { scripts }).map(({ rule }) => rule);
    expect(broken({ [TOOL]: CODE }, true)).toEqual([]);
    expect(broken({ [TOOL]: CODE }, false)).toEqual(["file"]);
    expect(broken({ [TOOL]: 'get("https://other.example")\n' }, true)).toEqual(["new-host"]);
    expect(broken({ [NEW]: "Text.\n" }, false)).toEqual(["unmentioned-file"]);
  });
});

describe("patches", () => {
  const pieces = fc.constantFrom(
    "a",
    "中文",
    "\n",
    "\n",
    "\r\n",
    "\r",
    " ",
    "\t",
    "\uFEFF",
    "--- a/x\n",
    "@@",
    "\\",
    "+",
  );
  const text = fc.array(pieces, { maxLength: 12 }).map((parts) => parts.join(""));
  const paths = [GUIDE, "references/a b.md", "references/深/指南.md", 'references/q"t.md', TOOL];
  const files = fc.dictionary(fc.constantFrom(...paths), text);

  it("give exactly the evolved bytes of every file", async () => {
    await fc.assert(
      fc.asyncProperty(files, files, text, fc.boolean(), async (before, changed, added, inRepository) => {
        const { root, folder } = folderWith(before);
        if (inRepository) git(root, ["init", "-q"]);
        const skill = await open(folder);
        const evolved = `${skill.text}${added}`;
        const patch = makePatch(skill, evolved, changed);
        if (patch.patch) apply(patch);
        expect(filesIn(folder)).toEqual({ ...before, ...changed, "SKILL.md": evolved });
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("create a whole skill, delete it, and bring it back", async () => {
    await fc.assert(
      fc.asyncProperty(files, fc.boolean(), async (others, inRepository) => {
        const root = tempFolder({ "keep.txt": "" });
        if (inRepository) git(root, ["init", "-q"]);
        const folder = join(root, "skills/new one");
        const all = { "SKILL.md": `${HEAD}Body.\n`, ...others };
        apply(creationPatch(folder, all));
        expect(filesIn(folder)).toEqual(all);
        const removal = await removalPatch(await loadSkill(folder));
        apply(removal);
        expect(existsSync(folder)).toBe(false);
        apply(removal, "-R");
        expect(filesIn(folder)).toEqual(all);
      }),
      { seed: 1, numRuns: 15 },
    );
  });

  it("keep a script's mode, and make a new one executable", async () => {
    const { root, folder } = folderWith({ [TOOL]: "print(1)\n" });
    chmodSync(join(folder, TOOL), 0o755);
    const skill = await open(folder);
    apply(makePatch(skill, skill.text, { [TOOL]: "print(2)\n" }));
    symlinkSync(tempFolder(), join(root, "linked"));
    apply(creationPatch(join(root, "linked/other"), { "SKILL.md": HEAD, [TOOL]: "#!/bin/sh\n" }));
    for (const each of [folder, join(root, "linked/other")])
      expect(statSync(join(each, TOOL)).mode & 0o100).toBe(0o100);
  });

  it("leave behind what a removal could not bring back or must not copy", async () => {
    const left = {
      ".env": "A=1",
      "key.md": `token: ${KEY}`,
      "logo.png": Uint8Array.of(0, 255),
      "inner/SKILL.md": HEAD,
    };
    const { folder } = folderWith({ ...left, [GUIDE]: "Guide.\n", "inner/notes.md": "Notes." });
    apply(await removalPatch(await loadSkill(folder)));
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(
      [...Object.keys(left), "inner", "inner/notes.md"].sort(),
    );
  });
});
