import { z } from "zod";
import { messageOf } from "./errors.ts";
import { digest } from "./hash.ts";
import type { Criterion, Task } from "./task.ts";
import { fingerprint } from "./task-fingerprint.ts";

const INLINE_FLAGS = /^\(\?([ims]+)\)/;
const ESCAPE = /\\([\s\S])/gu;
/** Unicode mode refuses these after a backslash, though people and Python escape them freely. */
const NEEDLESSLY_ESCAPED = /[^A-Za-z0-9^$\\.*+?()[\]{}|/]/u;
/** JavaScript would read Python's anchors as plain letters. */
const ANCHORS: Record<string, string> = { A: "(?<![\\s\\S])", Z: "(?![\\s\\S])" };

/** Compiles a `regex` check: a JavaScript pattern, which may start with Python's `(?i)`, `(?m)` or `(?s)`. */
export function compileCheckPattern(arg: string): RegExp {
  const flags = [...new Set(INLINE_FLAGS.exec(arg)?.[1])].join("");
  const source = arg.replace(INLINE_FLAGS, "").replace(ESCAPE, (whole, char: string) => ANCHORS[char] ?? whole);
  try {
    return new RegExp(source.replace(ESCAPE, asUnicodeEscape), `${flags}u`);
  } catch (error) {
    // Without Unicode mode a lone brace is allowed, but \p{Han} would silently mean the letters "p{Han}".
    if (/\\[pPu]\{/.test(source)) throw error;
    return new RegExp(source, flags);
  }
}

function asUnicodeEscape(whole: string, char: string): string {
  return NEEDLESSLY_ESCAPED.test(char) ? `\\u{${char.codePointAt(0)?.toString(16)}}` : whole;
}

/** Spreadsheets and exporters write a missing value as null or as an empty string. */
function optional<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  const isBlank = (value: unknown): boolean => value === null || (typeof value === "string" && !value.trim());
  return z.preprocess((value) => (isBlank(value) ? undefined : value), schema.optional()).optional();
}

const scalar = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string({ error: (issue) => (issue.input == null ? "is missing" : "must be text") }),
);
const text = scalar.pipe(z.string().trim().min(1, "is empty"));
const object = z.record(z.string(), z.unknown());
const length = z.preprocess(
  (value) => (typeof value === "string" && value.trim() ? Number(value) : value),
  z.int("must be a whole number").nonnegative("must not be negative"),
);

const pattern = z
  .string()
  .min(1, "is empty")
  .superRefine((arg, context) => {
    try {
      compileCheckPattern(arg);
    } catch (error) {
      context.addIssue(`is not a valid regular expression (${messageOf(error).split(": ").at(-1)})`);
    }
  });

const check = z.discriminatedUnion(
  "op",
  [
    z.object({
      op: z.enum(["contains", "not_contains", "equals", "tool_called"]),
      arg: scalar.pipe(z.string().min(1, "is empty")),
    }),
    z.object({ op: z.literal("regex"), arg: pattern }),
    z.object({ op: z.enum(["min_chars", "max_chars"]), arg: length }),
    z.object({ op: z.literal("json"), arg: optional(z.array(z.string())) }),
  ],
  "must be one of contains, not_contains, regex, equals, min_chars, max_chars, json, tool_called",
);

/** A criterion may be typed as its question alone, or as its check alone. */
function spellOut(value: unknown): unknown {
  if (typeof value === "string") return { text: value };
  return value && typeof value === "object" && "op" in value ? { ...value, check: value } : value;
}

const criterion = z
  .preprocess(spellOut, z.object({ id: optional(text), text: optional(text), check: optional(check) }))
  .transform(({ id, text, check }, context): Criterion => {
    if (check) return { id: id ?? `${check.op}-${digest(check).slice(0, 6)}`, ...(text && { text }), check };
    if (text) return { id: id ?? `c-${digest(text).slice(0, 6)}`, text };
    context.addIssue("needs a text or a check");
    return z.NEVER;
  });

/** One text, as in a spreadsheet's cell, has a criterion on each line. */
const criteria = z
  .preprocess(
    (value) => (typeof value === "string" ? value.trim().split(/\s*\n\s*/) : [value].flat()),
    z.array(criterion),
  )
  .transform((all) => [...new Map(all.map((one) => [JSON.stringify(one), one])).values()])
  .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, "has two criteria with the same id");

const toolResult = z.preprocess((value) => (typeof value === "string" ? value : JSON.stringify(value)), scalar);

const tool = z.object({
  name: text,
  description: optional(text),
  parameters: optional(object),
  writes: optional(z.boolean()),
  calls: optional(
    z.array(z.object({ arguments: optional(object), result: toolResult, error: optional(z.boolean()) })),
  ).transform((calls) => calls ?? []),
});

/** One text, such as the passage that a question is about, is an earlier message from the user. */
const turns = z.preprocess(
  (value) => (typeof value === "string" ? [{ role: "user", content: value }] : value),
  z.array(z.object({ role: z.enum(["user", "assistant"]), content: z.string() })),
);

/** One line of a dataset. Unknown keys are dropped, and missing ids are derived from the content. */
export const taskSchema: z.ZodType<Task> = z
  .object({
    id: optional(text),
    task_input: text,
    expected_behavior: optional(text),
    criteria: optional(criteria),
    source: optional(text),
    category: optional(text),
    difficulty: optional(text),
    context: optional(turns),
    tools: optional(z.array(tool)),
    files: optional(z.record(z.string(), z.string())),
    group: optional(text),
  })
  .refine((task) => task.expected_behavior || task.criteria?.length, "has neither an expected answer nor criteria")
  .transform(({ id, source, ...task }) => ({
    id: id ?? `t-${fingerprint(task).slice(0, 10)}`,
    ...task,
    source: source ?? "golden",
  }));
