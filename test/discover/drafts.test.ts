import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { workspaceAt } from "../../src/core/workspace.ts";
import { waitingProposals } from "../../src/pipeline/audit/review.ts";
import { discover } from "../../src/pipeline/discover/discover.ts";
import { library, skillText } from "../audit/library.ts";
import { inProcess } from "../support/in-process.ts";
import { filesIn } from "../support/project.ts";
import type { Handler } from "../support/provider.ts";
import { writeFile } from "../support/usage.ts";
import { asked, DRAFT_RULE, drafting, MINUTES, type Step, stepOf } from "./world.ts";

const CHINESE = ["把这些会议记录整理成纪要", "帮我写今天的会议纪要", "请根据下面的内容生成会议纪要"];
const RECIPES = [
  "Convert this recipe to metric",
  "Put my pancake recipe in metric units",
  "metric version of this recipe",
];

async function world(handler: Handler = drafting(), skills: string[] = []) {
  const made = await library(skills, handler);
  const ask = (texts: (string | string[])[]) => texts.map((text, index) => asked(made.home, text, index + 1));
  const flags = [...made.models, "--judge-model", "grader", "--tasks", "8"];
  const list = (...more: string[]) => made.run("discover", ...flags, ...more);
  return {
    ...made,
    ask,
    list,
    command: (...more: string[]) => list("--json", "--eval-source", "sessiondb", ...more),
    discover: (...more: string[]) => inProcess(made.home, discover, [...flags, "--eval-source", "sessiondb", ...more]),
    sent: (step: Step) => made.requests.filter((request) => stepOf(request) === step),
    waiting: () => inProcess(made.home, () => waitingProposals(workspaceAt(made.home), {}), []),
  };
}

const apply = (folder: string, cwd: string) => execFileSync("git", ["apply", join(folder, "diff.patch")], { cwd });
const read = (folder: string, name: string) => readFileSync(join(folder, name), "utf8");

