import { expect, test } from "vitest";
import { ProviderError } from "../../src/core/errors.ts";
import type { SeenRequest } from "../support/provider.ts";
import { chat, inTurn, serve } from "./session.ts";

const SCHEMA = { type: "object", properties: {}, required: [], additionalProperties: false };
const cutOff = (text: string) => ({ text, finishReason: "length" });

test.each([
  ["<think>hm</think>\n\nAnswer", "Answer"],
  ["hm\n</think>\n\nAnswer", "Answer"],
  ["Use <think>x</think>\nlike so", "Use <think>x</think>\nlike so"],
  ["End with `</think>` here", "End with `</think>` here"],
  ["  indented\n", "  indented\n"],
])("reads %j as %j", async (content, text) => {
  const { model } = await serve(() => content);
  expect((await model(chat("a"))).text).toBe(text);
});

test("a cut-off reply is drawn once more with twice the room, and never returned or paid for again", async () => {
  const { model, requests, reopen } = await serve(() => cutOff("half"));
  await expect(model(chat("a"))).rejects.toMatchObject({ reason: "cut-off" });
  await expect((await reopen()).model(chat("a"))).rejects.toMatchObject({ reason: "cut-off" });
  expect(requests.map((request) => request.max_tokens)).toEqual([100, 200]);
});

test("a model that repeats itself gets no more room", async () => {
  const { model, requests } = await serve(() => cutOff("and again, ".repeat(50)));
  await expect(model(chat("a"))).rejects.toMatchObject({ reason: "cut-off" });
  expect(requests).toHaveLength(1);
});

test.each([cutOff(""), { text: "<think>still going" }])("after %j the model has room to reason", async (first) => {
  const { model, requests } = await serve(inTurn<object>(first, { text: "done" }));
  expect(await model(chat("a"))).toMatchObject({ text: "done", usage: { calls: 2 } });
  await model(chat("b"));
  expect(requests[2]).toMatchObject({ max_tokens: 4196, reasoning_effort: "none" });
});

test("JSON filed under reasoning is the reply to a schema", async () => {
  const message = { content: "", reasoning_content: '{"a":1}' };
  const { model } = await serve(() => ({ body: { choices: [{ message, finish_reason: "stop" }] } }));
  expect(await model(chat("a", { schema: SCHEMA }))).toMatchObject({ text: '{"a":1}', usage: { cost: null } });
});

test("tool calls go there and back", async () => {
  const { model, requests } = await serve(() => ({ toolCalls: [{ name: "read", arguments: { path: "a" } }] }));
  const tools = [{ name: "read", description: "Reads", parameters: SCHEMA }];
  const { toolCalls } = await model(chat("a", { tools }));
  const messages = [
    { role: "assistant" as const, content: "", toolCalls },
    { role: "tool" as const, toolCallId: toolCalls[0].id, content: "text" },
  ];
  await model(chat("", { tools, messages }));
  expect(requests[1].tools).toEqual([{ type: "function", function: tools[0] }]);
  expect(requests[1].messages).toMatchObject([
    { tool_calls: [{ id: "call_0", function: { name: "read", arguments: '{"path":"a"}' } }] },
    { role: "tool", tool_call_id: "call_0", content: "text" },
  ]);
});

test.each([
  ["response_format", 400, "response_format is not supported"],
  ["response_format", 500, "unknown response_format"],
  ["response_format", 422, "Bad request"],
  ["temperature", 400, "Unsupported value: 'temperature'"],
  ["max_tokens", 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."],
])("drops %s after a %i, once and for all", async (name, status, text) => {
  const { model, requests } = await serve((request) => (name in request ? { status, text } : "{}"));
  await Promise.all(["a", "b"].map((content) => model(chat(content, { schema: SCHEMA }))));
  expect(requests.map((request) => name in request)).toEqual([true, false, false]);
  expect(requests[2].max_tokens ?? requests[2].max_completion_tokens).toBe(100);
});

test.each([
  [0, /cannot call tools/],
  [40, /^ok$/],
])("llama-server that spends %i tokens on the tools gives %s", async (toolTokens, result) => {
  const models = [{ id: "m", owned_by: "llamacpp" }];
  const { model } = await serve(
    ({ tools }) => ({ text: "ok", usage: { prompt_tokens: 20 + (tools ? toolTokens : 0) } }),
    { models },
  );
  const reply = await model(chat("a", { tools: [{ name: "read", description: "", parameters: SCHEMA }] })).catch(
    (error) => error,
  );
  expect(reply.text ?? reply.message).toMatch(result);
});

test("asks for less room when the server cannot give so much", async () => {
  const { model } = await serve(({ max_tokens = 0 }) =>
    max_tokens > 1000 ? { status: 400, text: "max_tokens is too large for the context length" } : `${max_tokens}`,
  );
  expect((await model(chat("a", { maxTokens: 4000 }))).text).toBe("1000");
});

const ENGLISH = "Always cite the source of each item. ".repeat(600);
const CHINESE = "每個項目都要附上來源連結。".repeat(500);
const length = ({ messages }: SeenRequest) => messages.map(({ content }) => content).join("").length;
const withSkill = (skill: string, task: string) =>
  chat("", {
    messages: [
      { role: "system", content: skill },
      { role: "user", content: task },
    ],
  });

test.each([
  ["English", ENGLISH, 0.23],
  ["Chinese", CHINESE, 0.7],
])("a silently truncated %s prompt stops the run and is not cached", async (_, skill, tokensPerCharacter) => {
  const { model, reopen } = await serve((request) => {
    const tokens = Math.ceil(length(request) * tokensPerCharacter);
    return { text: "plausible", usage: { prompt_tokens: tokens > 4096 ? 2048 : tokens } };
  });
  const error = await model(withSkill(skill, "a")).catch((error) => error);
  expect(error).toBeInstanceOf(ProviderError);
  expect(error.message + error.hint).toMatch(/truncated.*2048.*OLLAMA_CONTEXT_LENGTH/);
  await expect((await reopen()).model(withSkill(skill, "a"))).rejects.toThrow(/truncated/);
});

test.each<[string, string, (request: SeenRequest) => Record<string, unknown> | null, number]>([
  ["no usage", ENGLISH, () => null, 0],
  ["zero", ENGLISH, () => ({ prompt_tokens: 0 }), 0],
  ["a constant", ENGLISH, () => ({ prompt_tokens: 500 }), 1],
  ["a reported cached prefix", ENGLISH, () => ({ prompt_tokens: 300, cache_read_input_tokens: 4500 }), 0],
  ["a hidden cached prefix", ENGLISH, (r) => ({ prompt_tokens: r.system === ENGLISH ? 300 : length(r) >> 2 }), 2],
  ["a tokenizer that is good at Chinese", CHINESE, (r) => ({ prompt_tokens: length(r) >> 1 }), 0],
  ["a quarter of the characters", CHINESE, (r) => ({ prompt_tokens: length(r) >> 2 }), 2],
])("%s is not taken for truncation", async (_, skill, usage, checks) => {
  const { model, requests } = await serve((request) => ({ text: "fine", usage: usage(request) }));
  await Promise.all(["a", "b", "c"].map((task) => model(withSkill(skill, task))));
  expect(requests).toHaveLength(3 + checks);
});
