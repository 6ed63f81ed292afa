import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { worldHandler } from "../../bench/sim/roles.ts";
import { World } from "../../bench/sim/world.ts";
import { asked, drafting, MINUTES } from "../discover/world.ts";
import { edit, obedient } from "../support/project.ts";
import type { Handler } from "../support/provider.ts";
import { writeChat, writeFile } from "../support/usage.ts";
import { byName, daysAgo, library } from "./library.ts";

const confidenceOf = ({ folder }) => JSON.parse(readFileSync(join(folder, "metrics.json"), "utf8")).confidence;
const course = ({ evolved }) => evolved.map(({ cycle, name, intent, outcome }) => [cycle, name, intent.name, outcome]);

/** Nothing helps the skill named "stuck". */
const helpsAllButStuck: Handler = (request, response) => {
  if (request.system.includes("short stuck") || request.system.includes("brief stuck")) return "A note.";
  if (request.model !== "proposer" || !request.user.includes("short stuck")) return obedient()(request, response);
  const rewrites = request.response_format?.json_schema.schema.properties.newSkill;
  return { json: rewrites ? { newSkill: "Write a brief stuck." } : { edits: [edit("Be brief.")] } };
};

test("cycles try again, explore, and stop when saturated, on one error rate", async () => {
  const { audited, upset, requests } = await library(["memo", "stuck"], helpsAllButStuck);
  upset("memo", 3);
  upset("stuck");
  const json = await audited("--cycles", "8", "--iterations", "1");
  expect(course(json)).toEqual([
    [1, "memo", "repair", "improved"],
    [1, "stuck", "repair", "unchanged"],
    [2, "stuck", "repair", "unchanged"],
    [3, "stuck", "explore", "unchanged"],
  ]);
  expect(json.cycles).toEqual({ most: 8, run: 3, stopped: "it is saturated: no skill is left to try" });
  expect(confidenceOf(json.evolved[0])).toBeCloseTo(1 - 0.05 / 4, 6);
  expect(json.cost_usd).toBeCloseTo(requests.length * 0.001);

  const paid = requests.length;
  upset("stuck", 2, Date.now());
  expect(byName((await audited("--cycles", "8")).skills, "skipped").stuck).toContain("cools down until");
  expect(requests).toHaveLength(paid);
});

test("cycles share one cap, and resume in the cycle that was killed", async () => {
  let kill: (() => void) | undefined;
  let noteCalls = 0;
  const { audited, start, upset, requests, events } = await library(["memo", "note", "card"], (request, response) => {
    if (request.system.includes("short note") && ++noteCalls === 20) kill?.();
    return obedient()(request, response);
  });
  for (const [index, name] of ["card", "note", "memo"].entries()) upset(name, 2 + index);
  const flags = ["--cycles", "5", "--top", "1", "--max-cost", "0.2"];
  const first = start(...flags);
  kill = () => first.child.kill("SIGKILL");
  await first.finished;

  const json = await audited(...flags);
  expect(json).toMatchObject({ resumed: true, cycles: { run: 2, stopped: expect.stringContaining("cap") } });
  expect(course(json)).toEqual([
    [1, "memo", "repair", "improved"],
    [2, "note", "repair", "improved"],
  ]);
  expect(json.evolved.map(confidenceOf)).toEqual([1 - 0.05 / 2, 1 - 0.05 / 6].map((each) => expect.closeTo(each, 6)));
  expect(events("run")).toHaveLength(2);
  expect(requests.length * 0.001).toBeLessThanOrEqual(0.2);
});

test("a strategy sets what an audit takes, and in which order", async () => {
  const { audit, audited, upset, home, run } = await library(["broken", "slow", "shaky"]);
  upset("broken");
  for (let use = 0; use < 20; use++) writeChat(home, { skill: "slow", at: daysAgo(1) + use, seconds: 300 });
  for (const [day, error] of [undefined, "It broke.", undefined].entries())
    writeChat(home, { skill: "shaky", at: daysAgo(day + 1), tools: [{ error }] });
  const planned = async (...flags: string[]) =>
    (await audited("--dry-run", ...flags)).evolved.map(({ name, intent }) => `${intent.name} ${name}`);

  expect(await planned()).toEqual(["optimize slow", "repair broken"]);
  expect(await planned("--strategy", "repair-only")).toEqual(["repair broken"]);
  expect(await planned("--strategy", "harden")).toEqual(["repair broken", "repair shaky", "optimize slow"]);
  expect(await planned("--intent", "explore")).toEqual(["explore slow", "explore broken"]);
  expect((await audit("--strategy", "repair-only", "--intent", "explore")).code).toBe(2);
  const page = (await run("--audit-all", "--dry-run")).stdout;
  expect(page).toMatch(/broken\*\*: Intent: repair, because .*repeated_correction.* Scope: .* Validate: .* Stop: /);
});

test("when synthetic tasks never show the failure, the exploration writes new ones", async () => {
  const world = new World({ conventions: 6, known: 6 });
  const play = worldHandler(world);
  const { audited, upset, pathOf, home } = await library([], (request) => {
    const fields = request.response_format?.json_schema.schema.properties;
    if (!fields?.c1 || request.user.includes("204")) return play(request);
    return { json: Object.fromEntries(Object.keys(fields).map((key) => [key, { reason: "Read.", met: true }])) };
  });
  writeFile(pathOf("memo"), world.skill("memo"));
  upset("memo");
  const json = await audited("--cycles", "4", "--tasks", "20");
  expect(json.evolved).toMatchObject([
    { why: "the failure could not be reproduced" },
    { why: "the failure could not be reproduced" },
    { intent: { name: "explore", approach: expect.arrayContaining([expect.stringContaining("new tasks")]) } },
  ]);
  expect(existsSync(join(home, "datasets/skills/memo/explore-2/train.jsonl"))).toBe(true);
});

test("drafts share the cap and the error rate with the runs, where the strategy has them", async () => {
  const draft = drafting();
  const { audited, upset, home, requests } = await library(["memo"], (request, response) =>
    (`${request.system}${request.user}`.includes("short memo") ? obedient() : draft)(request, response),
  );
  upset("memo");
  for (const [day, text] of MINUTES.entries()) asked(home, text, day + 1);
  const flags = ["--eval-source", "sessiondb", "--judge-model", "grader", "--tasks", "12", "--max-cost", "1"];
  const planned = async (strategy: string) => {
    const { evolved, discovery } = await audited(...flags, "--dry-run", "--strategy", strategy);
    return [evolved[0].cap_usd, discovery.kinds[0].outcome, discovery.held_back];
  };
  expect(await planned("repair-only")).toEqual([1, "waiting", expect.stringContaining("drafts no skill")]);
  expect(await planned("innovate")).toEqual([0.5, "planned", null]);

  const json = await audited(...flags);
  const made = [...json.evolved, ...json.discovery.kinds];
  expect(made).toMatchObject([{ outcome: "improved" }, { outcome: "improved" }]);
  expect(made.map(confidenceOf)).toEqual([0.975, 0.975]);
  expect(json.cost_usd).toBeCloseTo(requests.length * 0.001);
  expect(readFileSync(json.report, "utf8")).toMatch(/## Discover\n\n- A request seen 3 times/);
});
