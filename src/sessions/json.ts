/** Hosts' formats drift, so every field is narrowed where it is read and a wrong type reads as absent. */
export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const objectOf = (value: unknown): Json => (isObject(value) ? value : {});

export const stringOf = (value: unknown): string => (typeof value === "string" ? value : "");

export const objectsOf = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isObject) : []);

export function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A value that some hosts store as JSON text and others as it is. */
export const unpacked = (value: unknown): unknown => (typeof value === "string" ? parseOrUndefined(value) : value);

const TEXT_BLOCKS = new Set<unknown>(["text", "input_text", "output_text", undefined]);

/** The texts of a message's content, which is a string or a list of blocks. */
export function textsOf(content: unknown): string[] {
  if (typeof content === "string") return [content];
  if (!Array.isArray(content)) return [];
  return content
    .map((block: unknown) => stringOf(isObject(block) && TEXT_BLOCKS.has(block.type) ? block.text : block))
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
