import { z } from "zod";
import { CallFailed } from "../../core/errors.ts";

export function inBatches<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** One failed call costs its own tasks and no more. An outage or the cap still ends the build. */
export function unlessFailed(error: unknown): undefined {
  if (error instanceof CallFailed) return undefined;
  throw error;
}

export const keyAt = (index: number): string => `m${index + 1}`;

/** As JSON strings, messages cannot pass their own lines off as the next message. */
export function numbered(messages: string[]): string {
  return messages.map((message, index) => `${keyAt(index)}: ${JSON.stringify(message)}`).join("\n");
}

/** A reply with a field for each numbered message, so that none can be skipped or shifted. */
export function oneForEach<T>(messages: unknown[], field: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.object(Object.fromEntries(messages.map((_, index) => [keyAt(index), field])));
}
