import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { chance } from "../../bench/sim/world.ts";
import { compareArms } from "../../src/scoring/comparison.ts";
import { detectableGain, pairedInterval, tasksToProve } from "../../src/scoring/statistics.ts";

describe("the paired interval", () => {
  it("is Student's t interval", () => {
    // The mean is 0.25, the standard error 0.0945, and t(0.975, 7) is 2.3646.
    const { gain, low, high } = pairedInterval([0.5, 0.25, 0, 0.5, 0.25, -0.25, 0.25, 0.5]);
    expect([gain, low, high].map((value) => value.toFixed(3))).toEqual(["0.250", "0.027", "0.473"]);
  });

  it("needs six tasks that differ, and more once the error rate is shared", () => {
    expect(pairedInterval([1, 1, 1, 1, 1]).low).toBe(0);
    expect(pairedInterval([1, 1, 1, 1, 1, 1]).low).toBe(1);
    expect(pairedInterval([1, 1, 1, 1, 1, 1], 2).low).toBe(0);
    expect(pairedInterval([])).toBeNull();
  });

  it("mirrors when the arms swap, holds its gain, and widens with more comparisons", () => {
    const differences = fc.array(
      fc.integer({ min: -8, max: 8 }).map((eighths) => eighths / 8),
      { minLength: 1, maxLength: 40 },
    );
    fc.assert(
      fc.property(differences, (values) => {
        const { gain, low, high } = pairedInterval(values);
        expect(low <= gain && gain <= high).toBe(true);
        expect(pairedInterval(values.map((value) => -value)).high).toBeCloseTo(-low, 9);
        expect(pairedInterval(values, 5).low).toBeLessThanOrEqual(low);
      }),
      { seed: 1 },
    );
  });

  it.each([2, 4, 6, 10, 24])("calls noise on %i pass-or-fail tasks a gain in under 5%% of trials", (tasks) => {
    const toss = (...draw) => Number(chance(tasks, draw) < 0.5);
    const trials = Array.from({ length: 1000 }, (_, trial) =>
      Array.from({ length: tasks }, (_, task) => toss(trial, task, 0) - toss(trial, task, 1)),
    );
    expect(trials.filter((values) => pairedInterval(values).low > 0).length).toBeLessThan(50);
  });

  it("says what a holdout can detect, and how many tasks would prove what was seen", () => {
    expect(detectableGain(24, 8)).toBeCloseTo(0.15, 2);
    expect(detectableGain(5, 8)).toBeNull();
    expect(tasksToProve([1, 1, 1, 1])).toBe(6);
    expect(tasksToProve([0.5, -0.5])).toBeNull();
  });
});

describe("comparing arms", () => {
  const tasks = Array.from({ length: 20 }, (_, id) => ({ id }));
  const arm = (score, lost = []) =>
    tasks.map((task) => (lost.includes(task.id) ? { kind: "unscored", task } : { kind: "scored", task, score }));

  it.each([
    [[], [], "improved"],
    [[0, 1], [], "improved"],
    [[0], [1], "improved"],
    [[0, 1, 2], [], "unproven"],
    [[], [0], "unproven"],
  ])("with %j lost by the baseline and %j by the candidate is %s", (baselineLost, candidateLost, verdict) => {
    const comparison = compareArms(arm(0, baselineLost), arm(1, candidateLost));
    expect(comparison).toMatchObject({ verdict, baselineScore: 0, candidateScore: 1 });
    expect(comparison.pairs).toHaveLength(20 - baselineLost.length - candidateLost.length);
  });

  it("measures nothing on an empty holdout", () => {
    expect(compareArms([], [])).toMatchObject({ verdict: "unproven", baselineScore: null, interval: null });
  });
});
