import { execFileSync } from "node:child_process";
import { readFileSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { discover } from "../../src/pipeline/discover/discover.ts";
import { library, skillText } from "../audit/library.ts";
import { filesIn } from "../support/project.ts";
import type { Handler } from "../support/provider.ts";
import { DAY, writeChat, writeFile } from "../support/usage.ts";

afterEach(() => vi.useRealTimers());

const apply = (folder: string, cwd: string, ...flags: string[]) =>
  execFileSync("git", ["apply", ...flags, join(folder, "diff.patch")], { cwd });

describe("an unused skill", () => {
  const EVERY_THIRD_DAY = Array.from({ length: 12 }, (_, index) => 3 * index + 1);

  /** `memo` is used on the given days and `idle` never, and both were written `age` days ago. */
  async function idleFor(age: number, days: number[]) {
    const made = await library(["memo", "idle"]);
    const { home } = made;
    const now = Date.now() + age * DAY;
    for (const day of days) writeChat(home, { skill: "memo", at: now - day * DAY });
    const places = {
      workspace: home,
      skillsDirs: [join(home, ".claude/skills")],
      sessions: [join(home, ".claude/projects")],
    };
    vi.useFakeTimers({ now, toFake: ["Date"] });
    return { ...made, tidy: async (dryRun = false) => (await discover({ ...places, dryRun })).tidying };
  }

  test("gets one unmeasured proposal, whose patch removes it and can be undone", async () => {
    const { tidy, home, run } = await idleFor(40, EVERY_THIRD_DAY);
    const skills = join(home, ".claude/skills");
    const before = filesIn(skills);
    expect(await tidy(true)).toMatchObject([{ action: "retire", name: "idle", measured: false }]);
    const [{ folder = "" }] = await tidy();
    expect([await tidy(), filesIn(skills)]).toEqual([[], before]);
    expect((await run("status")).stdout).toContain("idle: retirement, not measured");

    apply(folder, skills);
    expect(Object.keys(filesIn(skills)).filter((path) => path.startsWith("idle"))).toEqual(["idle/evals/golden.jsonl"]);
    await tidy();
    apply(folder, skills, "-R");
    expect([filesIn(skills), (await run("status", "--json")).json.proposals]).toEqual([before, []]);
  });

  test.each([
    ["it is new", 10, EVERY_THIRD_DAY],
    ["the records are short", 40, [1, 2, 3, 4, 5, 6]],
    ["the user was away", 40, [1, 2, 3, 25, 26, 35]],
  ])("is left alone when %s", async (_, age, days) => {
    expect(await (await idleFor(age, days)).tidy()).toEqual([]);
  });

  test("is left alone when its host ships it, another skill names it, or it was only copied with an old date", async () => {
    const shipped = await idleFor(40, EVERY_THIRD_DAY);
    writeFile(join(shipped.home, ".claude/skills/.bundled_manifest"), "idle:1\n");
    expect(await shipped.tidy()).toEqual([]);
    vi.useRealTimers();

    const named = await idleFor(40, EVERY_THIRD_DAY);
    writeFile(named.pathOf("memo"), skillText("memo", "First read ../idle/SKILL.md."));
    expect(await named.tidy()).toEqual([]);
    vi.useRealTimers();

    const copied = await idleFor(0, EVERY_THIRD_DAY);
    utimesSync(copied.pathOf("idle"), 1e9, 1e9);
    expect(await copied.tidy()).toEqual([]);
  });
});

describe("a skill that was compared with none", () => {
  async function compared(handler: Handler, ...flags: string[]) {
    const made = await library(["memo"], handler);
    await made.run("compare", "memo", "none", "--eval-source", "golden", ...made.models, ...flags);
    return { ...made, tidy: async () => (await made.run("discover", "--json")).json.tidying };
  }

  test("is retired, as measured, when enough tasks rule out a gain", async () => {
    const { tidy, run } = await compared(() => "DONE", "--all-tasks");
    expect(await tidy()).toMatchObject([
      { action: "retire", measured: true, why: expect.stringContaining("30 tasks") },
    ]);
    expect((await run("status")).stdout).toContain("retirement, measured: 1.00 with the skill and 1.00 without");
  });

  test("stays once it has been edited", async () => {
    const { tidy, pathOf } = await compared(() => "DONE", "--all-tasks");
    writeFile(pathOf("memo"), skillText("memo", "Something new."));
    expect(await tidy()).toEqual([]);
  });

  test.each<[string, Handler, string[]]>([
    ["the tasks are few", () => "DONE", []],
    ["neither side can do them", () => "No.", ["--all-tasks"]],
    [
      "a gain merely was not proved",
      ({ system, user }) => (system.includes("memo") || !/apples|boats/.test(user) ? "DONE" : "No."),
      ["--all-tasks"],
    ],
  ])("stays when %s", async (_, handler, flags) => {
    expect(await (await compared(handler, ...flags)).tidy()).toEqual([]);
  });
});

test("of two twins, the less used is merged into the other, once, and loses no line or file", async () => {
  const { home, pathOf, run } = await library([]);
  const shared = Array.from(
    { length: 30 },
    (_, step) => `- Check item${step} against ledger${step} before noon${step}.`,
  );
  const code = "```sh\nls\n\npwd\n```";
  writeFile(pathOf("audit-a"), skillText("audit-a", shared.join("\n")));
  writeFile(pathOf("audit-b"), skillText("audit-b", `${shared.join("\n")}\n- Sign the page.\n\n${code}`));
  writeFile(join(dirname(pathOf("audit-b")), "references/forms.md"), "Forms.\n");
  writeChat(home, { skill: "audit-a", at: Date.now() - DAY });

  const { tidying } = (await run("discover", "--json")).json;
  expect(tidying).toMatchObject([{ action: "merge", name: "audit-b", measured: false }]);
  await run("status", "--dismiss", "audit-b");
  for (const day of [2, 3]) writeChat(home, { skill: "audit-b", at: Date.now() - day * DAY });
  expect((await run("discover", "--json")).json.tidying).toEqual([]);

  const before = readFileSync(pathOf("audit-a"), "utf8");
  apply(tidying[0].folder, join(home, ".claude/skills"));
  expect(filesIn(join(home, ".claude/skills"))).toEqual({
    "audit-a/SKILL.md": `${before}\n## From audit-b\n\n- Sign the page.\n\n${code}\n`,
    "audit-a/references/forms.md": "Forms.\n",
  });
});

test("a run's no-skill arm is kept as evidence, for both versions", async () => {
  const { run, models, events } = await library(["memo"]);
  await run("--skill", "memo", "--eval-source", "golden", ...models);
  const [{ baseline, evolved, worth }] = events("run");
  expect(worth).toMatchObject([
    { text: baseline, withSkill: 0, without: 0 },
    { text: evolved, withSkill: 1, without: 0 },
  ]);
});
