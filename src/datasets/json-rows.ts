import { messageOf, UsageError } from "../core/errors.ts";
import { isRecord, type Row } from "./rows.ts";

/** An array, an object spread over lines, or a one-line object that holds the list. Anything else is JSONL. */
const DOCUMENT = /^\s*(?:\[|\{[ \t]*[\r\n]|\{[^\r\n]*?"(?:evals|tasks)"\s*:\s*\[(?![\s\S]*\n\{))/;
const LEADING_COMMENTS = /^(?:\s*\/\/.*|\s*\/\*[\s\S]*?\*\/)*/;
const LIST_KEYS = ["evals", "tasks"];

/** Reads JSONL, a JSON array, or an object with the array under `evals` or `tasks`. The content decides, not the name. */
export async function jsonRows(path: string, text: string): Promise<Row[]> {
  return DOCUMENT.test(text.replace(LEADING_COMMENTS, "")) ? documentRows(path, text) : lineRows(text);
}

function lineRows(text: string): Row[] {
  return text.split(/\r\n?|\n/).flatMap((raw, index): Row[] => {
    // A final comma is what remains of lines copied from an array.
    const source = raw.trim().replace(/,$/, "");
    if (!source) return [];
    try {
      return [toRow(index + 1, JSON.parse(source))];
    } catch {
      // The parser's own message quotes the line, which may hold a secret.
      return [{ line: index + 1, problem: "it is not valid JSON (each task is one object on one line)" }];
    }
  });
}

/** JSON.parse would not say on which line each task starts, and refuses comments and final commas. */
async function documentRows(path: string, text: string): Promise<Row[]> {
  const { evaluate, parse } = await import("@humanwhocodes/momoa");
  let root: ReturnType<typeof parse>["body"];
  try {
    root = parse(text, { mode: "jsonc", allowTrailingCommas: true }).body;
  } catch (error) {
    throw new UsageError(
      `${path} is not valid JSON: ${messageOf(error).replace(/\((\d+):(\d+)\)$/, "(line $1, column $2)")}`,
      {
        hint: "Give one JSON array of tasks, or JSONL with each task on one line.",
      },
    );
  }
  const list =
    root.type === "Object" ? root.members.find(({ name }) => LIST_KEYS.includes(`${evaluate(name)}`))?.value : root;
  if (list?.type !== "Array") {
    throw new UsageError(`${path} holds no list of tasks`, {
      hint: 'Give a JSON array, an object with the array under "evals" or "tasks", or JSONL with each task on one line.',
    });
  }
  return list.elements.map(({ value }) => toRow(value.loc.start.line, evaluate(value)));
}

function toRow(line: number, value: unknown): Row {
  return isRecord(value) ? { line, fields: value } : { line, problem: "it is not a JSON object" };
}
