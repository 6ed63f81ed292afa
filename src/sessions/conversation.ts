export type SessionHost = "hermes" | "claude-code" | "codex" | "copilot" | "openclaw" | "export";

/** The answer of a turn that the model ended with no words, as Hermes writes it. */
export const BLANK_REPLY = "(empty)";

export interface ToolUse {
  name: string;
  arguments: Record<string, unknown>;
  /** Undefined when no result was recorded. */
  result: string | undefined;
  /** The address that the call asked for; when one of several failed, that one. */
  url?: string;
  /** What went wrong, when the call failed. */
  error?: string;
  seconds?: number;
}

/** One request and all that the agent did about it. */
export interface Turn {
  /** Counts human messages from 1. Turn 0 is work that nobody typed, such as a scheduled run. */
  number: number;
  /** The human's own words without injected text; for turn 0, the job's prompt. */
  request: string;
  /** The skills loaded in this turn, each once, without category or plugin prefix. */
  skills: string[];
  tools: ToolUse[];
  /** The agent's last reply; empty when it gave none. */
  answer: string;
  /** The free pass reads this request as a complaint about the turn before. */
  correction: boolean;
  /** The turn repeats one that is counted elsewhere, as in a fork. It is context, and never counts. */
  copy: boolean;
  /** Unix milliseconds. */
  at?: number;
  seconds?: number;
  /** The host recorded that the turn failed. `provider` is an outage or API error, which is no fault of a skill. */
  failure?: { kind: "provider" | "run" | "interrupted"; message: string };
}

export interface Conversation {
  host: SessionHost;
  /** The host's own id. */
  id: string;
  path: string;
  /** Where it starts, in a file that holds one conversation a line. */
  line?: number;
  /** The id of the scheduled job that this run belongs to. */
  job?: string;
  turns: Turn[];
}

export type ToolSummary = Pick<ToolUse, "name" | "url" | "error">;

/** A turn without its bulk, as the index keeps it. All text is redacted, and a long request is cut. */
export interface TurnSummary extends Omit<Turn, "tools" | "answer"> {
  /** The start of the answer, and its last line when that is [SILENT] or NO_REPLY. */
  answer: string;
  tools: ToolSummary[];
}

export interface ConversationSummary extends Omit<Conversation, "turns"> {
  turns: TurnSummary[];
}

export interface Skipped {
  path: string;
  /** Starts with the line or row, when only one record was lost. It never quotes the content. */
  reason: string;
}
