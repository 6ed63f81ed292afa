import { execFileSync, execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { runCommand } from "./support/command.ts";
import { tempFolder } from "./support/folders.ts";
import { filesIn, project, SKILL_PATH } from "./support/project.ts";

describe("init", () => {
  it("registers a workspace that the printed hook reaches from any folder, and touches no host's files", async () => {
    const home = tempFolder({ ".claude/settings.json": "{}", "my lab/evolve-skill.yaml": "seed: 3\n" });
    const { json, code } = await runCommand(home, ["init", "my lab", "--json"]);
    expect([code, json.replaced, readFileSync(json.settings, "utf8")]).toEqual([0, null, "seed: 3\n"]);
    expect(filesIn(join(home, ".claude"))).toEqual({ "settings.json": "{}" });
    const [hook, schedule, skill] = json.steps.map(({ text }) => text);
    expect(schedule).toMatch(/--audit-all --workspace '.*my lab' --dry-run$/);
    expect(existsSync(join(skill, "SKILL.md"))).toBe(true);

    const elsewhere = join(home, "project");
    mkdirSync(elsewhere);
    const input = JSON.stringify({
      hook_event_name: "UserPromptSubmit",
      session_id: "s",
      prompt: "No, that's wrong. Always cite the source.",
    });
    const { command } = JSON.parse(hook).hooks.UserPromptSubmit[0].hooks[0];
    execSync(`${command} --skill notes`, { cwd: elsewhere, env: { HOME: home }, input });
    expect(filesIn(elsewhere)).toEqual({});
    expect(readFileSync(join(home, "my lab/evolution/journal.jsonl"), "utf8")).toContain("notes");
  });

  it("writes a settings file that every command accepts, and says which workspace it replaces", async () => {
    const home = tempFolder({});
    await runCommand(home, ["init", "one"]);
    expect((await runCommand(home, ["status"])).stdout).toContain(join(home, "one"));
    expect((await runCommand(home, ["init", "two", "--json"])).json.replaced).toBe(join(home, "one"));
  });

  it("takes ~ for the home folder, and starts no second memory when the workspace has moved", async () => {
    const home = tempFolder({});
    expect((await runCommand(home, ["init", "~/lab", "--json"])).json.workspace).toBe(join(home, "lab"));
    renameSync(join(home, "lab"), join(home, "moved"));
    expect(await runCommand(home, ["record", "notes", "success"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/no longer there.*evolve-skill init/s),
    });
    expect(existsSync(join(home, "lab"))).toBe(false);
    expect((await runCommand(home, ["init", "moved", "--json"])).json.replaced).toBe(join(home, "lab"));
  });
});

describe("doctor", () => {
  const problemsOf = ({ checkups }) =>
    Object.fromEntries(
      checkups.filter(({ problems }) => problems.length > 0).map(({ area, problems }) => [area, problems]),
    );

  it("passes a healthy setup, with one call to each model", async () => {
    const { home, models, requests } = await project(() => "ready", {
      ".claude/skills/notes/scripts/ok.sh": "touch ran\n",
    });
    const { code, json } = await runCommand(home, ["doctor", "--json", ...models]);
    expect([code, problemsOf(json)]).toEqual([0, {}]);
    expect(requests.map(({ model }) => model).sort()).toEqual(["answerer", "grader", "proposer"]);
    expect(json.checkups.at(-1).summary).toBe("1 shell script parsed");
  });

  it("names a missing key, and a model that is refused", async () => {
    const { home, models } = await project(({ model }) =>
      model === "grader" ? { status: 404, text: "No such model" } : "ready",
    );
    expect(Object.keys(problemsOf((await runCommand(home, ["doctor", "--json"])).json))).toEqual(["key"]);
    const { code, json } = await runCommand(home, ["doctor", "--json", ...models]);
    expect([code, problemsOf(json).models.map(({ where }) => where)]).toEqual([1, ["grader"]]);
  });

  it("repairs only its own files, and proposes patches that mend the rest", async () => {
    const scripts = `${dirname(SKILL_PATH)}/scripts`;
    const { home, models } = await project(() => "ready", {
      [`${scripts}/bad.sh`]: "if true; then\n",
      [`${scripts}/bad.mjs`]: "export const = 1;\n",
      [`${scripts}/windows`]: "#!/bin/sh\r\necho hi\r\n",
      ".claude/skills/bare/SKILL.md": "# Bare\r\n\r\nSays: hello.\r\n",
      "evolution/journal.jsonl": '{"format":1,"at":"20',
    });
    const doctor = async (...flags) =>
      (await runCommand(home, ["doctor", "--json", "--dry-run", ...models, ...flags])).json;
    const before = filesIn(join(home, ".claude"));
    const found = await doctor("--repair");
    expect(filesIn(join(home, ".claude"))).toEqual(before);
    expect(problemsOf(found)).toMatchObject({ journal: { length: 1 }, skills: { length: 1 }, scripts: { length: 3 } });
    expect(found.rebuilt.length > 0 && found.rebuilt.every((path) => existsSync(path))).toBe(true);
    expect(readFileSync(found.proposals, "utf8")).toContain("--gate-command 'bash -n scripts/bad.sh'");

    for (const { fix } of found.checkups.flatMap(({ problems }) => problems))
      if (fix) execFileSync("git", ["apply"], { cwd: fix.applyIn, input: fix.patch, stdio: "pipe" });
    const left = problemsOf(await doctor());
    expect([left.skills, left.scripts.length]).toEqual([undefined, 2]);
  });
});

it("ships a skill whose every command and flag exists", async () => {
  const text = readFileSync("agent-skill/evolve-skill/SKILL.md", "utf8");
  const home = tempFolder({});
  const commands = [...text.matchAll(/`evolve-skill ([^`]+)`/g)].map(([, line]) => line.split(" "));
  expect(commands.length).toBeGreaterThan(10);
  for (const name of new Set(commands.map(([first]) => (first.startsWith("-") ? "" : first)))) {
    const { stdout } = await runCommand(home, [name, "--help"].filter(Boolean));
    expect(stdout).toContain(`Usage: evolve-skill ${name}`);
    const flags = commands.filter(([first]) => (name ? first === name : first.startsWith("-"))).flat();
    for (const flag of flags.filter((word) => word.startsWith("--"))) expect(stdout).toContain(flag);
  }
});
