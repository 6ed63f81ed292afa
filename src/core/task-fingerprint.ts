import { digest } from "./hash.ts";
import type { Task } from "./task.ts";

type Material = Pick<Task, "task_input" | "context" | "files" | "tools">;

/**
 * Everything that a task gives the model to work on. Tool results count: a daily job sends the same request
 * every time, and only what its tools return tells one run from the next.
 */
export function materialOf(task: Material): string {
  const turns = task.context?.map((turn) => turn.content) ?? [];
  const files = Object.values(task.files ?? {}).sort();
  const results = task.tools?.flatMap((tool) => tool.calls.map((call) => call.result)) ?? [];
  return [...turns, task.task_input, ...files, ...results].join("\n");
}

/** Spacing and prose punctuation. A point or comma before a digit is part of a number, and so are signs. */
const TRIVIA = /[\s\p{Cf}"'`‘’“”「」『』。、;:!?]+|[.,](?!\d)/gu;

/** Names a task by its material, whatever its case, spacing, character width, punctuation, id or criteria. */
export function fingerprint(task: Material): string {
  const text = materialOf(task).normalize("NFKC").toLowerCase();
  return digest(text.replace(/(?<=\d)[\s,:]+(?=\d)/g, "_").replace(TRIVIA, ""));
}