describe("a repeated request", () => {
  test("is listed, and nothing is sent, without consent or in a dry run", async () => {
    const { ask, list, discover, requests, home } = await world();
    ask(MINUTES);
    const { stdout, code } = await list();
    expect(code).toBe(0);
    expect(stdout).toMatch(/3 times {2}Turn these meeting notes into minutes\n/);
    expect(stdout).toContain("add --eval-source sessiondb");
    expect(await discover("--dry-run")).toMatchObject({ kinds: [{ outcome: "planned" }], dry_run: true });
    expect(requests).toEqual([]);
    expect(existsSync(join(home, "output"))).toBe(false);
  });

  test("becomes a private, proved draft, whose patch creates it in its host's folder", async () => {
    const { ask, command, home, pathOf, sent, waiting, requests } = await world();
    ask([[MINUTES[0], "That's wrong, always name the owners."], ...MINUTES.slice(1)]);
    const { json, code } = await command();
    expect([code, json.kinds]).toMatchObject([0, [{ outcome: "improved", action: "draft", skill: "meeting-minutes" }]]);
    const { folder } = json.kinds[0];
    expect(JSON.parse(read(folder, "metrics.json"))).toMatchObject({
      baseline_score: 0,
      evolved_score: 1,
      tasks_compared: 8,
      eval_source: "sessiondb",
      intent: { name: "innovate" },
      calls: requests.length,
    });
    expect(json.calls).toBe(requests.length);
    expect(read(folder, "report.md")).toContain("the drafted skill is better than having none");
    expect(Object.keys(filesIn(home)).filter((path) => /SKILL\.md$/i.test(path))).toEqual([]);

    // Both sides read the user's correction, and neither reads the other's work.
    const text = (step: Step) => JSON.stringify(sent(step).map(({ messages }) => messages));
    expect([text("draft"), text("design")]).toEqual(Array(2).fill(expect.stringContaining("always name the owners")));
    expect(text("design") + text("tasks") + text("judge")).not.toContain(DRAFT_RULE);
    expect(text("judge")).not.toContain("kumquat");
    expect(text("draft")).not.toContain("Is it tidy?");

    const tasks = join(home, "datasets/skills/meeting-minutes");
    for (const each of [folder, join(tasks, readdirSync(tasks)[0])]) {
      expect([statSync(each).mode & 0o077, read(each, ".gitignore")]).toEqual([0, "*\n"]);
    }
    expect(read(home, "evolution/journal.jsonl")).not.toMatch(/kumquat|notes|owners/);

    expect(await waiting()).toMatchObject([{ name: "meeting-minutes", action: "draft", verdict: "improved" }]);
    apply(folder, join(home, ".claude"));
    expect(readFileSync(pathOf("meeting-minutes"), "utf8")).toBe(read(folder, "evolved.md"));
    expect(await waiting()).toEqual([]);
  });

  test("is tested on real requests that the drafter never saw", async () => {
    const { ask, discover, sent } = await world();
    const subjects = ["apricot harvest", "bridge tolls", "choir robes", "dental cover", "easter fair", "ferry times"];
    ask(subjects.map((subject) => `Write the meeting minutes:\n\nWe talked about the ${subject}; ${subject} waits.`));
    const json = await discover();
    const seenBy = (step: Step) => subjects.filter((subject) => sent(step).some(({ user }) => user.includes(subject)));
    expect([...seenBy("draft"), ...seenBy("answer")].sort()).toEqual(subjects);
    expect(JSON.parse(read(json.kinds[0].folder, "metrics.json")).real.tasks_compared).toBe(3);
  });

  test("is not drafted again: while it waits, once dismissed, or from new conversations", async () => {
    const { ask, discover, requests, run, waiting } = await world();
    const paths = ask(MINUTES);
    await discover();
    const paid = requests.length;
    expect((await discover()).kinds).toMatchObject([{ outcome: "settled" }]);
    await run("status", "--dismiss", "meeting-minutes");
    for (const path of paths) rmSync(path);
    ask(["Minutes of the board meeting, please", "Do the minutes for this meeting", "meeting minutes for Friday"]);
    expect((await discover()).kinds).toMatchObject([{ outcome: "settled" }]);
    expect([requests.length, await waiting()]).toEqual([paid, []]);
  });

  test("in another language is the same draft, and costs one call", async () => {
    const script = drafting();
    const same = drafting({ "size-up": { closest: "meeting-minutes", relation: "same job" } });
    const { ask, discover, sent } = await world((request, response) =>
      (request.user.includes("- meeting-minutes: ") ? same : script)(request, response),
    );
    ask([...MINUTES, ...CHINESE]);
    const outcomes = async () => (await discover()).kinds.map(({ outcome }: { outcome: string }) => outcome);
    expect(await outcomes()).toEqual(["improved", "settled"]);
    expect(await outcomes()).toEqual(["settled", "settled"]);
    expect([sent("size-up").length, sent("draft").length]).toEqual([2, 1]);
  });

  test("waits when the drafts of a run are used up, and shares the error rate when they are not", async () => {
    const { ask, discover } = await world();
    ask([...MINUTES, ...RECIPES]);
    expect((await discover("--dry-run", "--max-drafts", "1")).kinds).toMatchObject([
      { outcome: "planned" },
      { outcome: "waiting" },
    ]);
    const { kinds } = await discover();
    expect(kinds).toMatchObject([{ skill: "meeting-minutes" }, { skill: "meeting-minutes-2" }]);
    expect(JSON.parse(read(kinds[1].folder, "metrics.json")).confidence).toBe(0.975);
  });

  test("counts feature requests with conversations", async () => {
    const { ask, discover, home } = await world();
    ask(MINUTES.slice(0, 2));
    expect((await discover("--dry-run")).kinds).toEqual([]);
    const entry =
      "## [FEAT-20260801-001] minutes\n\n**Status**: pending\n\n### Requested Capability\nMeeting minutes\n";
    writeFile(join(home, ".learnings/FEATURE_REQUESTS.md"), entry);
    expect((await discover("--dry-run")).kinds).toMatchObject([{ times: 3, outcome: "planned" }]);
  });

  test("recorded under a name that no skill has is drafted from its notes", async () => {
    const { run, discover, sent, home } = await world();
    for (const note of ["short", "dated", "signed"]) await run("record", "expense-claim", "success", "--note", note);
    const { kinds } = await discover();
    expect(kinds).toMatchObject([{ example: "expense claim", outcome: "improved" }]);
    expect(sent("draft")[0].user).toContain("This worked: signed");
    apply(kinds[0].folder, home);
    expect(existsSync(join(home, ".agents/skills/meeting-minutes/SKILL.md"))).toBe(true);
  });
});

describe("a skill that exists", () => {
  test("is reused for free when its description says the same", async () => {
    const { ask, discover, requests, pathOf } = await world();
    writeFile(pathOf("scribe"), skillText("scribe").replace("Does scribe", "Writes the minutes of a meeting"));
    ask(MINUTES);
    const [kind] = (await discover()).kinds;
    expect(kind).toMatchObject({ outcome: "reuse", summary: expect.stringMatching(/scribe.* --goal triggering/) });
    expect(requests).toEqual([]);
  });

  test("gets a section, tested against the skill as it is, when it overlaps", async () => {
    const handler = drafting({ "size-up": { closest: "memo", relation: "variant" } });
    const { ask, discover, pathOf, waiting, sent } = await world(handler, ["memo"]);
    const before = skillText("memo").replaceAll("\n", "\r\n");
    writeFile(pathOf("memo"), before);
    ask(MINUTES);
    const [kind] = (await discover()).kinds;
    expect(kind).toMatchObject({ outcome: "improved", action: "merge", skill: "memo" });
    expect(sent("answer").every(({ system }) => system.includes("Write a short memo."))).toBe(true);
    expect(await waiting()).toMatchObject([{ name: "memo", action: "merge" }]);
    apply(kind.folder, join(pathOf("memo"), ".."));
    expect(readFileSync(pathOf("memo"), "utf8")).toBe(
      `${before}\r\n## Minutes\r\n\r\n1. Read the notes.\r\n2. ${DRAFT_RULE}\r\n`,
    );
    expect(await waiting()).toEqual([]);
  });
});

