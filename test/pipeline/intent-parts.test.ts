import { join } from "node:path";
import { expect, test } from "vitest";
import { digest } from "../../src/core/hash.ts";
import { seededRandom } from "../../src/core/random.ts";
import { errorRateParts } from "../../src/pipeline/audit/cycles.ts";
import { looseEnds } from "../../src/pipeline/intents/loose-ends.ts";
import { checkOrdinary } from "../../src/pipeline/intents/ordinary.ts";
import { triesOn } from "../../src/pipeline/intents/tries.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";
import { DAY } from "../support/usage.ts";

const skillWith = (text: string) => loadSkill(join(tempFolder({ "notes/SKILL.md": text }), "notes"));

test.for<[string, string[]]>([
  ["TODO: add a source", ["unfinished"]],
  ["- FIXME the order is wrong", ["unfinished"]],
  ["格式：待补充", ["unfinished"]],
  ["## Usage\r\n\r\n## Notes\r\n\r\nSome.", ["an empty section"]],
  ["The v1 feed is deprecated.", ["marked as outdated"]],
  ["Prices as of March 2021.", ["dated"]],
  ["Prices as of March 2026.", []],
  ["## Usage\n\n### Notes\n\nSome.", []],
  ["Keep the TODO list short, and grep for `TODO:` notes.", []],
  ["```py\n# TODO: fill in\n```", []],
])("loose ends in %j", async ([text, kinds]) => {
  const found = await looseEnds(await skillWith(`Write a note.\n\n${text}\n`), Date.parse("2027-06-01"));
  expect(found.map((end) => end.split(":")[0])).toEqual(kinds);
});

test("a cooldown ends, doubles with each fruitless exploration, and is not restarted by a repeat", async () => {
  const skill = await skillWith("Write a note.\n");
  const run = (key: string, day: number, more = {}) => ({
    ...{ type: "run", key, skill: "notes", path: skill.path, baseline: digest(skill.text), verdict: "unchanged" },
    ...{ intent: "explore", at: new Date(day * DAY).toISOString(), ...more },
  });
  const until = (day: number, ...journal) => triesOn(skill, journal, day * DAY).coolsUntil;
  expect(until(27, run("a", 0))).toBe(28 * DAY);
  expect(until(29, run("a", 0), run("a", 20))).toBeUndefined();
  expect(until(31, run("a", 0), run("b", 30))).toBe(86 * DAY);
  expect(until(2, run("a", 0), run("b", 1, { verdict: "improved" }))).toBeUndefined();
  expect(until(1, run("a", 0, { why: "the cap left no room for more" }))).toBeUndefined();
  expect(until(1, run("a", 0, { baseline: "another text" }))).toBeUndefined();
});

test("the cycles of an audit together take exactly its error rate", () => {
  for (const most of [1, 2, 3, 10, 100]) {
    const shares = Array.from({ length: most }, (_, index) => 1 / errorRateParts(index + 1, most));
    expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(1, 9);
  }
});

test.for([1, 2])("noise alone is seldom taken for harm, with %i answers a task", (repeats) => {
  const random = seededRandom("ordinary", repeats);
  const tasks = Array.from({ length: 24 }, (_, id) => ({ id }));
  const answers = (times: number) =>
    Array.from({ length: times }, () => tasks)
      .flat()
      .map((task) => ({
        kind: "scored",
        task,
        grades: [0.3, 0.9, 0.9, 0.9].map((chance, index) => ({ criterion: `c${index}`, met: random() < chance })),
      }));
  const harms = Array.from({ length: 200 }, () => {
    const arms = { baseline: answers(repeats), candidate: answers(repeats) };
    return checkOrdinary({ arms, repeats, pairs: tasks.map((task) => ({ task })) } as never, answers(1) as never).harm;
  });
  expect(harms.filter((harm) => harm !== "none").length).toBeLessThan(200 * 0.08);
});
