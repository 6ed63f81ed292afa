import { execSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { adviseAll } from "../../src/pipeline/everyday/advise.ts";
import { runCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { memory } from "./support.ts";

it("records and advises under any spelling of a name, with secrets redacted", async () => {
  const { root, text } = memory();
  expect((await runCommand(root, ["advise", "daily-news", "--json"])).json).toEqual({
    avoid: [],
    recommend: [],
    insights: [],
  });
  expect(readdirSync(root)).toEqual([]);
  const key = `ghp_${"aB3dE5gH7jK9".repeat(3)}`;
  const flags = ["--approach", "scrape \u001b[2Jit", "--note", `the API returned 401 for ${key}`, "--score", "8/10"];
  await runCommand(root, ["record", "Daily News", "failure", ...flags]);
  await runCommand(root, ["record", "skills/daily_news/SKILL.md", "failure", ...flags]);
  const third = await runCommand(root, ["record", "daily-news", "failure", ...flags]);
  expect(third.stdout).toMatch(/Cause: tool failure.*Tripped consecutive_failures: .*queued/s);
  expect(text()).toContain('"score":0.8');
  expect(text()).not.toContain(key);
  const { stdout } = await runCommand(root, ["advise", "daily-news"]);
  expect(stdout).toMatch(/^Avoid:\n {2}- scrape it\nInsights:\n {2}- tool failure \(3 times\).*\nGenome g\w+: /);
});

it("leaves nothing that quotes a note for git to add", async () => {
  const { root, record } = memory();
  await record("failure", { note: "The client's totals were wrong" });
  expect(execSync("git init -q && git ls-files -o --exclude-standard", { cwd: root, encoding: "utf8" })).toBe(
    "evolution/.gitignore\n",
  );
});

it.each([
  ["没有验证链接", "任务本身的规则优先。"],
  ["沒有驗證這個連結", "任務本身的規則優先。"],
  ["The café's link wasn't checked", "The task's own rules come first."],
])("words a genome in the language of %s", async (note, sentence) => {
  const { record, advise } = memory();
  await record("failure", { note });
  expect((await advise()).genome?.advice).toContain(sentence);
});

it("gives every name's advice when it is given none, and offers no genome to credit", async () => {
  const { root, earlier, record } = memory();
  expect(adviseAll({ workspace: root })).toEqual([]);
  earlier(1, 2, { subject: "周报", approach: "凭记忆写" });
  earlier(1, 1, { subject: "once", approach: "guess" });
  await record("correction", { note: "Totals first", priority: "high" });
  expect((await runCommand(root, ["advise"])).stdout).toBe(
    '周报\n  Avoid:\n    - 凭记忆写\ndigest\n  Avoid:\n    - What drew this correction: "Totals first"\n',
  );
  expect((await record("success")).genome).toBeNull();
});

it.each([
  [["x"], "record --help"],
  [["x", "meh"], "success, failure, correction"],
  [[" ", "success"], "name is empty"],
  [["x", "success", "--score", "8"], "8/10"],
  [["x", "success", "--seconds", "-1"], "seconds"],
  [["x", "correction"], "--note"],
  [["x", "success", "--genome", "fast"], "advise"],
])("refuses record %j and writes nothing", async (args, message) => {
  const home = tempFolder();
  expect(await runCommand(home, ["record", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(existsSync(join(home, "evolution"))).toBe(false);
});

it("trips at the workspace's thresholds, and still records when those are faulty", async () => {
  const record = (config: string) =>
    runCommand(tempFolder({ "evolve-skill.yaml": config }), ["record", "x", "failure", "--json"]);
  expect((await record("thresholds:\n  consecutive_failures: 1\n")).json.triggers).toHaveLength(1);
  expect(await record("thresholds:\n  slow: soon\n")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("default thresholds"),
    json: { triggers: [] },
  });
});

it("keeps heavy libraries off the path of record, advise and hook", async () => {
  const { metafile } = await build({
    entryPoints: ["src/cli/start.ts"],
    external: ["./main.ts", "./config.ts"],
    bundle: true,
    platform: "node",
    format: "esm",
    metafile: true,
    write: false,
  });
  const paths = Object.keys(metafile.inputs);
  expect(paths).toContain("src/pipeline/everyday/hook-capture.ts");
  expect(paths.filter((path) => /node_modules\/(?:zod|yaml|marked|openai|@ax-llm|gray-matter)\//.test(path))).toEqual(
    [],
  );
});
