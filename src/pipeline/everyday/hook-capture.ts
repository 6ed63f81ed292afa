import { type Fields, stringOf } from "../../core/json.ts";
import { redact } from "../../core/secrets.ts";
import { workspaceAt } from "../../core/workspace.ts";
import { type Signal, saveSignals } from "../../memory/everyday/signals.ts";
import { isCorrection } from "../../sessions/corrections.ts";
import type { HookOptions } from "./hook.ts";
import { conversationIn } from "./hook-turns.ts";
import { LONGEST_INPUT } from "./new-signal.ts";
import { remarkAt, type Talk } from "./remarks.ts";
import { subjectOf } from "./subject.ts";

/** How many corrections in a row are followed back to the turn that loaded a skill. */
const FOLLOWED_BACK = 10;

export async function capture(words: string, payload: Fields, { workspace, skill }: HookOptions): Promise<Signal[]> {
  const conversation = conversationIn(payload);
  const all = conversation?.turns ?? [];
  // Some hosts have already noted the new prompt.
  const last = all.at(-1);
  const earlier = last?.request === words.trim() && !last.answer && last.tools.length === 0 ? all.slice(0, -1) : all;
  // A conversation's first message corrects nothing.
  if (conversation && earlier.length === 0 && !skill) return [];

  const turns: Talk["turns"] = earlier.map((turn, index) => ({
    ...turn,
    correction: turn.skills.length === 0 && index >= earlier.length - FOLLOWED_BACK && isCorrection(turn.request),
  }));
  turns.push({ request: redact(words.slice(0, LONGEST_INPUT)), skills: [], correction: true });
  const at = Date.now();
  // With no turns to tell two corrections apart, only the time can.
  const id = earlier.length > 0 ? stringOf(payload.session_id) : String(at);
  const found = remarkAt({ host: conversation?.host ?? "hook", id, turns }, earlier.length, "correction", at);
  const signals = skill ? found.slice(0, 1).map((signal) => ({ ...signal, subject: subjectOf(skill) })) : found;
  await saveSignals(workspaceAt(workspace), signals);
  return signals;
}
