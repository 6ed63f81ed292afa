import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { summaryOf } from "../../src/sessions/finish.ts";
import { skim } from "../../src/sessions/io/skim.ts";
import { readPart, withParts } from "../../src/sessions/parts.ts";
import { tempFolder } from "../support/folders.ts";
import { claude } from "./support.ts";

const LOOK_ALIKES = [
  '"is_error":true',
  '"type":"user"',
  '"},{"',
  "\\",
  '\\"',
  '"',
  "\n",
  "\u0001",
  "新聞",
  "😀",
  "é",
  "plain words ",
  "Process exited with code 1\n",
  "\nOutput:\n",
  "rejected by user",
];
const text = fc
  .tuple(fc.array(fc.constantFrom(...LOOK_ALIKES), { maxLength: 12 }), fc.constantFrom(1, 7, 150))
  .map(([pieces, times]) => pieces.join("").repeat(times));
const step = fc.record({ words: text, result: text, failed: fc.boolean() });
type Step = { words: string; result: string; failed: boolean };

const HOSTS = {
  "Claude Code": ({ words, result, failed }: Step, id: string) => [
    claude("user", words),
    claude("assistant", [
      { type: "tool_use", id, name: "Bash", input: { command: `${words} curl https://a.example` } },
    ]),
    { type: "progress", data: result },
    claude("user", [{ type: "tool_result", tool_use_id: id, content: result, is_error: failed }], {
      toolUseResult: { is_error: !failed, result },
    }),
    { type: "attachment", attachment: { type: failed ? "queued_command" : "file", prompt: words } },
    claude("assistant", [{ type: "text", text: words }]),
  ],
  Codex: ({ words, result, failed }: Step, call_id: string) => [
    ...[
      { type: "message", role: "user", content: [{ type: "input_text", text: words }] },
      { type: "function_call", name: "exec_command", call_id, arguments: JSON.stringify({ cmd: words }) },
      {
        type: "function_call_output",
        call_id,
        output: `Chunk ID: 1\nProcess exited with code ${+failed}\nOutput:\n${result}`,
      },
      { type: "function_call", name: "other", call_id },
      { type: "function_call_output", call_id, output: `Wall time: ${result}` },
    ].map((payload) => ({ type: "response_item", payload })),
    { type: "event_msg", payload: { type: failed ? "error" : "agent_message", message: result } },
  ],
  OpenClaw: ({ words, result, failed }: Step, id: string) =>
    [
      { role: "user", content: words },
      { role: "assistant", content: [{ type: "toolCall", id, name: "exec", arguments: {} }] },
      { role: "toolResult", toolCallId: id, content: result, details: { status: failed ? "error" : "ok" } },
    ].map((message) => ({ type: "message", message })),
};

const style = fc.record({ reversed: fc.boolean(), spaced: fc.boolean(), ascii: fc.boolean() });

function written(record: unknown, { reversed, spaced, ascii }: Record<string, boolean>) {
  const reorder = (_key: string, value: unknown) =>
    reversed && value?.constructor === Object ? Object.fromEntries(Object.entries(value as object).reverse()) : value;
  const line = JSON.stringify(record, reorder, spaced ? 1 : 0).replaceAll("\n", " ");
  return ascii ? line.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`) : line;
}

function summaries(path: string, detail: "summary" | "full") {
  return withParts([path], async ([part]) => {
    const seen: unknown[] = [];
    readPart(part, { detail, found: (raw) => seen.push(summaryOf(raw)), skip: (reason) => seen.push(reason) });
    return seen;
  });
}

it.each(Object.entries(HOSTS))("summarises %s as the full parse does", async (_host, recordsOf) => {
  const path = join(tempFolder(), "a.jsonl");
  const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 3 }), style, async (steps, how) => {
    const records = steps.flatMap((each, at): object[] => recordsOf(each, `呼叫${at}`));
    const timed = records.map((record, at) => ({ ...record, timestamp: new Date(1e12 + at * 1000).toISOString() }));
    writeFileSync(path, timed.map((record) => written(record, how)).join("\n"));
    expect(await summaries(path, "summary")).toEqual(await summaries(path, "full"));
  });
  await fc.assert(property, { seed: 5, numRuns: 100 });
});

it("keeps a record's shape and the start of each string", () => {
  const property = fc.property(fc.array(text), style, (texts, how) => {
    const skimmed = skim(Buffer.from(written({ texts, after: [1, "新"] }, how))) as { texts: string[] };
    expect(skimmed).toEqual({ texts: texts.map(() => expect.any(String)), after: [1, "新"] });
    for (const [at, kept] of skimmed.texts.entries()) {
      expect(kept.length).toBeLessThan(200);
      expect(texts[at].startsWith(kept.replace(/\ufffd$/, ""))).toBe(true);
    }
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
