import { stripVTControlCharacters } from "node:util";

/** Skills, tasks and models can hold escape codes and direction marks, which must not act on a terminal or a reader. */
export function inert(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "");
}
