import { expect, onTestFinished, test, vi } from "vitest";
import { type Respond, startRelay } from "../../src/scoring/agents/relay.ts";

const parameters = { type: "object", properties: { path: { type: "string" } } };
const read = { name: "read", description: "Reads.", parameters };
const call = { name: "read", arguments: '{"path":"a"}' };
const text = (value: string, type = "text") => [{ type, text: value }];

/** One conversation, as each API spells it. */
const REQUESTS = {
  "/v1/chat/completions": {
    messages: [
      { role: "system", content: "Be brief." },
      { role: "developer", content: text("Use tools.") },
      { role: "user", content: "讀取 a" },
      { role: "assistant", content: null, tool_calls: [{ id: "c1", type: "function", function: call }] },
      { role: "tool", tool_call_id: "c1", content: "text of a" },
    ],
    tools: [{ type: "function", function: read }],
  },
  "/v1/responses": {
    instructions: "Be brief.",
    input: [
      { type: "message", role: "developer", content: text("Use tools.", "input_text") },
      { type: "message", role: "user", content: text("讀取 a", "input_text") },
      { type: "reasoning", summary: [] },
      { type: "function_call", call_id: "c1", ...call },
      { type: "function_call_output", call_id: "c1", output: "text of a" },
    ],
    tools: [{ type: "function", ...read }, { type: "web_search" }],
  },
  "/v1/messages?beta=true": {
    system: [...text("Be brief."), ...text("Use tools.")],
    messages: [
      { role: "user", content: "讀取 a" },
      { role: "assistant", content: [{ type: "tool_use", id: "c1", name: "read", input: { path: "a" } }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "c1", content: text("text of a") }] },
    ],
    tools: [{ name: "read", description: "Reads.", input_schema: parameters }, { name: "web_search" }],
  },
};

async function setUp() {
  const usage = { calls: 1, promptTokens: 7, completionTokens: 3, cost: 0 };
  const respond = vi.fn<Respond>(async () => ({ text: "再讀一次", toolCalls: [{ id: "c2", ...call }], usage }));
  const relay = await startRelay(respond);
  onTestFinished(relay.close);
  const post = (path: string, body: unknown, key = relay.key) =>
    fetch(relay.origin + path, { method: "POST", headers: { "x-api-key": key }, body: JSON.stringify(body) });
  return { respond, post };
}

test.each(Object.entries(REQUESTS))("%s becomes the same chat request", async (path, body) => {
  const { respond, post } = await setUp();
  await post(path, body);
  expect(respond).toHaveBeenCalledWith(
    [
      { role: "system", content: "Be brief.\n\nUse tools." },
      { role: "user", content: "讀取 a" },
      { role: "assistant", content: "", toolCalls: [{ id: "c1", ...call }] },
      { role: "tool", toolCallId: "c1", content: "text of a" },
    ],
    [read],
  );
});

test.each([
  ["/v1/chat/completions", /"delta":.*再讀一次.*"id":"c2".*"finish_reason":"tool_calls".*data: \[DONE\]\n\n$/s],
  ["/v1/responses", /output_item\.done.*再讀一次.*output_item\.done.*"call_id":"c2".*event: response\.completed/s],
  ["/v1/messages?beta=true", /^event: message_start.*再讀一次.*"id":"c2".*partial_json.*"tool_use".*message_stop/s],
] as const)("%s streams the text and the tool call", async (path, events) => {
  const { post } = await setUp();
  expect(await (await post(path, { ...REQUESTS[path], stream: true })).text()).toMatch(events);
});

test("nothing is spent on a wrong key, another path or a malformed request", async () => {
  const { respond, post } = await setUp();
  const body = REQUESTS["/v1/responses"];
  const replies = [post("/v1/responses", body, "wrong"), post("/v1/embeddings", body), post("/v1/messages", null)];
  expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([401, 404, 400]);
  expect(respond).not.toHaveBeenCalled();
});
