import { join } from "node:path";
import { readConversations, scanSessions } from "../../src/sessions/scan.ts";
import { tempFolder } from "../support/folders.ts";

export const jsonl = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export const claude = (type: string, content: unknown, extra: object = {}) => ({
  type,
  sessionId: "s1",
  message: { role: type, content },
  ...extra,
});

export const call = (id: string, name: string, input: object) => ({
  role: "assistant",
  tool_calls: [{ id, function: { name, arguments: JSON.stringify(input) } }],
});

export const scanFiles = (files: Record<string, string | Uint8Array>) => scanSessions({ paths: [tempFolder(files)] });

/** The turns of a file with these records, read in full. */
export async function turnsOf(...records: unknown[]) {
  const { conversations } = await scanSessions({ paths: [join(tempFolder({ log: jsonl(...records) }), "log")] });
  return (await readConversations(conversations)).flatMap(({ turns }) => turns);
}
