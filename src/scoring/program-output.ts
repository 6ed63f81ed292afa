import { stripVTControlCharacters } from "node:util";
import { redact } from "../core/secrets.ts";

/** A program's output without colours, control characters or secrets. */
export function plainOutput(output: string): string {
  return redact(stripVTControlCharacters(output).replace(/[^\P{Cc}\n\t]/gu, "")).trim();
}

/** The end of the output, where failures are told. It is redacted before the cut: half a secret matches no pattern. */
export function outputTail(output: string, maxCharacters: number): string {
  const text = plainOutput(output);
  return text.length > maxCharacters ? `…${text.slice(-maxCharacters)}` : text;
}
