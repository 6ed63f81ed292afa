import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { worldHandler } from "../bench/sim/roles.ts";
import { World } from "../bench/sim/world.ts";
import { modelIds } from "../src/models/settings.ts";
import { runCommand } from "./support/command.ts";
import { tempFolder } from "./support/folders.ts";
import { jsonl } from "./support/project.ts";
import { startProvider } from "./support/provider.ts";

// The command lines of hermes-agent-self-evolution, with only the program's name changed.

const METRICS =
  "skill_name timestamp iterations optimizer_model eval_model baseline_score evolved_score improvement baseline_size evolved_size train_examples val_examples holdout_examples elapsed_seconds constraints_passed";

const world = new World({ passFail: true, perTask: 1, conventions: 4, known: 0, fixRate: 1 });

function theirDataset(source) {
  const lines = world.tasks(20).map(({ task_input, expected_behavior }) => ({
    task_input,
    expected_behavior,
    difficulty: "medium",
    category: "general",
    source,
  }));
  const splits = { train: lines.slice(0, 10), val: lines.slice(10, 15), holdout: lines.slice(15) };
  return Object.fromEntries(
    Object.entries(splits).map(([name, tasks]) => [`datasets/skills/arxiv/${name}.jsonl`, jsonl(tasks)]),
  );
}

async function setUp(files = {}) {
  const provider = await startProvider(worldHandler(world));
  onTestFinished(() => provider.close());
  const home = tempFolder({
    "hermes-agent/skills/research/arxiv/SKILL.md": world.skill("arxiv"),
    "hermes-agent/tests/test_it.py": "",
    "evolve-skill.yaml": `base-url: ${provider.url}\njson: true\n`,
    ...files,
  });
  const env = { EVOLVE_SKILL_WORKSPACE: home, HERMES_AGENT_REPO: join(home, "hermes-agent") };
  return { requests: provider.requests, run: (line) => runCommand(home, line.split(" "), env) };
}

it.each([
  ["--skill arxiv --iterations 10 --eval-source synthetic", {}, 24],
  [
    "--skill arxiv --iterations 10 --eval-source golden --dataset-path datasets/skills/arxiv/",
    theirDataset("golden"),
    5,
  ],
  ["--skill arxiv --hermes-repo hermes-agent", theirDataset("synthetic"), 5],
])("runs %s, and writes their metrics", async (line, files, holdout) => {
  const { code, json } = await (await setUp(files)).run(line);
  const metrics = JSON.parse(readFileSync(join(json.folder, "metrics.json"), "utf8"));
  expect([code, metrics.holdout_examples]).toEqual([0, holdout]);
  expect(Object.keys(metrics)).toEqual(expect.arrayContaining(METRICS.split(" ")));
  expect(json.folder).toMatch(/output.arxiv.\d{8}_\d{6}$/);
});

it("takes their model ids, and their other flags", async () => {
  const { run, requests } = await setUp(theirDataset("golden"));
  await run("--skill arxiv --optimizer-model openrouter/google/gemini-2.5-flash --eval-model openai/gpt-4.1-mini");
  expect(requests.map(({ model }) => model)).toEqual(
    expect.arrayContaining(["google/gemini-2.5-flash", "openai/gpt-4.1-mini"]),
  );
  expect(modelIds({ model: "openai/gpt-4.1", baseUrl: "https://api.openai.com/v1" }).eval).toBe("gpt-4.1");
  expect((await run("--skill arxiv --run-tests --dry-run")).json).toMatchObject({ dry_run: true });
  expect((await run("--skill arxiv --eval-source sessiondb --dry-run")).json.error).toMatch(/conversation/);
});

it("sends the conversations that it mined only when asked to, and keeps that run private", async () => {
  const { run, requests } = await setUp(theirDataset("claude-code"));
  expect(await run("--skill arxiv")).toMatchObject({ code: 2, json: { hint: expect.stringContaining("golden") } });
  expect(requests).toEqual([]);
  const { json } = await run("--skill arxiv --eval-source golden");
  expect(readFileSync(join(json.folder, ".gitignore"), "utf8")).toBe("*\n");
});
