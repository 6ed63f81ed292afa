import fc from "fast-check";
import { expect, test } from "vitest";
import { encode, F32, Q4_0, Q8_0 } from "../../src/models/embedded/quantize.ts";
import { decodeBlock } from "./decode.ts";
import { bfloat16 } from "./tiny-model.ts";

// Seven bits times a power of two, which bfloat16 holds exactly.
const blocks = fc
  .tuple(
    fc.array(fc.integer({ min: -127, max: 127 }), { minLength: 32, maxLength: 32 }),
    fc.integer({ min: -16, max: 2 }),
  )
  .map(([steps, exponent]) => steps.map((step) => step * 2 ** exponent));

test.each([
  ["F32", F32, 0],
  ["Q8_0", Q8_0, 1 / 127],
  ["Q4_0", Q4_0, 1 / 7.9],
])("%s keeps each weight within one step", (_, encoding, step) => {
  fc.assert(
    fc.property(blocks, (weights) => {
      const decoded = decodeBlock(encoding.type, Buffer.from(encode(encoding, bfloat16(weights))));
      const worst = Math.max(...weights.map((weight, i) => Math.abs(weight - decoded[i])));
      expect(worst).toBeLessThanOrEqual(step * Math.max(...weights.map(Math.abs)) + 4e-6);
    }),
    { seed: 1 },
  );
});

test("Q4_0 rounds to the nearest step", () => {
  const weights = [-8, 0.75, 0.25, -0.75, -0.25, 6.5 + 0.25, ...Array(26).fill(0)];
  expect(decodeBlock(Q4_0.type, Buffer.from(encode(Q4_0, bfloat16(weights)))).slice(0, 6)).toEqual([
    -8, 1, 0, -1, 0, 7,
  ]);
});

test.each([Q8_0, Q4_0])("a block of zeros stays zero", (encoding) => {
  const decoded = decodeBlock(encoding.type, Buffer.from(encode(encoding, new Uint16Array(32))));
  expect(decoded.map(Math.abs)).toEqual(Array(32).fill(0));
});
