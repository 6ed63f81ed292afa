import { CommanderError } from "commander";
import { EvolveError, messageOf, UsageError } from "../core/errors.ts";
import { printJson, printNote } from "./terminal.ts";

export const EXIT = { finished: 0, failed: 1, badInput: 2, rejected: 3, interrupted: 130 } as const;

const interruption = new AbortController();

/** The first Ctrl-C stops the work in good order; a second one does not wait. */
export function interruptSignal(): AbortSignal {
  const stop = (): void => (interruption.signal.aborted ? process.exit(EXIT.interrupted) : interruption.abort());
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return interruption.signal;
}

function explain(error: unknown): { code: number; error: string; hint: string | undefined } {
  if (interruption.signal.aborted) {
    return { code: EXIT.interrupted, error: "Interrupted.", hint: "The same command resumes without paying again." };
  }
  if (error instanceof EvolveError)
    return { code: error instanceof UsageError ? EXIT.badInput : EXIT.failed, error: error.message, hint: error.hint };
  if (error instanceof Error && "syscall" in error) {
    return {
      code: EXIT.failed,
      error: error.message,
      hint: "Check the disk's free space and the folder's permissions, then run the same command.",
    };
  }
  return {
    code: EXIT.failed,
    error: messageOf(error),
    hint: `This is a fault in evolve-skill.\n${error instanceof Error ? error.stack : ""}`,
  };
}

/** Says what went wrong and what to do next, and returns the exit code. */
export function reportFailure(failure: unknown, json: boolean): number {
  if (failure instanceof CommanderError) {
    if (failure.exitCode === 0) return EXIT.finished;
    if (json) printJson({ error: failure.message });
    return EXIT.badInput;
  }
  const { code, error, hint } = explain(failure);
  printNote(hint ? `${error}\n${hint}` : error);
  if (json) printJson({ error, hint });
  return code;
}
