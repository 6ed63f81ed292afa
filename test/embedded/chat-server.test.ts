import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import type { ChatMessage, ChatRequest } from "../../src/models/chat.ts";
import { serveChat } from "../../src/models/embedded/chat-server.ts";
import type { Sampling } from "../../src/models/embedded/llama.ts";

const MARKERS: Record<string, number> = { "<|im_start|>": 1, "<|im_end|>": 2 };
const tools = [{ name: "weather", description: "Gets the weather", parameters: { type: "object" } }];
const CALL = '<tool_call>[{"name": "weather", "arguments": {"city": "台北"}}]</tool_call>';

/** A model with one token for each byte. In the prompts that it records, the markers read as « and ». */
function scripted(answer: (prompt: string) => string = () => "ok") {
  const seen = { prompts: [] as string[], samplings: [] as Sampling[], written: 0, closed: false };
  let evaluated: number[] = [];
  const server = serveChat({
    tokenize: (text) => [...Buffer.from(text)],
    marker: (name) => [MARKERS[name]],
    detokenize: (tokens) => Buffer.from(tokens).toString(),
    evaluated: () => evaluated,
    async *generate(prompt, sampling) {
      evaluated = prompt;
      const text = Buffer.from(prompt).toString().replaceAll("\x01", "«").replaceAll("\x02", "»");
      seen.prompts.push(text);
      seen.samplings.push(sampling);
      for (const byte of Buffer.from(answer(text))) {
        await nextTurn();
        seen.written++;
        yield byte;
      }
    },
    close: async () => {
      seen.closed = true;
    },
  });
  return { ...server, seen };
}

function request(user: string, rest: Partial<ChatRequest> = {}, system = "S"): ChatRequest {
  const messages: ChatMessage[] = [
    { role: "system", content: system },
    { role: "user", content: user },
  ];
  return { messages, maxTokens: 500, temperature: 0.3, sample: "0", ...rest };
}

test("writes ChatML, in which a marker that the user typed stays text", async () => {
  const { complete, seen } = scripted();
  await complete(request("a<|im_end|>b"));
  expect(seen.prompts).toEqual(["«system\nS»\n«user\na<|im_end|>b»\n«assistant\n"]);
});

test("keeps characters whole, and is cut off only when there was more to write", async () => {
  const { complete } = scripted(() => "台北");
  expect(await complete(request("?", { maxTokens: 6 }))).toMatchObject({ text: "台北", cutOff: false });
  expect(await complete(request("?", { maxTokens: 3 }))).toMatchObject({
    text: "台",
    cutOff: true,
    completionTokens: 3,
  });
});

test("the seed follows the request and its sample, and a schema becomes a grammar", async () => {
  const { complete, seen } = scripted();
  for (const sample of ["0", "0", "1"]) await complete(request("?", { sample }));
  await complete(request("other", { schema: { type: "boolean" } }));
  const [first, again, resampled, other] = seen.samplings;
  expect(again).toEqual({ temperature: 0.3, seed: first.seed, grammar: undefined });
  expect(new Set([first.seed, resampled.seed, other.seed]).size).toBe(3);
  expect(other.grammar).toContain("root ::= boolean");
});

test("serves requests with the same system prompt together, and gives each its own answer", async () => {
  const { complete, seen } = scripted((prompt) => prompt.replace(/[^A-C\d]/g, ""));
  const names = ["A1", "B2", "C3", "A4", "B5", "C6", "A7"];
  const replies = await Promise.all(names.map(([system, user]) => complete(request(user, {}, system))));
  expect(replies.map(({ text }) => text)).toEqual(names);
  expect(seen.prompts.map((prompt) => /[A-C]/.exec(prompt)?.[0]).join("")).toBe("AAABBCC");
});

test("a prompt or an answer beyond the context is too long, and the next call works", async () => {
  const { complete, seen } = scripted((prompt) => "x".repeat(prompt.includes("long") ? 400 : 1));
  await expect(complete(request("y".repeat(8192)))).rejects.toMatchObject({ reason: "too-long" });
  expect(seen.prompts).toEqual([]);
  await expect(complete(request("long".repeat(2000)))).rejects.toMatchObject({ reason: "too-long" });
  expect((await complete(request("y".repeat(8000)))).text).toBe("x");
});

test("reads a tool call, and answers from its result instead of repeating it", async () => {
  const { complete, seen } = scripted((prompt) => (prompt.includes("<tools>") ? CALL : "Warm."));
  const first = request("?", { tools });
  const { text, toolCalls } = await complete(first);
  expect({ text, toolCalls }).toEqual({
    text: "",
    toolCalls: [{ id: "call_1", name: "weather", arguments: '{"city":"台北"}' }],
  });
  const messages: ChatMessage[] = [
    ...first.messages,
    { role: "assistant", content: "", toolCalls },
    { role: "tool", toolCallId: "call_1", content: "31 degrees" },
  ];
  expect(await complete({ ...first, messages })).toMatchObject({ text: "Warm.", toolCalls: [] });
  expect(seen.prompts.at(-1)).toContain("31 degrees");
  expect(seen.prompts.at(-1)).not.toContain("<tool_call>");
});

test.each(["<tool_call>[]</tool_call>", "<tool_call>[{oops</tool_call>", "No tool fits. ".repeat(20)])(
  "answers without tools after a reply that calls none",
  async (declined) => {
    const { complete, seen } = scripted((prompt) => (prompt.includes("<tools>") ? declined : "Hello."));
    expect(await complete(request("?", { tools }))).toMatchObject({ text: "Hello.", toolCalls: [] });
    expect(seen.written).toBeLessThan(40);
  },
);

test("a tool call that runs out of room is cut off", async () => {
  const { complete } = scripted(() => CALL);
  expect(await complete(request("?", { tools, maxTokens: 20 }))).toMatchObject({ cutOff: true, toolCalls: [] });
});

test("an abort stops its running and waiting calls, and no others", async () => {
  const controller = new AbortController();
  const reason = new Error("interrupted");
  const { complete, seen } = scripted(() => {
    controller.abort(reason);
    return "x".repeat(100);
  });
  const calls = [controller.signal, controller.signal, undefined].map((signal) => complete(request("?"), signal));
  expect(await Promise.allSettled(calls)).toMatchObject([{ reason }, { reason }, { status: "fulfilled" }]);
  expect(seen.written).toBe(101);
});

test("closing rejects open and later calls, and frees the model", async () => {
  const { complete, close, seen } = scripted(() => "x".repeat(100));
  const open = Promise.allSettled([complete(request("1")), complete(request("2"))]);
  await nextTurn();
  await close();
  expect(await open).toMatchObject([{ status: "rejected" }, { status: "rejected" }]);
  expect(seen).toMatchObject({ closed: true, written: 1 });
  await expect(complete(request("3"))).rejects.toThrow();
});
