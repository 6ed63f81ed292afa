import { inert } from "../../core/inert.ts";
import { extract } from "../../sessions/text.ts";
import { blocksOf } from "../../skills/lexer.ts";
import { type Entry, entryOf, type Field, fieldCalled, timeIn } from "./entry.ts";

interface Line {
  text: string;
  /** In a fence, where it is only ever content: a template there is no entry. */
  quoted: boolean;
}

const OPENING = /^#{1,4}\s*[[【]?((LRN|ERR|FEAT)-(\d{4})(\d\d)(\d\d)-\w+)[\]】]?[:：]?(.*)/i;
const LABELLED = /^(?:[-*+]\s+)?[*_]{0,2}([^*_:：|]{1,20})[*_]{0,2}\s?[:：][*_]{0,2}(.*)/;
const KINDS: Record<string, Entry["kind"]> = { LRN: "correction", ERR: "error", FEAT: "request" };
const NO_COMPLAINT = /insight|knowledge.gap|best.practice|最佳[实實][践踐]|知[识識]|洞察/i;
/** For rows that were appended to a file with no header. */
const USUAL_COLUMNS: Field[] = ["when", "text", "fix", "area", "priority", "status"];

function linesOf(markdown: string): Line[] {
  return blocksOf(inert(markdown.replace(/\r\n?/g, "\n")), { gfm: false }).flatMap((token) => {
    const quoted = token.type === "code" && token.codeBlockStyle !== "indented";
    const text: string = quoted ? token.text : extract(token.raw, "<!--", "-->").rest;
    return text.split("\n").map((line) => ({ text: line.trim(), quoted }));
  });
}

function entryIn([opening, ...lines]: Line[]): Entry {
  const [, id = "", type = "", year, month, day, label = ""] = OPENING.exec(opening?.text ?? "") ?? [];
  const fields = new Map<Field, string>([["labels", label]]);
  const add = (field: Field, text: string, between: string): unknown =>
    fields.set(field, `${fields.get(field) ?? ""}${between}${text}`);
  let section: Field | undefined;
  for (const { text, quoted } of lines) {
    const [, name = "", value = ""] = (!quoted && LABELLED.exec(text)) || [];
    const field = fieldCalled(name);
    if (!quoted && /^#{1,6}\s|^---+$/.test(text)) section = fieldCalled(text);
    else if (section && text) add(section, text, " ");
    else if (field === "labels") add(field, value, ",");
    else if (field) fields.set(field, value);
  }
  if (!timeIn(fields.get("when") ?? "")) fields.set("when", `${year}-${month}-${day}`);
  const kind = KINDS[type.toUpperCase()] ?? "correction";
  const entry = entryOf(kind === "correction" && NO_COMPLAINT.test(label) ? "tip" : kind, fields, id);
  return { ...entry, text: entry.text || label.trim() };
}

function entriesIn(lines: Line[]): Entry[] {
  const starts = lines.flatMap(({ text, quoted }, index) => (!quoted && OPENING.test(text) ? index : []));
  return starts.map((start, index) => entryIn(lines.slice(start, starts[index + 1])));
}

const cellsOf = (row: string): string[] =>
  row
    .replace(/^[|｜]|(?<!\\)[|｜]$/g, "")
    .split(/(?<!\\)[|｜]/)
    .map((cell) =>
      cell
        .replaceAll("\\|", "|")
        .replace(/<br ?\/?>/gi, " ")
        .trim(),
    );

/** Scripts append rows after blank lines and comments, where Markdown sees no table, so a header holds until the next. */
function rowsIn(lines: Line[], kind: Entry["kind"]): Entry[] {
  let columns: (Field | undefined)[] | undefined;
  return lines.flatMap(({ text, quoted }, index) => {
    const cells = quoted ? [] : cellsOf(text);
    if (cells.length < 3 || isRule(text)) return [];
    const named = cells.map(fieldCalled);
    const isOurs = named.includes("when") && (named.includes("text") || named.includes("details"));
    if (isOurs || isRule(lines[index + 1]?.text ?? "")) {
      columns = isOurs ? named : [];
      return [];
    }
    const fields = columns ?? (timeIn(cells[0] ?? "") ? USUAL_COLUMNS : []);
    // A bar that was not escaped is most likely part of the words, as in a shell command.
    const surplus = cells.length - fields.length;
    if (surplus > 0) cells.splice(1, 0, cells.splice(1, surplus + 1).join(" | "));
    const entry = entryOf(kind, new Map(fields.flatMap((field, at) => (field ? [[field, cells[at] ?? ""]] : []))));
    return entry.text ? [entry] : [];
  });
}

const isRule = (text: string): boolean => /^[|｜:\s-]+$/.test(text) && text.includes("-") && /[|｜]/.test(text);

/** The entries and table rows of one file. `rowKind` is what its name says that its rows are. */
export function parseLearnings(markdown: string, rowKind: Entry["kind"]): Entry[] {
  const lines = linesOf(markdown);
  return [...entriesIn(lines), ...rowsIn(lines, rowKind)].filter(({ text }) => text);
}
