import { expect, test } from "vitest";
import { fingerprint } from "../../src/core/task-fingerprint.ts";
import { compileCheckPattern, taskSchema } from "../../src/core/task-schema.ts";

const parse = (fields) => taskSchema.parse({ task_input: "Say hello", ...fields });

test("nulls, numbers and unknown keys are taken as meant", () => {
  const task = parse({ id: 7, expected_behavior: 0, criteria: null, category: "", tools: null, note: "x" });
  expect(task).toEqual({ id: "7", task_input: "Say hello", expected_behavior: "0", source: "golden" });
});

test("a criterion's id comes from its content, however it was typed", () => {
  const check = { op: "max_chars", arg: 600 };
  const short = parse({ criteria: ["Is polite", { op: "max_chars", arg: "600" }, "Is polite"] });
  const long = parse({ task_input: "Other", criteria: [{ text: "Is polite", id: null }, { check }] });
  expect(short.criteria).toEqual(long.criteria);
  expect(new Set(short.criteria.map(({ id }) => id)).size).toBe(2);
  expect(short.id).not.toBe(long.id);
});

test("a tool needs no calls, and a result may be JSON", () => {
  const tools = [
    { name: "send", writes: true },
    { name: "get", calls: [{ result: { open: 3 } }] },
  ];
  expect(parse({ criteria: "Is polite", tools }).tools).toEqual([
    { name: "send", writes: true, calls: [] },
    { name: "get", calls: [{ result: '{"open":3}' }] },
  ]);
});

test.each([
  ["(?i)^refund", "REFUND now", "a refund"],
  ["(?ms)^a.b$", "x\na\nb", "xa\nb"],
  ["^\\p{Script=Han}+\\-\\d\\：$", "摘要-1：", "abc-1："],
  ["^[a\\-c]$", "-", "b"],
  ['^{"ok"', '{"ok": 1}', "ok"],
  ["(?m)\\Aa\\Z", "a", "b\na"],
  ["^\\\\A$", "\\A", "A"],
])("the pattern %s", (pattern, matching, other) => {
  expect(compileCheckPattern(pattern).test(matching)).toBe(true);
  expect(compileCheckPattern(pattern).test(other)).toBe(false);
});

test.each(["(", "\\p{Han}"])("the pattern %s is refused", (pattern) => {
  expect(() => compileCheckPattern(pattern)).toThrow(SyntaxError);
});

test("a fingerprint survives respelling", () => {
  expect(fingerprint({ task_input: " what’s  new， ＡＩ\r\n" })).toBe(fingerprint({ task_input: "What's new, AI?" }));
});

test("a fingerprint changes with the substance", () => {
  const tools = (result) => [{ name: "feed", calls: [{ result }] }];
  const tasks = [
    ...["1.5", "15", "1 5", "1+5", "1-5"].map((task_input) => ({ task_input })),
    { task_input: "15", context: [{ role: "user", content: "a" }] },
    { task_input: "15", files: { "a.txt": "b" } },
    { task_input: "15", tools: tools("Monday") },
    { task_input: "15", tools: tools("Tuesday") },
  ];
  expect(new Set(tasks.map(fingerprint)).size).toBe(tasks.length);
});
