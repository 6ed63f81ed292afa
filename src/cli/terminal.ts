import { stripVTControlCharacters } from "node:util";

/** Skills, tasks and models can hold escape codes and direction marks; on a terminal they must stay inert. */
export function inert(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "");
}

/** The command's result. */
export function printLines(lines: string[]): void {
  process.stdout.write(`${inert(lines.join("\n"))}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Progress, warnings and errors, which never mix with the result. */
export function printNote(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}
