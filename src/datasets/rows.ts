import { UsageError } from "../core/errors.ts";

/** One entry of a dataset file before it is checked: its fields by name, or why it cannot be read. */
export type Row = { line: number; fields: Record<string, unknown> } | { line: number; problem: string };

export const MAX_ROWS = 50_000;
/** Parsed, each value takes hundreds of bytes, however few it takes in the file. */
export const MAX_VALUES = 1_000_000;

export function overLimit(path: string, limit: number, what: string): UsageError {
  return new UsageError(`${path} is over the limit of ${limit.toLocaleString("en")} ${what}`, {
    hint: "Pass a sample of it: a run needs a few hundred at most.",
  });
}
