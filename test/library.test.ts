import { join } from "node:path";
import { expect, it } from "vitest";
import { evolve } from "../src/index.ts";
import { obedient, project, SKILL_PATH } from "./support/project.ts";

async function setUp() {
  const { home, url, requests } = await project(obedient());
  const paths = { skill: join(home, SKILL_PATH), datasetPath: join(home, "tasks.jsonl"), workspace: home };
  return { requests, options: { ...paths, baseUrl: url, optimizerModel: "proposer", evalModel: "answerer" } };
}

it("evolves a skill and reports its stages as events", async () => {
  const stages = new Set();
  const result = await evolve({
    ...(await setUp()).options,
    onEvent: (event) => event.type === "stage" && stages.add(event.stage),
  });
  expect([result.verdict, ...stages]).toEqual(["improved", "search", "select", "holdout"]);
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
