import fc from "fast-check";
import { expect, test } from "vitest";
import { SPLIT_NAMES } from "../../src/core/task.ts";
import { fingerprint } from "../../src/core/task-fingerprint.ts";
import { splitTasks } from "../../src/datasets/split.ts";
import { idsOf, numberedTasks } from "./support.ts";

const split = (tasks, seed = 1, pinned = new Map()) => splitTasks(tasks, { seed, pinned });
const sizes = (splits) => SPLIT_NAMES.map((name) => splits[name].length);
const homes = (splits) => new Map(SPLIT_NAMES.flatMap((name) => splits[name].map(({ id }) => [id, name])));
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 40 });

test("60 tasks give 24, 12 and 24, and another seed gives another split", () => {
  const tasks = numberedTasks(60);
  expect(sizes(split(tasks))).toEqual([24, 12, 24]);
  expect(idsOf(split(tasks, 2).holdout).sort()).not.toEqual(idsOf(split(tasks).holdout).sort());
});

test("every task lands once, in shares within one task, whatever the order", () => {
  check(fc.nat(120), fc.nat(), fc.integer({ min: 1, max: 200 }), (count, seed, labels) => {
    const tasks = numberedTasks(count, (n) => ({ category: `c${n % labels}` }));
    const splits = split(tasks, seed);
    expect(idsOf(Object.values(splits).flat()).sort()).toEqual(idsOf(tasks).sort());
    for (const [index, share] of [0.4, 0.2, 0.4].entries()) {
      expect(Math.abs(sizes(splits)[index] - count * share)).toBeLessThan(1);
    }
    expect(split(tasks.toReversed(), seed)).toEqual(splits);
  });
});

test("each label is spread over the splits", () => {
  check(fc.nat(), (seed) => {
    const splits = split(
      numberedTasks(100, (n) => ({ category: n < 5 ? "rare" : n < 30 ? "some" : "many" })),
      seed,
    );
    const counts = (label) => SPLIT_NAMES.map((name) => splits[name].filter((task) => task.category === label).length);
    expect([counts("rare"), counts("some")]).toEqual([
      [2, 1, 2],
      [10, 5, 10],
    ]);
  });
});

test("one more task moves at most two others, and none from train to holdout", () => {
  check(fc.integer({ min: 10, max: 100 }), fc.nat(), (count, seed) => {
    const after = homes(split(numberedTasks(count + 1), seed));
    const moves = [...homes(split(numberedTasks(count), seed))].filter(([id, name]) => after.get(id) !== name);
    expect(moves.length).toBeLessThanOrEqual(2);
    for (const [id, name] of moves) expect([name, after.get(id)]).toContain("val");
  });
});

test("pinned tasks stay under any seed, and new ones fill the shares", () => {
  check(fc.nat(), (seed) => {
    const before = split(numberedTasks(40));
    const pinned = new Map(SPLIT_NAMES.flatMap((name) => before[name].map((task) => [fingerprint(task), name])));
    const after = split(numberedTasks(60), seed, pinned);
    for (const [id, name] of homes(before)) expect(homes(after).get(id)).toBe(name);
    expect(sizes(after)).toEqual([24, 12, 24]);
  });
});

test("groups and near-duplicates share a split, also through one another", () => {
  const requests = [
    "請整理今天的開源模型新聞",
    "幫我整理一下今天的開源模型新聞吧",
    "Cancel my order",
    "Please cancel the order!",
  ];
  check(fc.nat(), (seed) => {
    const tasks = numberedTasks(60, (n) => ({ group: `g${n % 20}`, ...(n < 4 && { task_input: requests[n] }) }));
    const splits = split(tasks, seed);
    const home = homes(splits);
    for (let n = 20; n < 60; n++) expect(home.get(`t${n}`)).toBe(home.get(`t${n % 20}`));
    expect([home.get("t0"), home.get("t2")]).toEqual([home.get("t1"), home.get("t3")]);
    expect(Math.abs(splits.holdout.length - 24)).toBeLessThanOrEqual(3);
  });
});

test("a task pinned to the holdout leaves it when its group has a train task", () => {
  const tasks = numberedTasks(20, (n) => (n < 2 ? { group: "one" } : {}));
  const pinned = new Map([
    [fingerprint(tasks[0]), "holdout"],
    [fingerprint(tasks[1]), "train"],
  ]);
  expect(idsOf(split(tasks, 1, pinned).train)).toEqual(expect.arrayContaining(["t0", "t1"]));
});

test("one large group does not take the holdout", () => {
  check(fc.nat(), (seed) => {
    expect(
      homes(
        split(
          numberedTasks(60, (n) => (n < 30 ? { group: "big" } : {})),
          seed,
        ),
      ).get("t0"),
    ).toBe("train");
  });
});
