import { parseJson } from "../../core/json.ts";

/** How much of a long string is kept: enough for ids, and for the header of a command's output. */
const KEPT = 200;
const BACKSLASH = 0x5c;
const LONGEST_ESCAPE = 6;

function backslashesBefore(text: string, at: number): number {
  let start = at;
  while (text.charCodeAt(start - 1) === BACKSLASH) start--;
  return at - start;
}

function closingQuote(text: string, opening: number): number {
  let quote = text.indexOf('"', opening + 1);
  while (quote >= 0 && backslashesBefore(text, quote) % 2 === 1) quote = text.indexOf('"', quote + 1);
  return quote;
}

/** The nearest place at or before `at` that is not inside an escape. */
function safeCut(text: string, at: number): number {
  for (let end = at; end > at - LONGEST_ESCAPE; end--) {
    const run = backslashesBefore(text, end);
    if (run > 0) return end - run;
  }
  return at;
}

/**
 * Parses a line of JSON with every long string cut short. Most bytes of a transcript are tool results that a summary
 * never reads, and jumping from quote to quote is several times faster than decoding them.
 */
export function skim(line: Buffer): unknown {
  // One character a byte: no decoding, and quotes and backslashes are where UTF-8 has them.
  const text = line.toString("latin1");
  let kept = "";
  let from = 0;
  for (let opening = text.indexOf('"'); opening >= 0; ) {
    const closing = closingQuote(text, opening);
    if (closing < 0) return undefined;
    if (closing - opening > KEPT) {
      kept += text.slice(from, safeCut(text, opening + KEPT));
      from = closing;
    }
    opening = text.indexOf('"', closing + 1);
  }
  kept += text.slice(from);
  const isAscii = Buffer.byteLength(kept) === kept.length;
  return parseJson(isAscii ? kept : Buffer.from(kept, "latin1").toString());
}
