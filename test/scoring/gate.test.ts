import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { checkGateSettings, runGate } from "../../src/scoring/gate.ts";
import { loadPromptFile, loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";

const BASELINE = "---\nname: notes\ndescription: Notes.\n---\nOld words.\n";
const CANDIDATE = BASELINE.replace("Old", "New");

beforeEach(() => {
  vi.stubEnv("HOME", tempFolder());
  vi.stubEnv("SHELL", "/bin/sh");
  vi.stubEnv("HERMES_AGENT_REPO", undefined);
  return () => vi.unstubAllEnvs();
});

async function setUp(files: Record<string, string> = {}) {
  const root = tempFolder({ "notes/SKILL.md": BASELINE, ...files });
  const skill = await loadSkill(join(root, "notes/SKILL.md"));
  const gate = async (gateCommand: string, settings = {}) =>
    (await runGate(skill, CANDIDATE, { gateCommand, ...settings }))[0];
  return { root, skill, gate, read: (path: string) => readFileSync(join(root, path), "utf8") };
}

describe("--gate-command", () => {
  test("sees the candidate, the baseline and the skill's files, in a copy that is then removed", async () => {
    const { gate } = await setUp({ "notes/evals/case.txt": "a case\n" });
    const { passed, output } = await gate(
      'tail -qn1 SKILL.md "$EVOLVE_SKILL_CANDIDATE" "$EVOLVE_SKILL_BASELINE" evals/case.txt; pwd',
    );
    const lines = output.split("\n");
    expect(passed).toBe(true);
    expect(lines).toEqual(["New words.", "New words.", "Old words.", "a case", expect.stringMatching(/\/notes$/)]);
    expect(existsSync(lines[4])).toBe(false);
  });

  test("fails with the end of the output, redacted and without terminal codes", async () => {
    const { gate } = await setUp();
    const { passed, output } = await gate("seq 9999; printf '\\033[31mask ann.lee@fastmail.com\\007\\n'; exit 2");
    expect(passed).toBe(false);
    expect(output).toMatch(/9999\nask \S+\nThe command exited with code 2\.$/);
    expect(output).not.toMatch(/ann\.lee|[^\P{Cc}\n]/u);
    expect(output.length).toBeLessThan(4100);
  });

  test("fails on a timeout", async () => {
    const { gate } = await setUp();
    expect(await gate("sleep 60", { gateTimeoutSeconds: 0.2 })).toMatchObject({
      passed: false,
      output: "The command was stopped after 0.2 s.",
    });
  });

  test("gets the user's variables, but no keys", async () => {
    const { gate } = await setUp();
    for (const name of ["OPENROUTER_API_KEY", "ANTHROPIC_AUTH_TOKEN", "LINT_LEVEL"]) vi.stubEnv(name, "set");
    expect((await gate('echo "$OPENROUTER_API_KEY,$ANTHROPIC_AUTH_TOKEN,$LINT_LEVEL"')).output).toBe(",,set");
  });

  test("cannot write through links, and survives loops and dangling links", async () => {
    const { root, gate, read } = await setUp({ "shared/style.md": "style" });
    const links = {
      "notes/alias.md": join(root, "notes/SKILL.md"),
      "notes/shared": "../shared",
      "shared/back": "../notes",
      "notes/self": ".",
      "notes/up": "..",
      "notes/dangling": "nowhere",
      "notes/loop": "loop",
    };
    for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
    const writes = ["alias.md", "shared/style.md", "shared/back/SKILL.md", "self/SKILL.md"];
    const result = await gate(`tail -n1 alias.md && ${writes.map((path) => `echo x > ${path}`).join(" && ")}`);
    expect(result).toMatchObject({ passed: true, output: "New words." });
    expect([read("notes/SKILL.md"), read("shared/style.md")]).toEqual([BASELINE, "style"]);
  });

  test("finds a script where the user stands, but never leads to the live skill", async () => {
    const { root, gate, read } = await setUp({ "check.sh": "grep New SKILL.md" });
    const cwd = vi.spyOn(process, "cwd").mockReturnValue(root);
    onTestFinished(() => cwd.mockRestore());
    expect(await gate("sh ./check.sh")).toMatchObject({ passed: true, command: "sh ./check.sh" });
    expect((await gate("echo x > notes/SKILL.md")).passed).toBe(false);
    expect(read("notes/SKILL.md")).toBe(BASELINE);
  });

  test("copies nothing beside a prompt file", async () => {
    const root = tempFolder({ "AGENTS.md": "Old", "src/app.js": "" });
    const [result] = await runGate(await loadPromptFile(join(root, "AGENTS.md")), "New", { gateCommand: "ls; cat *" });
    expect(result.output).toBe("AGENTS.md\nNew");
  });
});

describe("--run-tests", () => {
  /** A repository whose own Python runs `script` whatever it is asked. */
  function hermesRepo(script: string, files = {}) {
    const python = { ".venv/bin/python": `#!/bin/sh\n${script}`, ".venv/pyvenv.cfg": "" };
    const repo = tempFolder({ "tests/test_skills.py": "", ...python, ...files });
    chmodSync(join(repo, ".venv/bin/python"), 0o755);
    return repo;
  }
  const SHOW = 'echo "$1 $2"; ls -A; grep -r words skills';

  test.each(["inside", "outside"])("runs pytest on a copy that holds a candidate from %s it", async (where) => {
    const repo = hermesRepo(SHOW, { "skills/writing/notes/SKILL.md": BASELINE, ".git/HEAD": "" });
    const own = join(repo, "skills/writing/notes/SKILL.md");
    const skill = where === "inside" ? await loadSkill(own) : (await setUp()).skill;
    const [result] = await runGate(skill, CANDIDATE, { runTests: true, hermesRepo: repo });
    expect(result.output).toBe("-m pytest\nskills\ntests\nskills/writing/notes/SKILL.md:New words.");
    expect(readFileSync(own, "utf8")).toBe(BASELINE);
  });

  test("adds a skill that the repository lacks, and reports both checks", async () => {
    const { skill } = await setUp();
    vi.stubEnv("HERMES_AGENT_REPO", hermesRepo("grep -r words skills; exit 1"));
    expect(await runGate(skill, CANDIDATE, { runTests: true, gateCommand: "true" })).toMatchObject([
      { passed: true },
      { passed: false, output: expect.stringContaining("skills/notes/SKILL.md:New words.") },
    ]);
  });

  test("says at once what is missing", async () => {
    const { skill, root } = await setUp();
    const check = (repo?: string) => () => checkGateSettings(skill, { runTests: true, hermesRepo: repo });
    expect(check()).toThrow("none is named");
    expect(check(join(root, "absent"))).toThrow("does not exist");
    expect(check(root)).toThrow("has no tests folder");
    expect(check(hermesRepo("exit 1"))).toThrow("needs pytest");
    expect(check(hermesRepo("exit 0"))).not.toThrow();
  });
});
