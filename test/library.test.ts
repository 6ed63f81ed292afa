import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { audit, compare, evolve, ProviderError, UsageError } from "../src/index.ts";
import { tempFolder } from "./support/folders.ts";
import { jsonl, obedient, project, RULE, SKILL_PATH, tasksWith } from "./support/project.ts";

async function setUp(files = {}) {
  const { home, url, requests } = await project(obedient(), files);
  const paths = { skill: join(home, SKILL_PATH), datasetPath: join(home, "tasks.jsonl"), workspace: home };
  return { requests, options: { ...paths, baseUrl: url, optimizerModel: "proposer", evalModel: "answerer" } };
}

it("evolves a skill and reports its stages as events", async () => {
  const stages = new Set();
  const result = await evolve({
    ...(await setUp()).options,
    onEvent: (event) => event.type === "stage" && stages.add(event.stage),
  });
  expect([result.verdict, ...stages]).toEqual(["improved", "search", "holdout"]);
});

it("pays for nothing in a dry run", async () => {
  const { options, requests } = await setUp();
  expect(await evolve({ ...options, dryRun: true })).toMatchObject({ dry_run: true, tasks: { holdout: 12 } });
  expect(requests).toEqual([]);
});

it("stops when its signal is aborted", async () => {
  const { options, requests } = await setUp();
  const stop = new AbortController();
  const onEvent = (event) => event.type === "score" && stop.abort(new Error("Enough"));
  await expect(evolve({ ...options, signal: stop.signal, onEvent })).rejects.toThrow("Enough");
  expect(requests.some((request) => request.model === "proposer")).toBe(false);
});

it("stops although the caller's runner ignores the signal", async () => {
  const stop = new AbortController();
  const runner = () => new Promise(() => stop.abort(new Error("Enough")));
  await expect(evolve({ ...(await setUp()).options, signal: stop.signal, runner })).rejects.toThrow("Enough");
});

it("refuses an unknown option or a bad value before any call", async () => {
  const { options, requests } = await setUp();
  for (const bad of [{ dry_run: true }, { maxCost: Number.NaN }, { concurrency: 0 }, { skillsDirs: "skills" }])
    await expect(evolve({ ...options, ...bad })).rejects.toThrow(Object.keys(bad)[0]);
  await expect(compare({ b: options.skill })).rejects.toThrow(UsageError);
  await expect(audit(options)).rejects.toThrow(/"skill"/);
  expect(requests).toEqual([]);
});

it("evolves with the caller's runner and scorer, which never see what they should not", async () => {
  const { options, requests } = await setUp({
    "tasks.jsonl": jsonl(tasksWith([{ id: "done", text: "It ends well" }])),
  });
  const seen = [];
  const result = await evolve({
    ...options,
    runner: ({ skill, task }) => {
      seen.push(task);
      return skill?.includes(RULE) ? { text: "DONE", tokens: 5 } : "A note.";
    },
    scorer: ({ answer }) => answer.includes("DONE") || { met: false, reason: "No closing word." },
  });
  expect(result).toMatchObject({ verdict: "improved", eval_model: "your runner", judge_model: "your scorer" });
  expect(new Set(requests.map(({ model }) => model))).toEqual(new Set(["proposer"]));
  expect(requests[0].user).toContain("No closing word.");
  expect(JSON.stringify(seen)).not.toContain("It ends well");
});

it("takes a runner's failure for no score, and holds a runner to the cap on calls", async () => {
  const { skill, ...options } = (await setUp()).options;
  const sides = { ...options, a: "none", b: skill };
  await expect(compare({ ...sides, runner: () => Promise.reject(new Error("Down")) })).rejects.toThrow(ProviderError);
  const runner = vi.fn(() => "DONE");
  await compare({ ...sides, runner, maxCalls: 20 });
  expect(runner).toHaveBeenCalledTimes(20);
});

it("runs the example, in which the library prints nothing", () => {
  const home = tempFolder({});
  const { stdout, stderr, status } = spawnSync(process.execPath, ["examples/library.mjs", home], {
    env: { HOME: home, USERPROFILE: home },
    encoding: "utf8",
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "comparing on 16 tasks\n" });
  expect(stdout).toMatch(/^Improved: [^\n]*\n$/);
});
