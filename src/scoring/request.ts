import type { Task } from "../core/task.ts";

/** The user's message: the request, then any files that come with it. */
export function requestText(task: Task): string {
  const files = Object.entries(task.files ?? {}).map(([name, text]) => `<file name="${name}">\n${text}\n</file>`);
  return [task.task_input, ...files].join("\n\n");
}

/** The request after its earlier turns, for a reader who was not in the conversation. */
export function requestInContext(task: Task): string {
  if (!task.context?.length) return requestText(task);
  return [...task.context.map((turn) => `${turn.role}: ${turn.content}`), `user: ${requestText(task)}`].join("\n\n");
}
