import fc from "fast-check";
import { expect, test } from "vitest";
import { cautiousInterval, QUALITY_MARGIN, tasksToHoldQuality } from "../../src/scoring/saving.ts";
import { pairedInterval } from "../../src/scoring/statistics.ts";

const holdout = (tasks: number, failures = 0) => Array.from({ length: tasks }, (_, at) => (at < failures ? -1 : 0));
const holds = (differences: number[], comparisons = 1) =>
  (cautiousInterval(differences, comparisons)?.low ?? -1) > -QUALITY_MARGIN;

test("equal scores on a few tasks do not show that quality holds", () => {
  expect(pairedInterval(holdout(24))?.low).toBe(0);
  // Clopper and Pearson's exact bound for no failure in 24 is 0.142.
  expect(cautiousInterval(holdout(24), 1)?.low).toBeCloseTo(-0.142, 1);
  expect([holds(holdout(72)), holds(holdout(73))]).toEqual([false, true]);
  expect(tasksToHoldQuality(holdout(24), 1)).toBe(73);
});

test("a worn holdout needs more tasks", () => {
  expect(holds(holdout(80), 2)).toBe(false);
  expect(tasksToHoldQuality(holdout(24), 2)).toBe(88);
});

test("a version that fails one task in twenty passes at most 2.5% of holdouts, of any size", () => {
  for (let tasks = 2; tasks <= 200; tasks++) {
    let [passing, chance] = [0, 0.95 ** tasks];
    for (let failures = 0; holds(holdout(tasks, failures)); failures++) {
      passing += chance;
      chance *= ((tasks - failures) / (failures + 1)) * (0.05 / 0.95);
    }
    expect(passing, `${tasks} tasks`).toBeLessThanOrEqual(0.025);
  }
});

test("no number of tasks rescues a loss beyond the margin", () => {
  expect(tasksToHoldQuality(holdout(10, 1), 1)).toBeNull();
});

test("the interval holds the mean and is never narrower than the usual one", () => {
  const differences = fc.array(
    fc.integer({ min: -30, max: 10 }).map((tenths) => tenths / 10),
    { minLength: 1 },
  );
  fc.assert(
    fc.property(differences, (values) => {
      const { low, gain, high } = cautiousInterval(values, 1);
      expect(low).toBeLessThanOrEqual(Math.min(gain + 1e-9, pairedInterval(values).low));
      expect(high).toBeGreaterThanOrEqual(gain - 1e-9);
    }),
    { seed: 1 },
  );
});
