import { cpSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { workspaceAt } from "../../src/core/workspace.ts";
import { waitingProposals } from "../../src/pipeline/audit/review.ts";
import { buildDataset, planDataset } from "../../src/pipeline/dataset.ts";
import { planEvolve } from "../../src/pipeline/plan.ts";
import { recall } from "../../src/pipeline/run-memory.ts";
import { writer } from "../mining/support.ts";
import { inProcess } from "../support/in-process.ts";
import { DONE_CHECK, jsonl, obedient, project, SKILL, SKILL_PATH, tasksWith } from "../support/project.ts";
import { writeChat } from "../support/usage.ts";

const MINUTES = dirname(SKILL_PATH);
const MUSIC = ".hermes/skills/notes";
const MUSIC_SKILL = "---\nname: notes\ndescription: Transposes a melody.\n---\n\nGive each pitch in the new key.\n";

async function twoSkills(files = {}) {
  const [write, obey] = [writer(), obedient()];
  const world = await project(
    (request, response) => (request.model === "writer" ? write(request) : obey(request, response)),
    { [`${MUSIC}/SKILL.md`]: MUSIC_SKILL, ...files },
  );
  const { home, url } = world;
  const flags = ["--base-url", url, "--model", "writer", "--tasks", "15"];
  const build = async (options) => relative(home, (await buildDataset(await planDataset(options))).dataset.path);
  const plan = async (options) => {
    const { tasks, notices } = await planEvolve(options);
    return { folder: relative(home, tasks.path), ready: "splits" in tasks, notices: notices.join("\n") };
  };
  return {
    ...world,
    build: (...target: string[]) => inProcess(home, build, [...target, ...flags]),
    plan: (...target: string[]) => inProcess(home, plan, [...target, ...flags]),
    move(from: string, to: string) {
      mkdirSync(dirname(join(home, to)), { recursive: true });
      renameSync(join(home, from), join(home, to));
    },
  };
}

test("two skills of one name have their own tasks, which follow each when both move", async () => {
  const { build, plan, move } = await twoSkills();
  expect(await build("--skill", MINUTES)).toBe("datasets/skills/notes");
  expect(await plan("--skill", MUSIC)).toMatchObject({
    ready: false,
    notices: expect.stringContaining("are for another skill, ~/.claude/skills/notes/SKILL.md"),
  });
  const apart = await build("--skill", MUSIC);
  expect(apart).toMatch(/^datasets\/skills\/notes-[0-9a-f]{6}$/);

  move(MINUTES, "a/notes");
  move(MUSIC, "b/notes");
  expect(await plan("--skill", "b/notes")).toMatchObject({ folder: apart, ready: true });
  expect(await plan("--skill", "a/notes")).toMatchObject({ folder: "datasets/skills/notes", ready: true });
});

test("an edited copy shares a skill's tasks, and a rewrite in place keeps them", async () => {
  const { home, build, plan } = await twoSkills();
  const shared = { folder: await build("--skill", MINUTES), ready: true };
  cpSync(join(home, MINUTES), join(home, "copy/notes"), { recursive: true });
  writeFileSync(join(home, "copy/notes/SKILL.md"), `${SKILL}\n${"List who promised what, and by when. ".repeat(9)}`);
  expect(await build("--skill", "copy/notes")).toBe(shared.folder);
  writeFileSync(join(home, SKILL_PATH), "---\nname: notes\n---\n\nTake the minutes of any meeting.\n");
  expect(await plan("--skill", MINUTES)).toMatchObject(shared);
});

test("the AGENTS.md of two repositories get different tasks, even when started at once", async () => {
  const { home, url } = await twoSkills({
    "a/AGENTS.md": "Run cargo fmt before you commit.\n",
    "b/AGENTS.md": "回答一律使用繁體中文。\n",
  });
  const both = async (options) => {
    const plans = [];
    for (const file of ["a/AGENTS.md", "b/AGENTS.md"]) plans.push(await planDataset({ ...options, file }));
    const outcomes = [];
    for (const plan of plans) outcomes.push(await buildDataset(plan).then(() => "built", String));
    const again = await buildDataset(await planDataset({ ...options, file: "b/AGENTS.md" }));
    return [...outcomes, relative(home, again.dataset.path)];
  };
  expect(await inProcess(home, both, ["--base-url", url, "--model", "writer", "--tasks", "15"])).toEqual([
    "built",
    expect.stringContaining("Another skill has just taken"),
    expect.stringMatching(/AGENTS.md-[0-9a-f]{6}$/),
  ]);
});

test("tasks that name no owner belong to the skill that the journal first ran on them", async () => {
  const tasks = tasksWith([DONE_CHECK]);
  const saved = { train: tasks.slice(0, 12), val: tasks.slice(12, 18), holdout: tasks.slice(18) };
  const { home, evolve, plan } = await twoSkills(
    Object.fromEntries(Object.entries(saved).map(([name, own]) => [`datasets/skills/notes/${name}.jsonl`, jsonl(own)])),
  );
  await evolve("--skill", MINUTES, "--eval-source", "synthetic", "--dataset-path", "datasets/skills/notes");
  rmSync(join(home, "datasets/skills/notes/.skill.json"), { force: true });
  expect(await plan("--skill", MUSIC)).toMatchObject({ ready: false });
  expect(await plan("--skill", MINUTES)).toMatchObject({ folder: "datasets/skills/notes", ready: true });
});

test("a moved skill's proposal and lessons do not pass to its namesake", async () => {
  const { home, evolve, move } = await twoSkills();
  expect((await evolve("--skill", MINUTES)).json.verdict).toBe("improved");
  expect(existsSync(join(home, "datasets"))).toBe(false);
  move(MINUTES, ".codex/skills/notes");
  const waiting = await inProcess(home, (options) => waitingProposals(workspaceAt(home), options), []);
  expect(waiting.map(({ path }) => relative(home, path))).toEqual([".codex/skills/notes/SKILL.md"]);

  const lessons = async (options) => {
    const plan = await planEvolve(options);
    return (await recall(plan, plan.journal, { train: [], val: [], holdout: [] })).lessons.length;
  };
  expect(await inProcess(home, lessons, ["--skill", ".codex/skills/notes"])).toBe(1);
  expect(await inProcess(home, lessons, ["--skill", MUSIC])).toBe(0);
});

test("a skill is not mined from its namesake's conversations, but a copy or a checkout is", async () => {
  const { home, plan } = await twoSkills({
    ".codex/skills/notes/SKILL.md": SKILL,
    "next/notes/SKILL.md": "Rewritten.",
  });
  writeChat(home, { skill: "notes", at: Date.now() });
  const mining = ["--eval-source", "sessiondb"];
  for (const skill of [MINUTES, ".codex/skills/notes", "next/notes"])
    expect((await plan("--skill", skill, ...mining)).notices).toContain("Found 1 turn");
  await expect(plan("--skill", MUSIC, ...mining)).rejects.toThrow(/Found no turn.*another skill of this name/s);
});
