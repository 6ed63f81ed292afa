/** One entry of a dataset file before it is checked: its fields by name, or why it cannot be read. */
export type Row = { line: number; fields: Record<string, unknown> } | { line: number; problem: string };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
