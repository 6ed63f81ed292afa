import fc from "fast-check";
import { expect, it } from "vitest";
import { answersIn, designHoldout, holdoutReserve } from "../../src/pipeline/allowance.ts";

it.each([
  [1000, { tasks: 24, repeats: 2, noSkill: true }],
  [150, { tasks: 24, repeats: 2, noSkill: true }],
  [125, { tasks: 24, repeats: 2, noSkill: false }],
  [75, { tasks: 24, repeats: 1, noSkill: false }],
  [40, { tasks: 10, repeats: 1, noSkill: false }],
])("shrinks the search first, then the holdout, when %i answers are affordable", (affordable, design) => {
  expect(designHoldout(holdoutReserve(affordable, 24), 24)).toEqual(design);
});

it("never plans more than can be paid for, or more tasks than there are", () => {
  fc.assert(
    fc.property(fc.nat(3000), fc.integer({ min: 2, max: 9000 }), (affordable, tasks) => {
      const design = designHoldout(affordable, tasks);
      expect(answersIn(design)).toBeLessThanOrEqual(affordable);
      expect(design.tasks).toBeLessThanOrEqual(tasks);
      expect(holdoutReserve(affordable, tasks)).toBeLessThanOrEqual(affordable);
    }),
    { seed: 1 },
  );
});
