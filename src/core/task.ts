/** A test that code can decide. */
export type Check =
  | { op: "contains" | "not_contains" | "regex" | "equals" | "tool_called"; arg: string }
  | { op: "min_chars" | "max_chars"; arg: number }
  /** The answer is JSON; with `arg`, an object that has these keys. */
  | { op: "json"; arg?: string[] };

/** A yes/no question for the judge (`text`), or a `check`, which `text` may then describe. */
export type Criterion = { id: string; text: string; check?: undefined } | { id: string; text?: string; check: Check };

/** A tool that the task offers. Nothing is executed: a call is answered from `calls`. */
export interface ToolFixture {
  name: string;
  description?: string;
  /** A JSON Schema for the arguments. */
  parameters?: Record<string, unknown>;
  /** The tool changes something, so any call is captured and acknowledged. */
  writes?: boolean;
  /** An entry without `arguments` answers any call. */
  calls: { arguments?: Record<string, unknown>; result: string; error?: boolean }[];
}

/** One line of a dataset. The names are those of the file format. */
export interface Task {
  id: string;
  task_input: string;
  expected_behavior?: string;
  criteria?: Criterion[];
  /** `synthetic`, `golden`, `sessiondb` (a real turn), `variant` (written from one), or an importer's name. */
  source: string;
  category?: string;
  difficulty?: string;
  /** Earlier turns that the request needs. */
  context?: { role: "user" | "assistant"; content: string }[];
  tools?: ToolFixture[];
  /** Input files that come with the request, by name. */
  files?: Record<string, string>;
  /** Tasks of one group, such as a conversation and its variants, stay in one split. */
  group?: string;
}

/** Ours, and those by which hermes-agent-self-evolution marks what it mined. */
const CONVERSATION_SOURCES = ["sessiondb", "claude-code", "copilot", "hermes"];

export const isFromConversation = ({ source }: Task): boolean => CONVERSATION_SOURCES.includes(source);

export const SPLIT_NAMES = ["train", "val", "holdout"] as const;
export type SplitName = (typeof SPLIT_NAMES)[number];
export type Splits = Record<SplitName, Task[]>;

/** What a task is scored on. Without `criteria`, its expected behaviour is one criterion of its own. */
export function criteriaOf(task: Task): Criterion[] {
  return task.criteria?.length ? task.criteria : [{ id: `${task.id}:expected`, text: task.expected_behavior ?? "" }];
}
