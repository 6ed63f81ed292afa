import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { evolve } from "../../src/index.ts";
import { runCommand } from "../support/command.ts";
import { inProcess } from "../support/in-process.ts";
import { DONE_CHECK, edit, jsonl, obedient, project, RULE, SKILL, SKILL_PATH, tasksWith } from "../support/project.ts";
import type { Handler } from "../support/provider.ts";

const check = (word: string) => ({ id: word.toLowerCase(), check: { op: "contains", arg: word } });
const toProposer = (requests) => requests.filter(({ model }) => model === "proposer");

/** A project whose runs start no process. */
async function quick(...parameters: Parameters<typeof project>) {
  const made = await project(...parameters);
  const flags = ["--skill", "notes", "--eval-source", "golden", "--dataset-path", "tasks.jsonl", ...made.models];
  return { ...made, run: (...more: string[]) => inProcess(made.home, evolve, [...flags, ...more]) };
}

/** No edit and no rewrite changes its answers. */
const hopeless: Handler = (request) => {
  if (request.model !== "proposer") return "A note.";
  const rewrites = request.response_format?.json_schema.schema.properties.newSkill;
  return { json: rewrites ? { newSkill: "Write a brief note." } : { edits: [edit("Be brief.")] } };
};

test("a repair that cannot reproduce its failure stops before the proposer", async () => {
  // One stray answer is no failure to repair.
  let answers = 0;
  const { evolve, requests, read } = await project(() => (++answers === 3 ? "A note." : "A note. DONE"));
  const { code, json } = await evolve("--intent", "repair");
  expect(code).toBe(0);
  expect(json).toMatchObject({ verdict: "unchanged", intent: { name: "repair", reproduction: { failures: [] } } });
  expect(json.summary).toMatch(/could not be reproduced.*no failure recurred on \d+ training tasks/);
  expect(toProposer(requests)).toEqual([]);
  expect(JSON.parse(read("evolution/journal.jsonl"))).toMatchObject({
    intent: "repair",
    signals: [],
    why: "the failure could not be reproduced",
  });
});

test("a repair costs no more than a plain run, and reports on ordinary tasks", async () => {
  const files = { "tasks.jsonl": jsonl(tasksWith([DONE_CHECK, check("note")])) };
  const [plain, repair] = [await quick(obedient(), files), await quick(obedient(), files)];
  await plain.run();
  const plan = (await repair.run("--intent", "repair", "--dry-run")).intent;
  const json = await repair.run("--intent", "repair");
  expect(json.verdict).toBe("improved");
  expect(json.intent).toMatchObject({
    ...plan,
    reproduction: { failures: [{ criterion: "done" }] },
    ordinary: { baseline_score: 1, evolved_score: 1, tasks_worse: 0, harm: "none" },
  });
  expect(readFileSync(json.report, "utf8")).toMatch(/Ordinary tasks: .* from 1.00 to 1.00/);
  expect(repair.requests).toHaveLength(plain.requests.length);
});

test.for([
  ["every task", 99, "regressed", 3],
  ["too few tasks to be sure", 3, "unproven", 0],
] as const)("a repair that gains overall and harms %s is no success", async ([, harmed, verdict, code]) => {
  const tasks = tasksWith([DONE_CHECK, check("FIXED"), check("note")]);
  const splits = { train: tasks.slice(0, 12), val: tasks.slice(12, 18), holdout: tasks.slice(18) };
  const fragile = splits.holdout.slice(0, harmed).map(({ task_input }) => task_input);
  const { evolve } = await project(
    ({ model, system, user }) => {
      if (model === "proposer") return { json: { edits: [edit(RULE, "", ["done", "fixed"])] } };
      if (!system.includes(RULE)) return "A note.";
      return fragile.includes(user) ? "FIXED DONE" : "A note. FIXED DONE";
    },
    Object.fromEntries(Object.entries(splits).map(([name, lines]) => [`split/${name}.jsonl`, jsonl(lines)])),
  );
  const result = await evolve("--dataset-path", "split", "--intent", "repair");
  expect(result.json.interval[0]).toBeGreaterThan(0);
  expect(result).toMatchObject({ code, json: { verdict, summary: expect.stringContaining("ordinary tasks") } });
});

test("two runs without gain lead to an exploration, then to a cooldown, and repeats stay free", async () => {
  const skill = `${SKILL}\nTODO: say how a note ends.\n`;
  const { run: start, requests } = await quick(hopeless, { [SKILL_PATH]: skill });
  const run = (seed: number, ...more: string[]) => start("--seed", `${seed}`, "--iterations", "1", ...more);
  for (const seed of [0, 1]) expect((await run(seed)).intent.name).toBe("optimize");

  const kept = await run(2, "--dry-run", "--optimizer", "edits");
  expect(kept).toMatchObject({ optimizer: "edits", intent: { name: "explore" } });
  const plan = await run(2, "--dry-run");
  expect(plan).toMatchObject({ optimizer: "gepa", intent: { name: "explore", signals: ["no_gain"] } });
  expect([kept, plan].map(({ intent }) => intent.scope.includes("references/"))).toEqual([true, false]);
  expect(plan.intent.approach.join()).toMatch(/gepa instead.*TODO: say how/);
  const before = requests.length;
  expect(await run(2)).toMatchObject({ optimizer: "gepa", verdict: "unchanged", intent: plan.intent });
  expect(toProposer(requests.slice(before))[0].user).toMatch(/another approach[\s\S]*unfinished/);

  expect((await run(3, "--dry-run")).intent).toMatchObject({ name: "optimize", why: expect.stringContaining("cools") });
  const paid = requests.length;
  expect((await run(0)).intent.name).toBe("optimize");
  expect((await run(2)).intent.name).toBe("explore");
  expect(requests).toHaveLength(paid);
});

test("recorded failures make a new run a repair, and leave a repeated one as it was", async () => {
  const { run, home, requests } = await quick(obedient());
  await run();
  for (const _ of [1, 2, 3]) await runCommand(home, ["record", "notes", "failure"]);
  const paid = requests.length;
  expect((await run()).intent.name).toBe("optimize");
  expect(requests).toHaveLength(paid);
  expect((await run("--dry-run")).notices).toContainEqual(expect.stringContaining("now calls for repair"));
  const { stdout } = await runCommand(home, ["--skill", "notes", "--dry-run"]);
  expect(stdout).toMatch(/^Intent +repair, because it fails in use \(consecutive_failures\)$/m);
  expect(stdout).toMatch(/^Scope +the body of SKILL.md.*\nValidate +.*holdout.*\nStop +when the failure could not/m);
});

test("a new capability gets tasks of its own, unless the user brings some", async () => {
  const { evolve, home } = await project(obedient());
  const flags = ["--intent", "innovate", "--goal", "also write postcards", "--dry-run"];
  const { json } = await runCommand(home, ["--skill", "notes", "--json", ...flags]);
  expect(json.tasks).toMatchObject({ source: "synthetic", path: expect.stringMatching(/notes.innovate-\w+$/) });
  expect((await evolve(...flags)).json.tasks.source).toBe("golden");
});
