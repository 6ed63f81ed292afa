import { HttpResponse, http } from "msw";
import { setupServer } from "msw/node";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { knownPrices } from "../../src/models/prices.ts";
import { modelIds } from "../../src/models/settings.ts";
import { completion, type SeenRequest } from "../support/provider.ts";
import { chat, chats, openSession } from "./session.ts";

const ROUTER = "https://openrouter.ai/api/v1";
const OPENAI = "https://api.openai.com/v1";
const ids = modelIds({});
const server = setupServer();
const reply = (more = {}) => HttpResponse.json({ ...completion({ text: "ok" }), ...more });

beforeAll(() => server.listen({ onUnhandledRequest: "error" }));
beforeEach(() => {
  vi.stubEnv("OPENROUTER_API_KEY", "router-key");
  vi.stubEnv("OPENAI_API_KEY", "openai-key");
  vi.stubEnv("OPENAI_BASE_URL", undefined);
});
afterEach(() => {
  server.resetHandlers();
  vi.unstubAllEnvs();
});
afterAll(() => server.close());

function mockHost(url: string, data: object[], answer: (body: SeenRequest) => Response = () => reply()) {
  const sent: SeenRequest[] = [];
  server.use(
    http.get(`${url}/models`, () => HttpResponse.json({ data })),
    http.get(`${url}/key`, () => HttpResponse.json({ data: {} })),
    http.post(`${url}/chat/completions`, async ({ request }) => {
      const body = (await request.json()) as SeenRequest;
      sent.push({ ...body, authorization: request.headers.get("authorization") });
      return answer(body);
    }),
  );
  return sent;
}

const catalogue = (changes: Record<string, object> = {}) =>
  [ids.optimizer, ids.eval, ids.judge].map((id) => ({
    id,
    pricing: { prompt: "0.000003", completion: "0.000007" },
    supported_parameters: ["max_tokens", "temperature", "reasoning", "response_format", "structured_outputs"],
    ...changes[id],
  }));

test("OpenRouter gets private routing, supported parameters only, and reasoning where it pays", async () => {
  const sent = mockHost(
    ROUTER,
    catalogue({ [ids.judge]: { supported_parameters: ["reasoning"], reasoning: { mandatory: true } } }),
  );
  const { models } = await openSession({});
  const messages = [{ role: "system" as const, content: "rule ".repeat(2000) }, ...chat("a").messages];
  for (const role of ["eval", "judge", "optimizer"] as const) await models[role](chat("", { messages }));
  const [answering, judging, proposing] = sent;
  expect(answering).toEqual({
    authorization: "Bearer router-key",
    model: ids.eval,
    messages,
    max_tokens: 100,
    temperature: 0.5,
    reasoning: { effort: "none" },
    provider: { data_collection: "deny" },
    plugins: [{ id: "context-compression", enabled: false }],
  });
  expect(judging).not.toHaveProperty("temperature");
  expect(judging).toMatchObject({ reasoning: { effort: "low" }, max_tokens: 4196 });
  expect(judging.messages[0].content).toMatchObject([{ cache_control: { type: "ephemeral" } }]);
  expect(proposing).toMatchObject({ messages, reasoning: { effort: "medium" }, max_tokens: 4196 });
});

test("calls stay on the first host, across a resume, and two hosts' replies are never mixed", async () => {
  let host = "First";
  const sent = mockHost(ROUTER, catalogue(), ({ provider }) => {
    const [wanted = host] = (provider as { order?: string[] }).order ?? [];
    if (wanted === host) return reply({ provider: host });
    return HttpResponse.json({ error: { message: "No endpoints found" } }, { status: 404 });
  });
  const { model, cacheFolder } = await openSession({});
  const resumed = async (content: string) => (await openSession({}, { cacheFolder })).model(chat(content));
  await Promise.all(chats(3).map(model));
  await resumed("task 0");
  await resumed("new");
  const pinned = { data_collection: "deny", order: ["First"], allow_fallbacks: false };
  expect(sent.slice(1).map(({ provider }) => provider)).toEqual([pinned, pinned, pinned]);

  host = "Second";
  await expect(resumed("newer")).rejects.toMatchObject({ hint: expect.stringContaining("First") });
  await resumed("newer");
  await resumed("task 0");
  expect(sent.at(-1)).toMatchObject({ messages: [{ content: "task 0" }], provider: { order: ["Second"] } });
});

test("a bad key, an unknown model and a withdrawn one stop the run before any spend", async () => {
  const sent = mockHost(ROUTER, catalogue({ [ids.judge]: { expiration_date: "2020-01-01" } }));
  await expect(openSession({})).rejects.toThrow(/withdrawn on 2020-01-01/);
  const slug = ids.eval.split("/")[1];
  await expect(openSession({ model: slug })).rejects.toMatchObject({ hint: expect.stringContaining(ids.eval) });
  server.use(http.get(`${ROUTER}/key`, () => HttpResponse.json({ error: { message: "No user" } }, { status: 401 })));
  await expect(openSession({ model: ids.eval })).rejects.toThrow(/valid API key/);
  expect(sent).toEqual([]);
});

test("a variant takes its base model's price and expiry, and the price is kept for dry runs", async () => {
  const soon = new Date(Date.now() + 5 * 86_400_000).toISOString();
  mockHost(ROUTER, catalogue({ [ids.eval]: { expiration_date: soon } }));
  const settings = { model: `openrouter/${ids.eval}:nitro` };
  const { events, cacheFolder } = await openSession(settings);
  expect(events).toMatchObject([{ message: expect.stringContaining("will be withdrawn") }]);
  expect((await knownPrices(settings, cacheFolder)).eval).toEqual({ prompt: 0.000003, completion: 0.000007 });
});

test("the cost with the user's own upstream key includes the upstream's bill", async () => {
  const usage = { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 0.5 } };
  mockHost(ROUTER, catalogue(), () => reply({ usage }));
  expect((await (await openSession({})).model(chat("a"))).usage.cost).toBe(0.75);
});

test("OpenAI gets its own key and field names, and room to reason when that cannot be turned off", async () => {
  const { eval: id } = modelIds({ baseUrl: OPENAI });
  const error = { message: "Unsupported value", param: "reasoning_effort" };
  const sent = mockHost(OPENAI, [{ id }], (body) =>
    body.reasoning_effort ? HttpResponse.json({ error }, { status: 400 }) : reply(),
  );
  const { model } = await openSession({ baseUrl: OPENAI, model: id });
  expect((await model(chat("a"))).usage.cost).toBeGreaterThan(0);
  const common = { authorization: "Bearer openai-key", model: id, messages: chat("a").messages, temperature: 0.5 };
  expect(sent).toEqual([
    { ...common, max_completion_tokens: 100, reasoning_effort: "none" },
    { ...common, max_completion_tokens: 4196 },
  ]);
});
