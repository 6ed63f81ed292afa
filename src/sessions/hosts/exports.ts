import { basename } from "node:path";
import { type Fields, fieldsOf, stringOf } from "../../core/json.ts";
import type { Format } from "../format.ts";
import { objectsOf, textOf, timeOf, unpacked } from "../json.ts";
import { skillFileRead, skillInShell, skillToolCall, skillViewCall } from "../skill-signals.ts";
import { extract, withoutElements } from "../text.ts";
import { ChatMessages } from "./chat-messages.ts";
import { slashCommand } from "./claude-code.ts";
import { codexSkill, codexWords } from "./codex.ts";
import { copilotSkill } from "./copilot.ts";
import { readUserText, type UserText } from "./hermes-text.ts";
import { chosenSkills } from "./openclaw-text.ts";

const EVERY_SIGNAL = [skillViewCall, skillToolCall, skillFileRead, skillInShell];

/** An export may come from any host, so every host's way of choosing a skill counts. */
function readAnyText(text: string): UserText {
  const injectedSkill = copilotSkill(text) ?? codexSkill(text)[0];
  if (injectedSkill) return { kind: "request", text: "", skills: [injectedSkill] };
  if (text.startsWith("Base directory for this skill: ")) return { kind: "notice" };
  const command = slashCommand(text);
  const chosen = command ? { text: command.words, skills: [command.name] } : chosenSkills(text);
  return chosen ? { kind: "request", ...chosen } : readUserText(codexWords(text));
}

function toolMessages(text: string): Fields[] {
  const { inside } = extract(text, "<tool_response>", "</tool_response>");
  // The calls carry no ids, so results are matched by their order.
  return (inside.length > 0 ? inside : [text]).map((response) => ({
    role: "tool",
    content: (inside.length > 0 && fieldsOf(unpacked(response)).content) || response.trim(),
  }));
}

/** A ShareGPT entry as the OpenAI-style messages that say the same. */
function fromShareGpt({ from, value }: Fields): Fields[] {
  const text = textOf(value);
  if (from === "human" || from === "user") return [{ role: "user", content: text }];
  if (from === "tool" || from === "observation") return toolMessages(text);
  if (from === "function_call") return [{ role: "assistant", tool_calls: [unpacked(text)].flat() }];
  if (from !== "gpt" && from !== "assistant") return [{ role: from, content: text }];
  const { inside, rest } = extract(withoutElements(text, ["think"]), "<tool_call>", "</tool_call>");
  return [{ role: "assistant", content: rest, tool_calls: inside.map(unpacked) }];
}

function messagesOf(record: Fields): Fields[] {
  const entries = objectsOf(record.messages ?? record.conversations);
  return entries.flatMap((entry) => ("from" in entry ? fromShareGpt(entry) : "role" in entry ? [entry] : []));
}

/** OpenAI-messages and ShareGPT files: one conversation a record. */
export const exported: Format = {
  recognises: (record) => Array.isArray(record.messages ?? record.conversations),
  open: (reading) => ({
    take(record, line) {
      const messages = messagesOf(record);
      if (messages.length === 0) reading.skip(`line ${line}: no messages`);
      const at = timeOf(record.timestamp ?? record.created_at);
      const { detail } = reading;
      const chat = new ChatMessages({ signals: EVERY_SIGNAL, detail, human: true, at, readText: readAnyText });
      for (const message of messages) chat.take(message);
      const own = typeof record.id === "number" ? String(record.id) : stringOf(record.id ?? record.session_id);
      const id = own || `${basename(reading.path)}#${line}`;
      reading.found({ host: "export", id, line, form: "transcript", turns: chat.finish() });
    },
  }),
};
