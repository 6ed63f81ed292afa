export interface ToolCall {
  id: string;
  name: string;
  /** JSON text, as the model wrote it. */
  arguments: string;
}

export type ChatMessage =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; toolCalls?: ToolCall[] }
  | { role: "tool"; toolCallId: string; content: string };

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ChatRequest {
  messages: ChatMessage[];
  tools?: ToolSpec[];
  /** A JSON Schema that the reply's text should follow. */
  schema?: Record<string, unknown>;
  /** The room for the visible answer; the transport adds room for reasoning. */
  maxTokens: number;
  temperature: number;
  /** Names this draw. Equal requests with different samples are separate calls, cached apart. */
  sample: string;
}

export interface Usage {
  calls: number;
  promptTokens: number;
  completionTokens: number;
  /** In USD; null when the price is unknown. */
  cost: number | null;
}

/** A whole, usable reply: text, tool calls, or both. */
export interface ChatReply {
  text: string;
  toolCalls: ToolCall[];
  usage: Usage;
}

/** Rejects with CallFailed (this call only), ProviderError or CapReached (the run), or the abort reason. */
export type Model = (request: ChatRequest) => Promise<ChatReply>;

/** `optimizer` proposes edits, `eval` answers tasks, `judge` grades them, and `writer` builds datasets. */
export type Role = "optimizer" | "eval" | "judge" | "writer";
export type Models = Record<Role, Model>;

/** One attempt's result, before retries and checks: what an HTTP server or the embedded model gives back. */
export interface Completion {
  text: string;
  toolCalls: ToolCall[];
  cutOff: boolean;
  promptTokens: number;
  completionTokens: number;
}
