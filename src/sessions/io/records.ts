import { type Fields, isFields, parseJson } from "../../core/json.ts";
import type { Format, Reading, RecordReader } from "../format.ts";
import { lineSplitter, Pieces, readChunks } from "./bytes.ts";
import { Unusable } from "./faults.ts";
import { skim } from "./skim.ts";

const MEGABYTE = 1024 * 1024;
const LINE_LIMIT_MB = 32;
const DOCUMENT_LIMIT_MB = 64;
/** Shorter lines are parsed faster than they are skimmed. */
const SKIM_FROM_BYTES = 2048;
const RESCUE_ATTEMPTS = 50;
/** A file that shows no known record in this many lines is something else. */
const LINES_TO_RECOGNISE = 10_000;

const unknownFormat = (): Unusable => new Unusable("no conversation in a known format");

/** A whole record that follows junk, or a torn record, on the same line. */
function rescued(text: string): Fields | undefined {
  if (!text.endsWith("}")) return undefined;
  let start = 0;
  for (let attempt = 0; attempt < RESCUE_ATTEMPTS; attempt++) {
    start = text.indexOf('{"', start + 1);
    if (start < 0) return undefined;
    const value = parseJson(text.slice(start));
    if (isFields(value)) return value;
  }
  return undefined;
}

/** Hands a file's records to the reader of the first format that recognises one. */
class Dispatcher {
  private line = 0;
  private blank = true;
  private reader: RecordReader | undefined;
  /** Held back so that a file of some other kind is one skip, not one a line. */
  private readonly earlySkips: string[] = [];
  private readonly formats: Format[];
  private readonly reading: Reading;

  constructor(formats: Format[], reading: Reading) {
    this.formats = formats;
    this.reading = reading;
  }

  takeLine(bytes: Buffer | undefined): void {
    if (++this.line > LINES_TO_RECOGNISE && !this.reader) throw unknownFormat();
    if (!bytes) this.skip(`longer than ${LINE_LIMIT_MB} MB`);
    else if (!this.tookSkimmed(bytes)) this.takeText(bytes.toString().trim());
  }

  takeDocument(bytes: Buffer | undefined): void {
    if (!bytes) throw new Unusable(`a JSON document larger than ${DOCUMENT_LIMIT_MB} MB; save it as JSONL`);
    const value = parseJson(bytes.toString().trim());
    if (value === undefined) throw new Unusable("not valid JSON (cut off or damaged)");
    for (const item of Array.isArray(value) ? value : [value]) {
      this.line++;
      this.takeValue(item);
    }
  }

  finish(): void {
    if (this.reader) this.reader.finish?.();
    else if (this.earlySkips.length === 1) throw new Unusable(this.earlySkips[0]);
    else throw this.blank ? new Unusable("empty file") : unknownFormat();
  }

  private tookSkimmed(bytes: Buffer): boolean {
    if (bytes.length < SKIM_FROM_BYTES || this.reading.detail === "full" || !this.reader?.skimSuffices) return false;
    const record = skim(bytes);
    if (!isFields(record) || !this.reader.skimSuffices(record)) return false;
    this.reader.take(record, this.line);
    return true;
  }

  private takeText(text: string): void {
    if (!text) return;
    const value = parseJson(text);
    if (value !== undefined) {
      this.takeValue(value);
      return;
    }
    this.skip("not valid JSON (cut off or damaged)");
    const record = rescued(text);
    if (record && this.formats.some((format) => format.recognises(record))) this.takeValue(record);
  }

  private takeValue(value: unknown): void {
    this.blank = false;
    if (!isFields(value)) {
      this.skip("not a JSON object");
      return;
    }
    if (!this.reader) {
      this.reader = this.formats.find((format) => format.recognises(value))?.open(this.reading);
      if (this.reader) for (const reason of this.earlySkips) this.reading.skip(reason);
    }
    this.reader?.take(value, this.line);
  }

  private skip(why: string): void {
    this.blank = false;
    const reason = `line ${this.line}: ${why}`;
    if (this.reader) this.reading.skip(reason);
    else this.earlySkips.push(reason);
  }
}

/** One JSON value over many lines, or a list in a .json file, rather than a record a line. */
function isDocument(path: string, start: Buffer): boolean {
  const text = start.toString("utf8", 0, 64).trimStart();
  return /^\{\s*\n\s*"|^\[\s*\n\s*\{/.test(text) || (/\.json$/i.test(path) && text.startsWith("["));
}

/** Reads a file of JSON records. A damaged record is skipped, and the rest are kept. */
export function readRecords(formats: Format[], reading: Reading): void {
  const dispatcher = new Dispatcher(formats, reading);
  const lines = lineSplitter(LINE_LIMIT_MB * MEGABYTE, (line) => dispatcher.takeLine(line));
  const document = new Pieces(DOCUMENT_LIMIT_MB * MEGABYTE);
  let whole: boolean | undefined;
  try {
    readChunks(reading.path, (chunk) => {
      whole ??= isDocument(reading.path, chunk);
      if (whole) document.add(chunk);
      else lines.push(chunk);
    });
  } catch (error) {
    // The decompressor's errors have a numeric code. What it gave before failing is kept.
    if (!(isFields(error) && typeof error.code === "number")) throw error;
    if (whole === undefined) throw new Unusable("damaged Zstandard data");
    reading.skip("the end of the Zstandard data is cut off or damaged");
  }
  if (whole) dispatcher.takeDocument(document.take());
  else lines.end();
  dispatcher.finish();
}
