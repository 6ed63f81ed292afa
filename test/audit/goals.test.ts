import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { worldHandler } from "../../bench/sim/roles.ts";
import { World } from "../../bench/sim/world.ts";
import { DONE_CHECK, edit, jsonl, tasksWith } from "../support/project.ts";
import type { Handler } from "../support/provider.ts";
import { writeChat, writeFile } from "../support/usage.ts";
import { daysAgo, library, skillText } from "./library.ts";

const DEAD = "https://gone.example.com/feed";
const STEP = `Start from ${DEAD} each time.\n`;

/** The agent fetches the link while its skill has it, the judge reads the calls, and the proposer drops the link. */
function handler(): Handler {
  const selfTest = worldHandler(new World());
  return (request) => {
    const fields = request.response_format?.json_schema.schema.properties;
    if (fields?.edits) return { json: { edits: [edit("", STEP, [])] } };
    if (fields && !request.user.includes("<toolCalls>")) return selfTest(request);
    if (fields) {
      const called = request.user.split("<toolCalls>")[1].includes(DEAD);
      const met = (key: string) => !called || !request.user.includes(`${key}: No tool call asks for ${DEAD}`);
      return { json: Object.fromEntries(Object.keys(fields).map((key) => [key, { reason: "Read.", met: met(key) }])) };
    }
    const fetches = request.tools && request.system.includes(DEAD) && request.messages.at(-1).role === "user";
    return fetches ? { toolCalls: [{ name: "web_fetch", arguments: { url: DEAD } }] } : "A note. DONE";
  };
}

test("a dead link is dropped on tasks saved before it died, and the cure is seen", async () => {
  const { audit, home, pathOf } = await library(["memo"], handler());
  writeFile(pathOf("memo"), skillText("memo", `${STEP}Write a short memo.`));
  const tasks = tasksWith([DONE_CHECK], { source: "synthetic" });
  const saved = { train: tasks.slice(0, 10), val: tasks.slice(10, 16), holdout: tasks.slice(16) };
  const fileOf = (split: string) => join(home, "datasets/skills/memo", `${split}.jsonl`);
  for (const [split, lines] of Object.entries(saved)) writeFile(fileOf(split), jsonl(lines));
  for (const day of [3, 2, 1])
    writeChat(home, { skill: "memo", at: daysAgo(day), tools: [{ url: DEAD, error: "HTTP 404" }, {}] });

  const [run] = (await audit()).json.evolved;
  expect(run).toMatchObject({ source: "synthetic", outcome: "improved" });
  expect(run.notes[0]).toMatch(/golden tasks were passed over.*no tools/);
  expect(readFileSync(join(run.folder, "evolved.md"), "utf8")).toBe(skillText("memo", "Write a short memo."));
  expect(readFileSync(join(run.folder, "report.md"), "utf8")).toContain("also judged on");
  expect(readFileSync(fileOf("train"), "utf8")).toBe(jsonl(saved.train));

  copyFileSync(join(run.folder, "evolved.md"), pathOf("memo"));
  for (const use of [1, 2, 3]) writeChat(home, { skill: "memo", at: Date.now() + use, tools: [{}] });
  const { summary } = (await audit()).json;
  expect(summary).toContain(
    "Trouble fell: 0 failures, 3 fallbacks and 0 corrections in 3 uses before, 0 failures, 0 fa",
  );
});

test("tasks that cannot show a cure for slowness are not paid for, unless there is other trouble", async () => {
  const { audit, home, requests, upset, run } = await library(["memo"]);
  for (const day of [3, 2, 1]) writeChat(home, { skill: "memo", at: daysAgo(day), seconds: 300 });
  const forced = await audit("--eval-source", "golden");
  expect(forced.json.evolved).toMatchObject([{ outcome: "failed", error: expect.stringContaining("cannot show") }]);
  expect(requests).toEqual([]);
  const [timed] = (await audit("--dry-run")).json.evolved;
  expect(timed).toMatchObject({ source: "synthetic", goal: "reduce_timeout", intent: { name: "optimize" } });
  expect(timed.notes.join()).not.toContain("needless");
  const page = (await run("--audit-all", "--dry-run", "--max-calls", "900")).stdout;
  expect(page).toMatch(/^- \*\*memo\*\*: The golden tasks were passed over.*needless.*does not fit the cap/m);
  upset("memo");
  expect((await audit("--dry-run")).json.evolved).toMatchObject([{ source: "golden" }]);
});

test("one slow use among quick ones is shown, and not paid for", async () => {
  const { audit, home } = await library(["memo"]);
  for (const [day, seconds] of [9, 9, 900].entries()) writeChat(home, { skill: "memo", at: daysAgo(day + 1), seconds });
  const { json } = await audit();
  expect(json).toMatchObject({ skills: [{ status: "watch", triggers: ["slow"] }], evolved: [] });
  expect(readFileSync(json.report, "utf8")).toContain("1 of 3 uses took over 180 s");
});
