import { type Fields, isFields, parseJson, stringOf } from "../core/json.ts";

export const objectsOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isFields) : []);

/** A value that some hosts store as JSON text and others as it is. */
export const unpacked = (value: unknown): unknown => (typeof value === "string" ? parseJson(value) : value);

const TEXT_BLOCKS = new Set<unknown>(["text", "input_text", "output_text", undefined]);

/** The texts of a message's content, which is a string or a list of blocks. */
export function textsOf(content: unknown): string[] {
  if (typeof content === "string") return [content];
  if (!Array.isArray(content)) return [];
  return content
    .map((block: unknown) => stringOf(isFields(block) && TEXT_BLOCKS.has(block.type) ? block.text : block))
    .filter(Boolean);
}

export const textOf = (content: unknown): string =>
  typeof content === "string" ? content : textsOf(content).join("\n");

export const hasImage = (content: unknown): boolean =>
  objectsOf(content).some((block) => stringOf(block.type).includes("image"));

const LARGEST_SECONDS = 1e11;
const LARGEST_DATE = 8.64e15;

/** Unix milliseconds from ISO text (local time when it has no zone), seconds or milliseconds. */
export function timeOf(value: unknown): number | undefined {
  const time =
    typeof value === "number"
      ? Math.round(value < LARGEST_SECONDS ? value * 1000 : value)
      : Date.parse(stringOf(value));
  return time > 0 && time < LARGEST_DATE ? time : undefined;
}
