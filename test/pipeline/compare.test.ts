import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { compare as compareInProcess } from "../../src/index.ts";
import { runCommand } from "../support/command.ts";
import {
  DONE_CHECK,
  filesIn,
  jsonl,
  obedient,
  project,
  RULE,
  SKILL,
  SKILL_PATH,
  tasksWith,
} from "../support/project.ts";

/** `command` is for exit codes. `compare` takes its sides by their paths from the home. */
async function setUp(handler = obedient(), files = {}) {
  const made = await project(handler, { "edit.md": `${SKILL}${RULE}\n`, ...files });
  const { home, url } = made;
  const at = (side) => (side === "none" ? side : join(home, side));
  const options = { workspace: home, datasetPath: at("tasks.jsonl"), baseUrl: url, evalModel: "answerer" };
  return {
    ...made,
    command: (...args) =>
      runCommand(home, ["compare", ...args, "--dataset-path", "tasks.jsonl", "--json", ...made.models]),
    compare: (a, b, more = {}) => compareInProcess({ a: at(a), b: at(b), ...options, ...more }),
  };
}

const folder = (name, end) => ({ [`${name}/SKILL.md`]: SKILL, [`${name}/references/end.md`]: end });
const reader = ({ messages }) =>
  messages.at(-1).role === "tool"
    ? messages.at(-1).content
    : { toolCalls: [{ name: "read_skill_file", arguments: { path: "references/end.md" } }] };
const readingRunner = ({ files }) => files["references/end.md"] ?? "Nothing";

it("passes a better hand edit and fails a worse one, with no proposer and no proposal", async () => {
  const { command, requests, home } = await setUp();
  const better = await command("notes", "./edit.md", "--require-gain");
  expect(better).toMatchObject({ code: 0, json: { verdict: "improved", baseline_score: 0, evolved_score: 1 } });
  expect(better.json).toMatchObject({ compared: { a: "notes", b: "./edit.md" }, optimizer_model: null });
  expect(readFileSync(better.json.report, "utf8")).not.toContain("adopt");
  expect(await command("./edit.md", "notes")).toMatchObject({ code: 3, json: { verdict: "regressed", calls: 0 } });
  expect(new Set(requests.map(({ model }) => model))).toEqual(new Set(["answerer"]));
  expect((await runCommand(home, ["status", "--json"])).json.proposals).toEqual([]);
});

it("compares with no skill, and fails a tie only when a gain is required", async () => {
  const { command, requests } = await setUp();
  expect(await command("none", "notes")).toMatchObject({ code: 0, json: { verdict: "unproven", tasks_compared: 12 } });
  expect(requests.filter(({ system }) => !system.includes("# Notes"))).toHaveLength(24);
  expect(await command("none", "notes", "--require-gain", "--all-tasks")).toMatchObject({
    code: 3,
    json: { tasks_compared: 30 },
  });
});

it("gives each side its own model", async () => {
  const { compare } = await setUp(({ model }) => (model === "rival" ? "DONE" : "A note."));
  const result = await compare(SKILL_PATH, SKILL_PATH, { versusModel: "rival" });
  expect(result).toMatchObject({ verdict: "improved", calls: 48 });
  expect(result.summary).toMatch(/B \(.* on rival\) is better than A \(.* on answerer\)/);
});

it.skipIf(process.platform === "win32")("gives each side's agent its own model", async () => {
  const { compare } = await setUp(obedient(), { "tasks.jsonl": jsonl(tasksWith([DONE_CHECK]).slice(0, 5)) });
  const result = await compare(SKILL_PATH, SKILL_PATH, { versusModel: "DONE", agent: 'echo "$EVOLVE_SKILL_MODEL"' });
  expect(result).toMatchObject({ baseline_score: 0, evolved_score: 1 });
});

it("warns of a judge that is of one side's family", async () => {
  const { compare } = await setUp(obedient(), { "tasks.jsonl": jsonl(tasksWith([{ id: "good", text: "Good" }])) });
  const notices = async (judgeModel) =>
    (await compare(SKILL_PATH, SKILL_PATH, { versusModel: "acme/big", judgeModel, dryRun: true })).notices;
  expect(await notices("acme/small")).toEqual([expect.stringContaining("same family as acme/big")]);
  expect(await notices("other/small")).toEqual([]);
});

it("gives each folder its own references, and shows every file that differs but no secret", async () => {
  const key = `ghp_${"a1B2c3".repeat(6)}`;
  const others = { "old/references/gone.md": "Gone.\n", "new/scripts/run.sh": `echo ${key}\n` };
  const { compare } = await setUp(reader, { ...folder("old", "FIN"), ...folder("new", "DONE"), ...others });
  const result = await compare("old", "new");
  expect(result).toMatchObject({ verdict: "improved", improvement: 1 });
  expect(result.changed_files).toEqual(["references/end.md", "references/gone.md", "scripts/run.sh"]);
  const saved = filesIn(result.folder);
  expect(saved["report.md"]).toMatch(/-FIN.*\+DONE.*-Gone/s);
  expect(saved["report.html"]).toContain("references/gone.md");
  expect(JSON.stringify(saved)).not.toMatch(new RegExp(`A model wrote|${key}`));
});

