import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runCommand } from "../support/command.ts";
import {
  DONE_CHECK,
  edit,
  filesIn,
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
const holdoutInputs = (folder) =>
  new Set(
    read(join(folder, "graded.jsonl"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter((line) => line.split === "holdout")
      .map((line) => line.task_input),
  );
const priced = (handler, cost) => async (request, response) => {
  const reply = await handler(request, response);
  return { ...(typeof reply === "string" ? { text: reply } : reply), cost };
};

describe("the live skill is never written", () => {
  it("leaves every file as it was, adds no SKILL.md, and gives a patch that git applies", async () => {
    const windowsSkill = `\uFEFF${SKILL.replaceAll("\n", "\r\n")}`;
    const { home, evolve } = await project(obedient(), {
      [SKILL_PATH]: windowsSkill,
      "evolution/evolution_log.md": "my own notes",
    });
    const before = filesIn(home);
    const { code, json } = await evolve();

    expect([code, json.verdict]).toEqual([0, "improved"]);
    const after = filesIn(home);
    expect(after).toMatchObject(before);
    expect(Object.keys(after).filter((path) => /skill\.md$/i.test(path))).toEqual([SKILL_PATH]);
    expect(read(json.evolved).startsWith(windowsSkill)).toBe(true);
    execFileSync("git", ["apply", json.patch], { cwd: json.apply_in, stdio: "pipe" });
    expect(read(join(home, SKILL_PATH))).toBe(read(json.evolved));
  });

  it("makes no call and no file in a dry run, and says when the estimate is over the cap", async () => {
    const { home, evolve, requests } = await project(obedient());
    const before = readdirSync(home, { recursive: true });
    const { code, json } = await evolve("--dry-run", "--max-calls", "20");
    expect([code, requests.length]).toEqual([0, 0]);
    expect(json).toMatchObject({
      tasks: { train: 12, val: 6, holdout: 12 },
      estimate: { over_cap: true, cost_usd: null },
    });
    expect(readdirSync(home, { recursive: true })).toEqual(before);
  });
});

describe("the file is what was measured", () => {
  it("sends the holdout the exact evolved bytes, in the same wrapper as the baseline", async () => {
    const { evolve, requests } = await project(obedient());
    const { json } = await evolve();
    const inputs = holdoutInputs(json.folder);
    const prompts = [
      ...new Set(requests.filter((request) => inputs.has(request.user)).map((request) => request.system)),
    ];
    const baseline = prompts.find((prompt) => prompt.endsWith(SKILL));
    expect(prompts).toHaveLength(3);
    expect(prompts).toContain(baseline.replace(SKILL, read(json.evolved)));
  });

  it("writes the whole run folder, the Python tool's metrics, the journal and the log", async () => {
    const { evolve, read: readHome } = await project(obedient());
    const { json } = await evolve();
    expect(json.folder).toMatch(/output.notes.\d{8}_\d{6}$/);
    expect(readdirSync(json.folder)).toEqual(
      expect.arrayContaining(["baseline.md", "diff.patch", "evolved.md", "graded.jsonl", "metrics.json", "report.md"]),
    );
    expect(JSON.parse(read(join(json.folder, "metrics.json")))).toMatchObject({
      format: 1,
      verdict: "improved",
      skill_name: "notes",
      timestamp: expect.stringMatching(/^\d{8}_\d{6}$/),
      iterations: 1,
      optimizer_model: "proposer",
      eval_model: "answerer",
      baseline_score: 0,
      evolved_score: 1,
      improvement: 1,
      no_skill_score: 0,
      baseline_size: SKILL.length,
      evolved_size: read(json.evolved).length,
      train_examples: 12,
      val_examples: 6,
      holdout_examples: 12,
      elapsed_seconds: expect.any(Number),
      constraints_passed: true,
    });
    expect(read(json.report)).toMatch(
      /^# notes: improved\n\nImproved[\s\S]*\+ End every note[\s\S]*The ending was missing[\s\S]*0 of 6[\s\S]*Before:[\s\S]*A note\. DONE/,
    );
    expect(JSON.parse(readHome("evolution/journal.jsonl"))).toMatchObject({
      format: 1,
      type: "run",
      verdict: "improved",
    });
    expect(readHome("evolution/evolution_log.md")).toContain("| notes | improved | 0.00 to 1.00 |");
  });
});

describe("improved is evidence", () => {
  it("runs the holdout only after the last proposal, and never moves a searched task into it", async () => {
    const { evolve, requests } = await project(obedient());
    const first = await evolve();
    const inputs = [...holdoutInputs(first.json.folder)];
    const mentions = (request) => inputs.some((input) => request.user.includes(input));
    expect(requests.findIndex(mentions)).toBeGreaterThan(
      requests.findLastIndex((request) => request.model === "proposer"),
    );
    const searched = requests.slice(0, requests.findIndex(mentions)).map((request) => request.user);

    const second = await evolve("--seed", "1");
    expect(searched.filter((input) => holdoutInputs(second.json.folder).has(input))).toEqual([]);
    expect(second.json.confidence).toBe(0.975);
    expect(read(second.json.report)).toContain("had judged 1 candidate before");
  });

  const splitFolder = () => {
    const tasks = tasksWith([DONE_CHECK]);
    const held = tasks.slice(18).map((task) => ({ ...task, task_input: `${task.task_input} (late)` }));
    return {
      "split/train.jsonl": jsonl(tasks.slice(0, 12)),
      "split/val.jsonl": jsonl(tasks.slice(12, 18)),
      "split/holdout.jsonl": jsonl(held),
    };
  };
  const onHoldout = (script) => (request, response) =>
    isAnswerRequest(request) && request.user.includes("(late)")
      ? script(request.system.includes(RULE), request)
      : obedient()(request, response);

  it("calls a candidate that is worse on the holdout regressed, with exit code 3", async () => {
    const { evolve } = await project(
      onHoldout((evolved) => (evolved ? "No." : "DONE")),
      splitFolder(),
    );
    const { code, json } = await evolve("--dataset-path", "split");
    expect([code, json.verdict, json.tasks_worse]).toEqual([3, "regressed", 12]);
    expect(readdirSync(json.folder).filter((name) => name.startsWith("evolved"))).toEqual(["evolved_FAILED.md"]);
  });

  it("calls a small gain unproven, and says how many tasks would tell", async () => {
    const { evolve } = await project(
      onHoldout((evolved, { user }) => (evolved && /towers|wagons/.test(user) ? "DONE" : "No.")),
      splitFolder(),
    );
    const { code, json } = await evolve("--dataset-path", "split");
    expect([code, json.verdict]).toEqual([0, "unproven"]);
    expect(json.summary).toMatch(/about \d\d holdout tasks would tell/);
  });

  it("never scores a cut-off reply, and claims no gain when the candidate loses the tasks", async () => {
    const script = (evolved, { user }) =>
      evolved && user.includes("towers") ? { text: "DONE", finishReason: "length" } : evolved ? "DONE" : "No.";
    const { evolve } = await project(onHoldout(script), splitFolder());
    const { json } = await evolve("--dataset-path", "split");
    expect(json).toMatchObject({ verdict: "unproven", tasks_lost: 1, tasks_compared: 11 });
    expect(json.summary).toContain("raise --max-answer-tokens");
  });

  it("gives no verdict and no evolved file when the provider stops serving", async () => {
    const { home, evolve } = await project(
      onHoldout(() => ({ status: 401, text: "Bad key" })),
      splitFolder(),
    );
    expect((await evolve("--dataset-path", "split")).code).toBe(1);
    expect(Object.keys(filesIn(home)).filter((path) => path.includes("evolved"))).toEqual([]);
  });

  it("stops when the judge passes everything", async () => {
    const yes = { reason: "Fine.", met: true };
    const { evolve, requests } = await project(() => ({ json: { c1: yes, c2: yes } }), {
      "tasks.jsonl": jsonl(tasksWith([{ id: "kind", text: "It is kind" }])),
    });
    const { code, stderr } = await evolve();
    expect(code).toBe(1);
    expect(stderr).toMatch(/failed its self-test.*passed an empty answer.*only repeats the criteria/);
    expect(new Set(requests.map((request) => request.model))).toEqual(new Set(["grader"]));
  });
});

describe("spend is bounded and kept", () => {
  it("repeats a run for free with the same verdict, and pays again for a new seed", async () => {
    const { evolve, requests } = await project(priced(obedient(edit("Be brief.", "", ["other"]), edit(RULE)), 0.0001));
    const first = await evolve();
    const paid = requests.length;
    expect(first.json.cost_usd).toBeCloseTo(paid * 0.0001, 6);
    const again = await evolve();
    expect(requests).toHaveLength(paid);
    expect(again.json).toMatchObject({ verdict: "improved", cost_usd: 0, calls: 0, confidence: 0.95 });
    expect(again.json.folder).not.toBe(first.json.folder);
    expect((await evolve("--seed", "1")).json.calls).toBeGreaterThan(50);
  });

  it.each([
    ["SIGKILL", null],
    ["SIGINT", 130],
  ])("resumes after %s, paying again only for the call in flight", async (signal, exitCode) => {
    const { home, start, evolve, requests } = await project((request, response) => {
      if (requests.length === 30) running.child.kill(signal);
      return obedient()(request, response);
    });
    const running = start("--concurrency", "1");
    expect((await running.finished).code).toBe(exitCode);
    expect(existsSync(join(home, "output"))).toBe(false);
    const resumed = await evolve("--concurrency", "1");
    const uninterrupted = await (await project(obedient())).evolve();
    expect(resumed.json.verdict).toBe("improved");
    expect(requests.length).toBeLessThanOrEqual(uninterrupted.json.calls + 1);
  });

  it.each([4, 12, 30, 50, 80])("ends in a verdict within a cap of %i calls", async (cap) => {
    const { evolve, requests } = await project(obedient());
    const { code, json } = await evolve("--max-calls", String(cap));
    expect(code).toBe(0);
    expect(requests.length).toBeLessThanOrEqual(cap);
    expect(json.verdict).toMatch(cap >= 30 ? /^improved$/ : /^un(changed|proven)$/);
  });

  it("holds a cost cap that only the replies' own costs reveal, and still proves the gain", async () => {
    const { evolve, requests } = await project(priced(obedient(), 0.01));
    const { json } = await evolve("--max-cost", "0.60");
    expect(requests.length).toBeLessThanOrEqual(60);
    expect(json.verdict).toBe("improved");
  });

  it("shows the estimate before the first stage, in plain lines", async () => {
    const { stderr } = await (await project(obedient())).evolve();
    expect(stderr).toMatch(/Estimate .*calls[\s\S]*notes \| search: [\s\S]*notes \| holdout: .*calls/);
    expect(stderr).not.toContain("\u001b");
  });
});

describe("private text stays private", () => {
  const key = ["sk", "or", "v1", "9f8e7d6c5b4a39281706f5e4d3c2b1a0".repeat(2)].join("-");

  it("refuses a skill that holds a credential, by line, before any call", async () => {
    const { evolve, requests } = await project(obedient(), { [SKILL_PATH]: `${SKILL}Use the key ${key}\n` });
    const { code, stderr, stdout } = await evolve();
    expect([code, requests.length]).toEqual([2, 0]);
    expect(stderr).toMatch(/line 9/i);
    expect(stderr + stdout).not.toContain(key);
  });

  it("neither sends nor stores a secret from a task", async () => {
    const tasks = tasksWith([DONE_CHECK]).map((task) => ({ ...task, task_input: `${task.task_input} with ${key}` }));
    const { home, evolve, requests } = await project(obedient(), { "tasks.jsonl": jsonl(tasks) });
    expect((await evolve()).json.verdict).toBe("improved");
    expect(JSON.stringify(requests)).not.toContain(key);
    expect(
      Object.entries(filesIn(home))
        .filter(([, text]) => text.includes(key))
        .map(([path]) => path),
    ).toEqual(["tasks.jsonl"]);
  });

  it("keeps an OpenRouter key from another server", async () => {
    const { home, models, requests } = await project(obedient());
    await runCommand(home, ["--skill", "notes", "--dataset-path", "tasks.jsonl", ...models], {
      OPENROUTER_API_KEY: key,
    });
    expect(requests.length).toBeGreaterThan(0);
    expect(JSON.stringify(requests)).not.toContain(key);
  });
});

it("pays once when the same command is started twice at once", async () => {
  const alone = await project(obedient());
  await alone.evolve();
  const { evolve, requests } = await project(obedient());
  const both = await Promise.all([evolve(), evolve()]);
  expect(both.map(({ json }) => json.verdict)).toEqual(["improved", "improved"]);
  expect(requests).toHaveLength(alone.requests.length);
});

it("stops paying once replies cannot be saved", async () => {
  const answer = obedient();
  const { evolve, requests, home } = await project((request, response) => {
    if (requests.length === 3) {
      const replies = join(home, "evolution/cache/replies");
      renameSync(replies, `${replies}-moved`);
      writeFileSync(replies, "");
    }
    return answer(request, response);
  });
  expect(await evolve("--concurrency", "1")).toMatchObject({
    code: 1,
    json: { hint: expect.stringContaining("disk") },
  });
  expect(requests).toHaveLength(3);
});
