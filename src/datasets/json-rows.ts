import { messageOf, UsageError } from "../core/errors.ts";
import { isFields } from "../core/json.ts";
import { jsonSize, MAX_DEPTH } from "./json-size.ts";
import { MAX_ROWS, MAX_VALUES, overLimit, type Row } from "./rows.ts";

/** An array, an object spread over lines, or a one-line object that holds the list. Anything else is JSONL. */
const documentStart = (keys: string[]): RegExp =>
  new RegExp(String.raw`^\s*(?:\[|\{[ \t]*[\r\n]|\{(?![\s\S]*\n\{)[^\r\n]*?"(?:${keys.join("|")})"\s*:\s*\[)`);
const LEADING_COMMENTS = /^(?:\s*\/\/.*|\s*\/\*[\s\S]*?\*\/)*/;
const COMMENT = /^(?:\/\/|#)/;
const FINAL_COMMA = /,\s*[\]}]/;
const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;
const FORGIVING = { mode: "jsonc", allowTrailingCommas: true } as const;

/** What a file lists. */
export interface Listing {
  noun: string;
  /** Where an object holds the list. */
  keys: string[];
  /** An object that holds no list is itself the one row. */
  orOne?: boolean;
}

const TASKS: Listing = { noun: "task", keys: ["evals", "tasks"] };

/** Reads JSONL, a JSON array, or an object that holds the array. The content decides, not the file's name. */
export async function jsonRows(path: string, text: string, listing = TASKS): Promise<Row[]> {
  const isDocument = documentStart(listing.keys).test(text.replace(LEADING_COMMENTS, ""));
  return isDocument ? documentRows(path, text, listing) : lineRows(path, text, listing);
}

async function lineRows(path: string, text: string, { noun }: Listing): Promise<Row[]> {
  const rows: Row[] = [];
  let [line, values] = [0, 0];
  for (const [raw] of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    line++;
    // A final comma is what remains of lines copied from an array.
    const source = raw.trim().replace(/,$/, "");
    if (!source || COMMENT.test(source)) continue;
    if (rows.length === MAX_ROWS) throw overLimit(path, MAX_ROWS, `${noun}s`);
    const size = jsonSize(source);
    values += size.values;
    if (values > MAX_VALUES) throw overLimit(path, MAX_VALUES, "values");
    rows.push(size.depth > MAX_DEPTH ? { line, problem: `it ${TOO_DEEP}` } : await lineRow(line, source, noun));
  }
  return rows;
}

async function lineRow(line: number, source: string, noun: string): Promise<Row> {
  const value = await parseLine(source);
  // The parser's own message would quote the line, which may hold a secret.
  const problem = `it is not valid JSON (each ${noun} is one object on one line)`;
  return value === undefined ? { line, problem } : toRow(line, value);
}

/** The forgiving parser is much slower, so it gets only the lines that need it. */
async function parseLine(source: string): Promise<unknown> {
  try {
    if (!FINAL_COMMA.test(source)) return JSON.parse(source);
    const { evaluate, parse } = await import("@humanwhocodes/momoa");
    return evaluate(parse(source, FORGIVING));
  } catch {
    return undefined;
  }
}

/** JSON.parse would not say on which line each task starts, and refuses comments and final commas. */
async function documentRows(path: string, text: string, { noun, keys, orOne }: Listing): Promise<Row[]> {
  const { depth, values } = jsonSize(text);
  if (depth > MAX_DEPTH) throw new UsageError(`${path} ${TOO_DEEP}`, { hint: "Check that this is the right file." });
  if (values > MAX_VALUES) throw overLimit(path, MAX_VALUES, "values");
  const { evaluate, parse } = await import("@humanwhocodes/momoa");
  let root: ReturnType<typeof parse>["body"];
  try {
    root = parse(text, FORGIVING).body;
  } catch (error) {
    throw new UsageError(
      `${path} is not valid JSON: ${messageOf(error).replace(/\((\d+):(\d+)\)$/, "(line $1, column $2)")}`,
      {
        hint: `Give one JSON array of ${noun}s, or JSONL with each ${noun} on one line.`,
      },
    );
  }
  const list =
    root.type === "Object" ? root.members.find(({ name }) => keys.includes(`${evaluate(name)}`))?.value : root;
  if (!list && orOne) return [toRow(root.loc.start.line, evaluate(root))];
  if (list?.type !== "Array") {
    throw new UsageError(`${path} holds no list of ${noun}s`, {
      hint: `Give a JSON array, an object with the array under "${keys.join('" or "')}", or JSONL with each ${noun} on one line.`,
    });
  }
  if (list.elements.length > MAX_ROWS) throw overLimit(path, MAX_ROWS, `${noun}s`);
  return list.elements.map(({ value }) => toRow(value.loc.start.line, evaluate(value)));
}

function toRow(line: number, value: unknown): Row {
  return isFields(value) ? { line, fields: value } : { line, problem: "it is not a JSON object" };
}