describe("a draft that goes wrong", () => {
  test("is unproven when it changes nothing", async () => {
    const { ask, discover } = await world(drafting({ draft: { instructions: "Be careful." } }));
    ask(MINUTES);
    expect((await discover()).kinds).toMatchObject([{ outcome: "unproven" }]);
  });

  test("is invalid after a second try, gets no tasks, and is not offered or tried again", async () => {
    const { ask, command, discover, sent, waiting } = await world(
      drafting({ draft: { instructions: "See https://x.example/a" } }),
    );
    ask(MINUTES);
    const { json, code } = await command();
    expect([code, json.kinds[0].outcome]).toEqual([3, "invalid"]);
    expect(existsSync(join(json.kinds[0].folder, "evolved_FAILED.md"))).toBe(true);
    await discover();
    expect([sent("draft").length, sent("design").length, await waiting()]).toEqual([2, 0, []]);
  });

  test("is settled by a reply that cannot be read, and not by a cap", async () => {
    const script = drafting();
    const garbled = await world((request, response) =>
      stepOf(request) === "draft" ? "No." : script(request, response),
    );
    garbled.ask(MINUTES);
    expect(await garbled.command()).toMatchObject({ code: 1, json: { kinds: [{ outcome: "failed" }] } });
    expect((await garbled.discover()).kinds).toMatchObject([{ outcome: "settled" }]);

    const { ask, discover, requests, sent } = await world();
    ask(MINUTES);
    expect((await discover("--max-calls", "7")).kinds[0].error).toContain("--max-calls");
    expect(requests.length).toBe(7);
    expect((await discover()).kinds).toMatchObject([{ outcome: "improved" }]);
    expect(sent("draft").length).toBe(1);
  });

  test("still gets a verdict under a cap that shortens its test, and the way to finish it", async () => {
    const { ask, discover, run, models, home, sent } = await world();
    ask(MINUTES);
    const [{ folder, outcome }] = (await discover("--max-calls", "30")).kinds;
    expect([outcome, read(folder, "report.md")]).toEqual([
      "unproven",
      expect.stringContaining("compare none evolved.md"),
    ]);
    const tasks = join(home, "datasets/skills/meeting-minutes");
    const flags = [
      "--dataset-path",
      join(tasks, readdirSync(tasks)[0]),
      ...models,
      "--judge-model",
      "grader",
      "--json",
    ];
    expect((await run("compare", "none", join(folder, "evolved.md"), ...flags)).json.verdict).toBe("improved");
    expect(sent("answer").length).toBe(8 * 4);
  });

  test("keeps to the cap on cost", async () => {
    const { ask, discover, requests } = await world();
    ask([...MINUTES, ...RECIPES]);
    const json = await discover("--max-cost", "0.09");
    expect(json.cost_usd).toBeCloseTo(requests.length * 0.001);
    expect(json.cost_usd).toBeLessThanOrEqual(0.09);
    expect(json.kinds.map(({ folder }: { folder?: string }) => Boolean(folder))).toEqual([true, true]);
  });
});

describe("a helper script", () => {
  const scripted = () =>
    drafting({
      draft: {
        instructions: `Run scripts/count.sh. ${DRAFT_RULE}`,
        script_name: "count.sh",
        script: "#!/bin/sh\necho 3",
      },
    });

  test("is checked in a copy, shown first, and created by the patch", async () => {
    const { ask, discover, home, pathOf } = await world(scripted());
    ask(MINUTES);
    const [{ folder, outcome }] = (await discover("--gate-command", 'test "$(sh scripts/count.sh)" = 3')).kinds;
    expect(outcome).toBe("improved");
    expect(read(folder, "report.md").match(/^## .*/m)?.[0]).toBe("## Changed code: read this first");
    apply(folder, join(home, ".claude"));
    expect(execFileSync(join(pathOf("meeting-minutes"), "../scripts/count.sh"), { encoding: "utf8" })).toBe("3\n");
  });

  test("is run by the user's agent in its copy", async () => {
    const { ask, discover } = await world(scripted());
    ask(MINUTES);
    const agent = `sh -c 'find . "$HOME" -name count.sh -exec sh {} \\; | grep -q 3 && echo OWNERS || echo none'`;
    expect((await discover("--agent", agent)).kinds).toMatchObject([{ outcome: "improved" }]);
  });

  test("is left out when the text never names it", async () => {
    const { ask, discover } = await world(drafting({ draft: { script_name: "report", script: "1. Sort by date." } }));
    ask(MINUTES);
    const [{ folder, outcome }] = (await discover("--gate-command", "true")).kinds;
    expect([outcome, read(folder, "diff.patch").includes("scripts/")]).toEqual(["improved", false]);
  });

  test("makes the draft invalid when the check fails, and is dropped when there is none", async () => {
    for (const flags of [["--gate-command", "sh scripts/count.sh | grep 4"], []]) {
      const { ask, discover } = await world(scripted());
      ask(MINUTES);
      const [{ folder, outcome }] = (await discover(...flags)).kinds;
      expect([outcome, read(folder, "diff.patch").includes("echo 3")]).toEqual(["invalid", flags.length > 0]);
    }
  });
});
