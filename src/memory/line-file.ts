import { appendFileSync, closeSync, mkdirSync, openSync, readSync, statSync } from "node:fs";
import { dirname } from "node:path";

export const NEWLINE = 0x0a;

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** A file's bytes from an offset; none when the file is missing or shorter. */
export function bytesFrom(path: string, offset: number): Buffer {
  const length = sizeOf(path) - offset;
  if (length <= 0) return Buffer.alloc(0);
  const bytes = Buffer.allocUnsafe(length);
  const file = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, length, offset));
  } finally {
    closeSync(file);
  }
}

/** Each line, or only those that hold `text`, which are found without decoding the others. */
export function* linesIn(bytes: Buffer, text = ""): Generator<string> {
  const wanted = Buffer.from(text);
  for (let start = 0; start < bytes.length; ) {
    if (text) {
      const found = bytes.indexOf(wanted, start);
      if (found < 0) return;
      start = bytes.lastIndexOf(NEWLINE, found) + 1;
    }
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline < 0 ? bytes.length : newline;
    yield bytes.toString("utf8", start, end);
    start = end + 1;
  }
}

/** One append is one write, so that writers side by side lose nothing. After a torn line it starts a new one. */
export function appendLines(path: string, values: unknown[]): void {
  if (values.length === 0) return;
  mkdirSync(dirname(path), { recursive: true });
  const [last = NEWLINE] = bytesFrom(path, Math.max(0, sizeOf(path) - 1));
  const lines = values.map((value) => `${JSON.stringify(value)}\n`).join("");
  appendFileSync(path, last === NEWLINE ? lines : `\n${lines}`, { mode: 0o600 });
}
