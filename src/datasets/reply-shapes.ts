import { z } from "zod";

/*
 * These bounds go into the JSON Schema but are not checked. They stop a small model from leaving blanks or running on,
 * while a reply that passes them a little is still worth what was paid for it.
 */

export function textOf(minLength: number, maxLength: number): z.ZodString {
  return z.string().meta({ minLength, maxLength });
}

export function listOf<T extends z.ZodType>(item: T, minItems: number, maxItems: number): z.ZodArray<T> {
  return z.array(item).meta({ minItems, maxItems });
}

/** The texts that are not blank, trimmed, once each. */
export function distinct(texts: string[]): string[] {
  return [...new Set(texts.map((text) => text.trim()).filter(Boolean))];
}
