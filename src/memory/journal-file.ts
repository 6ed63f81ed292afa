import { join } from "node:path";
import { UsageError } from "../core/errors.ts";
import { amountOf, type Fields, isFields, parseJson } from "../core/json.ts";
import type { Workspace } from "../core/workspace.ts";
import { JOURNAL_FORMAT } from "./journal-format.ts";

/** Every event begins so. Inside a JSON string its quotes would be escaped. */
const EVENT_START = '{"format":';

export const journalPath = (workspace: Workspace): string => join(workspace.evolution, "journal.jsonl");

/** The record on a line, also when it was appended to one that a crash had just torn. */
export function recordOn(line: string, path: string): Fields | undefined {
  const value = parseJson(line) ?? parseJson(line.slice(line.lastIndexOf(EVENT_START)));
  if (!isFields(value)) return undefined;
  if ((amountOf(value.format) ?? 0) > JOURNAL_FORMAT) {
    throw new UsageError(`${path} was written by a newer evolve-skill.`, {
      hint: "Upgrade, or use another --workspace.",
    });
  }
  return value;
}
