import { type Fields, fieldsOf, stringOf } from "../../core/json.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import { isCorrection } from "../../sessions/corrections.ts";
import { ADDED_ELEMENTS } from "../../sessions/hosts/claude-code.ts";
import { codexWords } from "../../sessions/hosts/codex.ts";
import { readUserText } from "../../sessions/hosts/hermes-text.ts";
import { withoutElements } from "../../sessions/text.ts";

export interface HookOptions {
  workspace?: string;
  /** What the correction is about, where the payload cannot tell. */
  skill?: string;
}

/** The user's own words in a hook's payload, without what the host wrapped around them. */
function wordsIn(payload: Fields): string {
  const prompt = stringOf(payload.prompt);
  if (prompt) return codexWords(withoutElements(prompt, ADDED_ELEMENTS));
  const said = readUserText(stringOf(fieldsOf(payload.extra).user_message));
  return said.kind === "request" ? said.text : "";
}

/** Keeps the prompt as a pending correction, if it is one. Most are not, and for those nothing is read or written. */
export async function captureCorrection(payload: Fields, options: HookOptions): Promise<Signal[]> {
  const words = wordsIn(payload);
  // A subagent's prompts are written by its parent.
  if (payload.agent_id || !isCorrection(words)) return [];
  return (await import("./hook-capture.ts")).capture(words, payload, options);
}
