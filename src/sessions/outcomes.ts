import { type Fields, fieldsOf, isFields, parseJson, stringOf } from "../core/json.ts";
import type { Turn } from "./conversation.ts";
import { objectsOf } from "./json.ts";
import { after, before } from "./text.ts";

/** What a tool call gave back. */
export interface Outcome {
  text: string;
  error?: string | undefined;
  /** The address that failed, when the call asked for several. */
  url?: string | undefined;
}

export const failed = (text: string, error: string = text): Outcome => ({ text, error: error.trim() || "failed" });

export const exited = (text: string, code: number, output: string = text): Outcome =>
  code === 0 ? { text } : failed(text, `exit code ${code}: ${output}`);

const REFUSAL =
  /user (?:doesn't want to (?:proceed|take)|(?:has )?(?:denied|rejected|declined))|(?:rejected|denied|aborted|interrupted|cancell?ed) by (?:the )?user/i;

/** The user said no. The tool did not fail. */
export const isRefusal = (error: string): boolean => REFUSAL.test(error.slice(0, 300));

function unwrapped(text: string): string {
  if (!text.startsWith("<untrusted_tool_result")) return text;
  return before(after(text, "\n\n") ?? text, "\n</untrusted_tool_result>");
}

export const errorText = (error: unknown): string =>
  isFields(error) ? stringOf(error.message) || (Object.keys(error).length > 0 ? "failed" : "") : stringOf(error);

/** Spares the parse of a result that holds no field which could say it failed. */
const MAY_HAVE_FAILED = /"(?:success"\s*:\s*f|error"\s*:\s*["{]|exit_code"\s*:\s*[-1-9])/;

function leadingObject(text: string): Fields {
  // Hermes appends hints and warnings to a result, after a blank line.
  return fieldsOf(parseJson(text) ?? parseJson(before(text, "\n\n")));
}

/** A result with no error flag beside it: a failure shows only in the fields of its JSON. */
export function jsonOutcome(wrapped: string): Outcome {
  const text = unwrapped(wrapped);
  if (/^Error(?: executing tool|:)/.test(text)) return failed(text);
  if (!MAY_HAVE_FAILED.test(text)) return { text };
  const result = leadingObject(text);
  const error = errorText(result.error);
  if (error || result.success === false) return failed(text, error || stringOf(result.message));
  const page = objectsOf(result.results).find((item) => errorText(item.error));
  if (page) return { ...failed(text, errorText(page.error)), url: stringOf(page.url) || undefined };
  // Hermes explains the codes that are not failures, such as grep finding nothing.
  if (typeof result.exit_code !== "number" || result.exit_code_meaning) return { text };
  return exited(text, result.exit_code, stringOf(result.output));
}

const PROVIDER_TROUBLE =
  /\bAPI\b|\b(?:API\w*|RateLimit|Authentication|BadRequest|InternalServer|PermissionDenied)Error|\bprovider\b|\b(?:model|LLM|inference) (?:request|call|is|not)|rate.?limit|overloaded|quota|credits?\b|billing|error code: \d{3}|^(?:\w+: )?(?:HTTP [45]\d\d|connection error|request timed out)/i;

/** For hosts that record only a message: tells trouble at the model's provider from a run that went wrong. */
export function failureFrom(message: string): NonNullable<Turn["failure"]> {
  const start = message.slice(0, 500);
  return { kind: PROVIDER_TROUBLE.test(start) && !/^(?:\w+: )?script\b/i.test(start) ? "provider" : "run", message };
}
