import { stripVTControlCharacters } from "node:util";
import { redact } from "../core/secrets.ts";

/** The end of a program's output, where failures are told, made fit for a report or a terminal. */
export function excerpt(output: string, maxCharacters: number): string {
  const plain = stripVTControlCharacters(output).replace(/[^\P{Cc}\n\t]/gu, "");
  // Redacted before it is cut, since half a secret matches no pattern.
  const text = redact(plain).trim();
  return text.length > maxCharacters ? `…${text.slice(-maxCharacters)}` : text;
}
