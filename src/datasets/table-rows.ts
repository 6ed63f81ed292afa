import { CsvError, parse } from "csv-parse/sync";
import { type ColumnFlags, findColumns, unclearColumns } from "./columns.ts";
import { MAX_ROWS, MAX_VALUES, overLimit, type Row } from "./rows.ts";

const DELIMITERS = [",", "\t", ";", "|"];
/** How many rows may stand above the header: a title, a date, blank rows. */
const HEADER_DEPTH = 20;
/** Reading stops here, which leaves room for a blank row after each task. */
const MAX_RECORDS = 2 * (MAX_ROWS + HEADER_DEPTH);

/** Without `cells`, the line opens a quote that never closes. */
interface TableLine {
  line: number;
  lastLine: number;
  cells?: string[];
}

/** Reads CSV or TSV. The header is the first row that, under some delimiter, has the columns that we need. */
export function tableRows(path: string, text: string, flags: ColumnFlags): Row[] {
  const source = withoutEmptyEnd(text.replace(/\r\n?/g, "\n"));
  const candidates = DELIMITERS.flatMap((delimiter) =>
    readLines(path, source.slice(0, 20_000), delimiter)
      .slice(0, HEADER_DEPTH)
      .map(({ line, cells = [] }) => ({ delimiter, line, cells, named: cells.filter(Boolean) })),
  ).sort((a, b) => a.line - b.line);
  if (candidates.length === 0) return [];

  const header = candidates.find(({ named }) => findColumns(named, flags));
  if (!header) throw unclearColumns(path, likeliestHeader(candidates), flags);
  if (source.split(header.delimiter, MAX_VALUES + 1).length > MAX_VALUES) throw overLimit(path, MAX_VALUES, "cells");
  const rows = readLines(path, source, header.delimiter)
    .filter(({ line, cells }) => line > header.line && cells?.join() !== header.cells.join())
    .map((line) => toRow(line, header.cells));
  if (rows.length > MAX_ROWS) throw overLimit(path, MAX_ROWS, "tasks");
  return rows;
}

/** A spreadsheet can save a million empty rows below the last one that was filled. */
function withoutEmptyEnd(source: string): string {
  let end = source.length;
  while (end > 0 && " \n,;|\t".includes(source.charAt(end - 1))) end--;
  return source.slice(0, source.indexOf("\n", end) + 1 || undefined);
}

/** For the error message: the first row with several cells, under the delimiter that divides the most rows. */
function likeliestHeader(rows: { delimiter: string; named: string[] }[]): string[] {
  const divided = DELIMITERS.map((one) => rows.filter(({ delimiter, named }) => delimiter === one && named.length > 1));
  return (divided.sort((a, b) => b.length - a.length)[0]?.[0] ?? rows[0])?.named ?? [];
}

function toRow({ line, lastLine, cells }: TableLine, headers: string[]): Row {
  if (!cells) return { line, problem: "a quote opens here and never closes" };
  if (cells.slice(headers.length).some(Boolean)) {
    const cause =
      lastLine > line ? `a quote runs on to line ${lastLine}` : "put quotes round a cell with the delimiter";
    return { line, problem: `it has more cells than the header (${cause})` };
  }
  return { line, fields: Object.fromEntries(headers.map((header, index) => [header, cells[index]])) };
}

/** The rows that are not blank, with trimmed cells. Reading goes on below a quote that never closes. */
function readLines(path: string, source: string, delimiter: string): TableLine[] {
  const lines: TableLine[] = [];
  let [done, records] = [0, 0];
  for (let rest = source; rest; ) {
    const above = done;
    try {
      parse(rest, {
        delimiter,
        record_delimiter: "\n",
        // A space after the delimiter must not hide the quote that opens a cell.
        ltrim: true,
        relax_column_count: true,
        relax_quotes: true,
        on_record: (record: string[], info) => {
          if (++records > MAX_RECORDS) throw overLimit(path, MAX_ROWS, "tasks");
          const cells = record.map((cell) => cell.trim());
          if (cells.some(Boolean)) lines.push({ line: done + 1, lastLine: above + info.lines, cells });
          done = above + info.lines;
          return null;
        },
      });
      rest = "";
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      done++;
      lines.push({ line: done, lastLine: done });
      rest = source.split("\n").slice(done).join("\n");
    }
  }
  return lines;
}