it("gives a runner each side's files, and neither side its copy of the tasks", async () => {
  const tasks = jsonl(tasksWith([DONE_CHECK]));
  const copies = { "old/tasks.jsonl": tasks, "new/tasks.jsonl": tasks };
  const { compare, home } = await setUp(obedient(), { ...folder("old", "DONE"), ...folder("new", "FIN"), ...copies });
  const seen = new Set();
  const runner = (request) => seen.add(Object.keys(request.files).join()) && readingRunner(request);
  const { verdict } = await compare("old", "new", { runner, datasetPath: join(home, "old/tasks.jsonl") });
  expect([verdict, ...seen]).toEqual(["regressed", "references/end.md"]);
});

it.each(["old", "none"])("tests a run's evolved.md against %s with the files that the run changed", async (a) => {
  const run = { "run/evolved.md": SKILL, "run/files/evolved/references/end.md": "DONE" };
  const { compare } = await setUp(obedient(), { ...folder("old", "FIN"), ...run });
  expect((await compare(a, "run/evolved.md", { runner: readingRunner })).verdict).toBe("improved");
});

it("lets A read the files of its run too, when neither side is a skill's folder", async () => {
  const version = (name) => ({ [`run/${name}.md`]: SKILL + name, [`run/files/${name}/references/end.md`]: "DONE" });
  const { compare } = await setUp(reader, { ...version("baseline"), ...version("evolved") });
  expect(await compare("run/baseline.md", "run/evolved.md")).toMatchObject({ baseline_score: 1, evolved_score: 1 });
});

it("says that a folder holds no skill, and does not search for it by name", async () => {
  const { command } = await setUp(obedient(), { "output/run/evolved.md": SKILL });
  expect((await command("notes", "output/run")).stdout).toContain("output/run has no SKILL.md");
});

it("passes two equal folders for free", async () => {
  const { command, requests } = await setUp(reader, { ...folder("old", "FIN"), ...folder("new", "FIN") });
  expect(await command("./old", "./new")).toMatchObject({ code: 0, json: { verdict: "unchanged" } });
  expect(requests).toEqual([]);
});

it("does not open the gate when answers are lost, or when a cap or a small file leaves too few", async () => {
  const { compare, command, home } = await setUp(obedient(), {
    "few.jsonl": jsonl(tasksWith([DONE_CHECK]).slice(0, 10)),
  });
  const capped = await command("./edit.md", "notes", "--max-calls", "8");
  expect(capped).toMatchObject({ code: 1, json: { verdict: "unproven", improvement: -1 } });
  expect(capped.stderr).toContain("Too few tasks got a score");
  const losing = ({ skill, task }) =>
    skill.includes(RULE) && task.task_input.length % 2 === 0 ? Promise.reject(new Error("Down")) : "A note.";
  for (const more of [{ runner: losing }, { runner: () => "A note.", datasetPath: join(home, "few.jsonl") }])
    expect(await compare(SKILL_PATH, "edit.md", more)).toMatchObject({ verdict: "unproven", conclusive: false });
});

it("plans for the tasks that it will use", async () => {
  const { compare } = await setUp(obedient(), { "tasks.jsonl": jsonl(tasksWith([DONE_CHECK]).slice(0, 10)) });
  const plan = (allTasks) => compare(SKILL_PATH, "edit.md", { dryRun: true, allTasks });
  expect(await plan(false)).toMatchObject({ provable: false, notices: [expect.stringContaining("Too few")] });
  expect(await plan(true)).toMatchObject({ provable: true, notices: [] });
});

it("pays once for two equal comparisons at once", async () => {
  const { compare, requests, home } = await setUp();
  await Promise.all([compare(SKILL_PATH, "edit.md"), compare(SKILL_PATH, "edit.md")]);
  expect([requests.length, readdirSync(join(home, "output/notes")).length]).toEqual([48, 2]);
});

it("wears the holdout, pays nothing in a dry run, and refuses equal or missing sides", async () => {
  const { compare, evolve, requests } = await setUp();
  expect((await compare(SKILL_PATH, "edit.md", { dryRun: true })).estimate.calls).toBe(48);
  await expect(compare(SKILL_PATH, SKILL_PATH)).rejects.toThrow("are the same");
  await expect(compare(SKILL_PATH, SKILL_PATH, { versusModel: "answerer" })).rejects.toThrow("are the same");
  await expect(compare("base/notes", SKILL_PATH)).rejects.toMatchObject({ hint: expect.stringContaining('"none"') });
  expect(requests).toEqual([]);
  await compare("none", SKILL_PATH, { runner: () => "A note." });
  expect((await evolve()).json.confidence).toBe(0.975);
});
