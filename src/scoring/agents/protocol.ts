import { z } from "zod";
import type { ChatMessage, ChatReply, ToolSpec } from "../../models/chat.ts";

/** One of the HTTP APIs that agents speak to a model, mapped to and from our own chat types. */
export interface Protocol {
  /** How the URL's path ends. */
  path: string;
  /** Throws when the body is not a request of this API. */
  read(body: unknown): { messages: ChatMessage[]; tools: ToolSpec[] };
  whole(reply: ChatReply, id: string): object;
  /** The same reply as server-sent events. An event's `type` is also its name. */
  events(reply: ChatReply, id: string): (Record<string, unknown> | "[DONE]")[];
}

/** Content as all three APIs give it: a string, or parts of which only the text is kept. */
export const contentText = z
  .union([z.string(), z.array(z.object({ text: z.string().optional() }))])
  .nullish()
  .transform((content) =>
    Array.isArray(content) ? content.flatMap((part) => part.text ?? []).join("\n\n") : (content ?? ""),
  );

const jsonSchema = z
  .record(z.string(), z.unknown())
  .nullish()
  .transform((schema) => schema ?? { type: "object", properties: {} });

export const functionTool = z.object({ name: z.string(), description: z.string().default(""), parameters: jsonSchema });

export const speaker = z
  .enum(["system", "developer", "user", "assistant"])
  .transform((role) => (role === "developer" ? "system" : role));

/** A list from which the entries of other kinds, such as a provider's own hosted tools, are dropped. */
export function knownEntries<T>(entry: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(z.unknown())
    .nullish()
    .transform((entries) => (entries ?? []).flatMap((value) => entry.safeParse(value).data ?? []));
}
