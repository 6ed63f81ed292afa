import { inert } from "../core/inert.ts";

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
