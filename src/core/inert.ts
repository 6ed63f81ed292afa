import { stripVTControlCharacters } from "node:util";

const CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

/** Skills, tasks and models can hold escape codes and direction marks, which must not act on a terminal or a reader. */
export function inert(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROL, "");
}

/** JSON that parses to the same value, with those characters written as escapes. */
export function inertJson(value: unknown, indent?: number): string {
  const escaped = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, indent).replace(CONTROL, escaped);
}
