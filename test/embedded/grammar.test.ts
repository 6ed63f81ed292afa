import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { jsonGrammar } from "../../src/models/embedded/grammar.ts";

/** A grammar without recursion is a regular expression, once its rules are written out. */
function matcher(schema: z.ZodType) {
  const lines = jsonGrammar(z.toJSONSchema(schema)).split("\n");
  const rules = new Map(lines.map((line) => line.split(" ::= ") as [string, string]));
  const expand = (name: string): string =>
    `(?:${rules.get(name)?.replace(/"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|[a-z]\w*| /g, (part) => {
      if (part[0] === '"') return `(?:${JSON.parse(part).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`;
      return part[0] === "[" ? part : part.trim() && expand(part);
    })})`;
  return new RegExp(`^${expand("root")}$`, "u");
}

const edit = z.object({
  find: z.string(),
  kind: z.enum(["add", '刪"除']),
  sure: z.boolean(),
  line: z.int().nullable(),
});
const edits = matcher(z.object({ edits: z.array(edit).min(1).max(2) }));
const good = { find: "a", kind: "add", sure: true, line: null };

test("admits every value of the schema", () => {
  const anyEdit = fc
    .tuple(fc.string({ unit: "binary" }), fc.constantFrom("add", '刪"除'), fc.boolean(), fc.option(fc.integer()))
    .map(([find, kind, sure, line]) => ({ find, kind, sure, line }));
  fc.assert(
    fc.property(fc.array(anyEdit, { minLength: 1, maxLength: 2 }), (list) =>
      edits.test(JSON.stringify({ edits: list })),
    ),
    { seed: 1 },
  );
});

test.each([
  ["too few items", []],
  ["too many items", [good, good, good]],
  ["a value outside the enum", [{ ...good, kind: "move" }]],
  ["a wrong type", [{ ...good, sure: "yes" }]],
  ["a fraction for an integer", [{ ...good, line: 1.5 }]],
  ["a missing property", [{ ...good, line: undefined }]],
  ["an extra property", [{ ...good, more: 1 }]],
])("refuses %s", (_, list) => {
  expect(JSON.stringify({ edits: list })).not.toMatch(edits);
});

test("admits one space after a colon or comma, but no indentation or raw line break", () => {
  const list = matcher(z.object({ a: z.array(z.string()) }));
  expect('{"a": ["x", "y"]}').toMatch(list);
  expect('{"a":[]}').toMatch(list);
  expect('{\n  "a": []\n}').not.toMatch(list);
  expect('{"a": ["x\ny"]}').not.toMatch(list);
});

test("holds a string to its length, and leaves out a limit too large for llama.cpp", () => {
  const short = matcher(z.string().min(1).max(2));
  expect(['""', '"字"', '"字字"', '"字字字"'].map((text) => short.test(text))).toEqual([false, true, true, false]);
  expect(jsonGrammar({ type: "string", maxLength: 50_000 })).not.toContain("50000");
});
