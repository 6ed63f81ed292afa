import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { worldHandler } from "../../bench/sim/roles.ts";
import { World } from "../../bench/sim/world.ts";
import { runCommand } from "../support/command.ts";
import {
  DONE_CHECK,
  edit,
  isAnswerRequest,
  jsonl,
  obedient,
  project,
  RULE,
  SKILL,
  SKILL_PATH,
  tasksWith,
} from "../support/project.ts";

const read = (path) => readFileSync(path, "utf8");

function worldProject(settings, handler = (play) => play) {
  const world = new World(settings, 7);
  return project(handler(worldHandler(world)), {
    [SKILL_PATH]: world.skill("notes"),
    "tasks.jsonl": jsonl(world.tasks(60)),
  }).then((made) => ({ ...made, world }));
}

describe("the ways that skill optimizers go wrong", () => {
  it.each(["edits", "gepa"])(
    "%s reports no gain when the proposer returns the original and the judge is noisy",
    async (optimizer) => {
      const original = (play) => (request) => {
        if (request.model !== "proposer") return play(request);
        return {
          json: {
            edits: [edit("# House style", "# House style")],
            newSkill: /<skill>\n([\s\S]*)\n<\/skill>/.exec(request.user)?.[1],
          },
        };
      };
      const { evolve, world } = await worldProject({ judgeNoise: 1 }, original);
      const { json } = await evolve("--optimizer", optimizer, "--iterations", "3");
      expect(json).toMatchObject({ verdict: "unchanged", optimizer, improvement: null, evolved_score: null });
      expect(read(json.evolved)).toBe(world.skill("notes"));
    },
  );

  it.each(["edits", "gepa"])(
    "%s sends each model its own calls, and really raises the true score",
    async (optimizer) => {
      const { evolve, requests, world } = await worldProject({});
      const { json } = await evolve("--optimizer", optimizer);
      const roles = new Set(
        requests.map(
          (request) =>
            `${request.model} ${Object.keys(request.response_format?.json_schema.schema.properties ?? {})[0]}`,
        ),
      );
      expect(roles).toEqual(
        new Set(["answerer undefined", "grader c1", `proposer ${optimizer === "gepa" ? "newSkill" : "edits"}`]),
      );
      expect(json.verdict).toBe("improved");
      expect(world.headroomShare(read(json.evolved))).toBeGreaterThan(0.4);
      expect(JSON.stringify(requests.filter((request) => request.model === "grader"))).not.toContain("House style");
    },
  );

  it.each(["edits", "gepa"])(
    "%s fails, and tries nothing else, when the proposer's calls are refused",
    async (optimizer) => {
      const { evolve } = await project((request) =>
        request.model === "proposer" ? { status: 401, text: "Bad key" } : "A note.",
      );
      const { code, json } = await evolve("--optimizer", optimizer);
      expect([code, json.verdict]).toEqual([1, undefined]);
    },
  );

  it("keeps what GEPA had found when the cap stops it", async () => {
    const { evolve, requests } = await worldProject({ fixRate: 1, harmRate: 0, conventions: 30 });
    const { json } = await evolve("--optimizer", "gepa", "--max-calls", "340");
    expect(requests.length).toBeLessThanOrEqual(340);
    expect(json.verdict).toBe("improved");
    expect(read(json.report)).toContain("the cap left no room");
  });

  it("does not hold a fault that the skill already had against the candidate", async () => {
    const { evolve } = await project(obedient(edit(RULE, "Write a short note.")), {
      [SKILL_PATH]: `${SKILL}\n\`\`\`\nan open fence\n`,
    });
    const { json } = await evolve("--gate-command", `grep -q DONE "$EVOLVE_SKILL_CANDIDATE"`);
    expect(json).toMatchObject({ verdict: "improved", constraints_passed: true });
    expect(read(json.report)).toContain("Faults that the skill already had");
  });

  it("marks a candidate that fails the gate invalid, and spends nothing on its holdout", async () => {
    const { evolve } = await project(obedient());
    const { code, json } = await evolve("--gate-command", "echo no good; exit 1");
    expect(code).toBe(3);
    expect(json).toMatchObject({
      verdict: "invalid",
      constraints_passed: false,
      tasks_compared: 0,
      evolved: expect.stringMatching(/evolved_FAILED\.md$/),
    });
    expect(read(json.report)).toContain("no good");
  });

  it("never pays to try an edit that drops a table, adds a link or quotes a task", async () => {
    const table = "| Code | Meaning |\n| --- | --- |\n| X7 | Expired |\n";
    const story =
      "my neighbour Wilhelmina borrowed the ladder on the ninth of March and never brought it back to the shed";
    const tasks = tasksWith([DONE_CHECK]).map((task, index) =>
      index < 20 ? task : { ...task, task_input: `${task.task_input}: ${story}` },
    );
    const edits = [
      edit(RULE, table),
      edit(`${RULE} See https://example.net/x`),
      edit(`${RULE} Remember that ${story}.`),
    ];
    const files = {
      [SKILL_PATH]: `${SKILL}\n${table}`,
      "split/train.jsonl": jsonl(tasks.slice(20)),
      "split/val.jsonl": jsonl(tasks.slice(0, 8)),
      "split/holdout.jsonl": jsonl(tasks.slice(8, 20)),
    };
    const { evolve, requests } = await project(obedient(...edits), files);
    expect((await evolve("--dataset-path", "split")).json.verdict).toBe("unchanged");
    expect(requests.filter(isAnswerRequest).filter((request) => request.system.includes(RULE))).toEqual([]);
  });

  it("uses nothing from a proposal that was cut off", async () => {
    const { evolve, requests } = await project((request) =>
      request.model === "proposer" ? { json: { edits: [edit(RULE)] }, finishReason: "length" } : "A note.",
    );
    const { code, stderr } = await evolve();
    expect(code).toBe(1);
    expect(stderr).toContain("cut off");
    expect(requests.filter(isAnswerRequest).filter((request) => request.system.includes(RULE))).toEqual([]);
  });

  it("retries one 503 and scores nothing from it", async () => {
    const { evolve, requests } = await project((request, response) =>
      requests.length === 60 ? { status: 503 } : obedient()(request, response),
    );
    expect((await evolve()).json).toMatchObject({ verdict: "improved", evolved_score: 1, tasks_lost: 0 });
  });

  it("says that there are too few tasks before anything is paid, with the lines that it skipped", async () => {
    const { evolve, requests } = await project(obedient(), {
      "tasks.jsonl": `${jsonl(tasksWith([DONE_CHECK]).slice(0, 3))}{oops\n`,
    });
    const { code, stderr } = await evolve();
    expect([code, requests.length]).toEqual([2, 0]);
    expect(stderr).toMatch(/Too few tasks[\s\S]*line 4/i);
  });

  it("does not count four tasks with repeats as eight", async () => {
    const { evolve } = await project(obedient(), { "tasks.jsonl": jsonl(tasksWith([DONE_CHECK]).slice(0, 10)) });
    const { json, stderr } = await evolve();
    expect(stderr).toContain("4 cannot prove any gain");
    expect(json).toMatchObject({ verdict: "unproven", tasks_compared: 4, improvement: 1 });
  });

  it("asks for no edit when there is no headroom", async () => {
    const { evolve, requests } = await project(() => "DONE");
    expect((await evolve()).json).toMatchObject({ verdict: "unchanged", train_score: 1 });
    expect(requests.every(isAnswerRequest)).toBe(true);
  });
});

