import { after, afterLast, before, extract, startsWithAny } from "../text.ts";
import type { UserText } from "./hermes-text.ts";

const METADATA = /^[^\n]{0,120}(?:\(untrusted[^)\n]{0,80}\):|⟦openclaw:ctx⟧)\n```json\n[\s\S]*?\n```\s*/;
const SYSTEM_LINE = /^System(?: \(untrusted\))?: [^\n]*\s*/;
/** `[Tue 2026-03-17 14:01 GMT+8] ` or `[Telegram Ann id:1 2026-03-17 14:01 GMT+8] `. */
const ENVELOPE =
  /^\[(?:[^\]\n]{0,200}\d{4}-\d\d-\d\d[ T]\d\d:\d\d|(?:Telegram|WhatsApp|Discord|Slack|Signal|iMessage|WebChat|Feishu) )[^\]\n]{0,200}\] /;
const WAKES = [
  "A new session was started via",
  "Read HEARTBEAT.md",
  "OpenClaw runtime context (internal):",
  "[OpenClaw ",
];

function withoutContext(whole: string): string {
  const outside = extract(whole, "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>").rest;
  let text = (afterLast(outside, "[Current message - respond to this]") ?? outside).trim();
  for (let length = -1; length !== text.length; ) {
    length = text.length;
    text = text.replace(METADATA, "").replace(SYSTEM_LINE, "");
    if (!text.startsWith("[cron:")) text = text.replace(ENVELOPE, "");
  }
  return before(text, "\n\nUntrusted context (metadata");
}

/** The skills that the user chose, which OpenClaw turns into an instruction around the user's words. */
export function chosenSkills(text: string): { text: string; skills: string[] } | undefined {
  const named = /^Use the "([^"\n]+)" skill for this request\./.exec(text)?.[1];
  if (named) return { text: after(text, "User input:\n") ?? `/${named}`, skills: [named] };
  if (!text.startsWith("Use the following explicitly referenced skills for this request.")) return undefined;
  const skills = [...before(text, "User request:").matchAll(/^- (\S+)/gm)].map(([, name]) => name ?? "");
  return { text: after(text, "User request:\n") ?? `/${skills[0]}`, skills };
}

export function readOpenClawText(whole: string): UserText & { job?: string } {
  const text = withoutContext(whole);
  if (text.startsWith("Pre-compaction memory flush.")) return { kind: "housekeeping" };
  if (startsWithAny(text, WAKES) || (!text && whole.trim())) return { kind: "wake" };
  if (text.startsWith("[Subagent Context]")) return { kind: "scheduled", text, skills: [] };
  const job = /^\[cron:([^\s\]]+)/.exec(text)?.[1];
  if (job) return { kind: "scheduled", text: before(after(text, "]") ?? "", "\nCurrent time:"), skills: [], job };
  return { kind: "request", ...(chosenSkills(text) ?? { text, skills: [] }) };
}
