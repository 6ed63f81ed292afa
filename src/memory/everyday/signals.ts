import { join } from "node:path";
import { fieldsOf, parseJson, stringOf } from "../../core/json.ts";
import { makePrivateFolder } from "../../core/storage.ts";
import type { Workspace } from "../../core/workspace.ts";
import { appendLines, bytesFrom, linesIn } from "../line-file.ts";
import { privateFolder } from "../private-files.ts";
import { appendEveryday, type SignalEvent } from "./events.ts";

/** Redacted already. They can be the user's own, so they stay out of the journal, which may be shared. */
export interface Words {
  /** Empty when the private folder has been deleted. */
  text: string;
  /** What to do instead, where the source says. */
  fix?: string;
}

export type Signal = SignalEvent & Words;

const wordsPath = (workspace: Workspace): string => join(privateFolder(workspace), "words.jsonl");

/** One remark about two skills is a signal for each. */
export const keyOf = ({ subject, id }: SignalEvent): string => `${subject} ${id}`;

export const isComplaint = ({ kind, status }: SignalEvent): boolean =>
  (kind === "correction" || kind === "error") && status !== "closed";

/** The words go first, so that no reader finds a signal without them. */
export async function saveSignals(workspace: Workspace, signals: Signal[]): Promise<void> {
  if (signals.length === 0) return;
  await makePrivateFolder(privateFolder(workspace));
  appendLines(
    wordsPath(workspace),
    signals.map(({ subject, id, text, fix }) => ({ subject, id, text, fix })),
  );
  appendEveryday(
    workspace,
    signals.map(({ text: _text, fix: _fix, ...event }) => event),
  );
}

/** The signals with their words, oldest first. Naming their one subject spares reading the others' words. */
export function withWords(workspace: Workspace, events: SignalEvent[], subject?: string): Signal[] {
  if (events.length === 0) return [];
  const words = new Map<unknown, Words>();
  for (const line of linesIn(bytesFrom(wordsPath(workspace), 0), subject && JSON.stringify(subject))) {
    const { id, text, fix } = fieldsOf(parseJson(line));
    words.set(id, { text: stringOf(text), fix: stringOf(fix) || undefined });
  }
  return events.map((event) => ({ ...event, text: "", ...words.get(event.id) })).sort((a, b) => a.at - b.at);
}
