/** One entry of a dataset file before it is checked: its fields by name, or why it cannot be read. */
export type Row = { line: number; fields: Record<string, unknown> } | { line: number; problem: string };