describe("the command", () => {
  it("writes synthetic tasks, saves them, and repeats the run for free", async () => {
    const { home, models, requests, read: readHome } = await worldProject({});
    const flags = ["--skill", "notes", "--json", ...models];
    expect((await runCommand(home, flags)).json).toMatchObject({
      verdict: "improved",
      train_examples: 24,
      val_examples: 12,
      holdout_examples: 24,
    });
    expect(readHome("datasets/skills/notes/holdout.jsonl").trim().split("\n")).toHaveLength(24);
    const paid = requests.length;
    await runCommand(home, flags);
    expect(requests).toHaveLength(paid);
  });

  it("evolves a prompt file with no frontmatter", async () => {
    const { home, models } = await project(obedient(), { "AGENTS.md": "Be helpful.\n" });
    const { json } = await runCommand(home, [
      "--file",
      "AGENTS.md",
      "--dataset-path",
      "tasks.jsonl",
      "--json",
      ...models,
    ]);
    expect(read(json.evolved)).toMatch(/^Be helpful\.\n+End every note with DONE\.\n$/);
  });

  it("estimates a 3,000-token tool skill at under half the default cap", async () => {
    const body =
      "Call web_search for the news, then fetch each page with web_extract and run `curl` if that fails.\n".repeat(122);
    const { home } = await project(obedient(), { [SKILL_PATH]: SKILL + body });
    const { json } = await runCommand(home, ["--target", "notes", "--dry-run", "--json"]);
    expect(json.estimate.over_cap).toBe(false);
    expect(json.estimate.cost_usd).toBeLessThan(1);
  });

  it.each([
    [["--skill", "notes"], /OPENROUTER_API_KEY[\s\S]*--model local/],
    [["--skill", "ntoes", "--dry-run"], /notes/],
    [["--skill", "notes", "--max-cost", "lots"], /US dollars/],
    [["--skill", "notes", "--optimizer", "magic"], /edits, gepa/],
    [[], /--skill NAME/],
  ])("exits 2 and says what to do for %j", async (flags, message) => {
    const { code, stderr } = await runCommand((await project(obedient())).home, flags);
    expect(code).toBe(2);
    expect(stderr).toMatch(message);
  });
});
