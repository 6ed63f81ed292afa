import { inert, inertJson } from "../core/inert.ts";

/** The command's result. */
export function printLines(lines: string[]): void {
  process.stdout.write(`${inert(lines.join("\n"))}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${inertJson(value, 2)}\n`);
}

/** Progress, warnings and errors, which never mix with the result. */
export function printNote(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}

/** A reader such as `head` may leave early, which must not end a run that is being paid for. */
export function ignoreClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
    });
  }
}
