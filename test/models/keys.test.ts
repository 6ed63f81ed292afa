import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { UsageError } from "../../src/core/errors.ts";
import { endpointAt, findKey } from "../../src/models/endpoint.ts";
import { knownPrices } from "../../src/models/prices.ts";
import { hasProvider, modelIds } from "../../src/models/settings.ts";
import { tempFolder } from "../support/folders.ts";
import { chat, openSession, serve } from "./session.ts";

const OPENROUTER = endpointAt(undefined);
const OPENAI = endpointAt("https://api.openai.com");
const OTHER = endpointAt("http://localhost:8080/v1");
const keyFile = (content: string | Uint8Array) => join(tempFolder({ keys: content }), "keys");

beforeEach(() => {
  for (const name of ["OPENROUTER_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL", "EVOLVE_SKILL_API_KEY"]) {
    vi.stubEnv(name, undefined);
  }
});
afterEach(() => vi.unstubAllEnvs());

test("each key goes only to its own provider", async () => {
  vi.stubEnv("OPENROUTER_API_KEY", "router");
  vi.stubEnv("OPENAI_API_KEY", "openai");
  const keys = () => Promise.all([OPENROUTER, OPENAI, OTHER].map((endpoint) => findKey(endpoint, undefined)));
  expect(await keys()).toEqual(["router", "openai", undefined]);
  vi.stubEnv("OPENAI_BASE_URL", OTHER.url);
  expect(await keys()).toEqual(["router", undefined, "openai"]);
  vi.stubEnv("EVOLVE_SKILL_API_KEY", "own");
  expect(await keys()).toEqual(["router", undefined, "own"]);
  expect(endpointAt("http://openrouter.ai/api/v1").kind).toBe("other");
});

test("nothing from OPENAI_* variables reaches another server", async () => {
  for (const name of ["OPENROUTER_API_KEY", "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_ADMIN_KEY"]) {
    vi.stubEnv(name, "private");
  }
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-token: private");
  const { model, requests } = await serve(() => "hi");
  await model(chat("a"));
  expect(JSON.stringify(requests)).not.toContain("private");
  expect(requests[0].headers.authorization).toBeUndefined();
});

test("a key that the server echoes stays out of the error", async () => {
  vi.stubEnv("EVOLVE_SKILL_API_KEY", "my-own-key-123");
  const { model } = await serve(({ headers }) => ({ status: 401, text: `Bad \u001b[31m${headers.authorization}` }));
  const error = await model(chat("a")).catch((error) => error);
  expect(error.message).toMatch(/Bad \[31mBearer \[key\]$/);
  expect(error.hint).toContain("EVOLVE_SKILL_API_KEY");
});

test.each([
  "abc123",
  "\uFEFFabc123\r\n",
  '# my key\n"abc123"\n\n',
  "OPENROUTER_API_KEY=abc123",
  "OTHER=1\r\nexport OPENROUTER_API_KEY='abc123' # work\r\n",
  'OPENROUTER_API_KEY = "abc123"',
  "OPENROUTER_API_KEY: abc123",
  Buffer.from("\uFEFFOPENROUTER_API_KEY=abc123\r\n", "utf16le"),
])("reads the key file %j", async (content) => {
  vi.stubEnv("OPENROUTER_API_KEY", "from-environment");
  expect(await findKey(OPENROUTER, keyFile(content))).toBe("abc123");
});

test("a key file's keys for other providers are not sent", async () => {
  expect(await findKey(OTHER, keyFile("OPENROUTER_API_KEY=a\nOPENAI_API_KEY=b"))).toBeUndefined();
  expect(await findKey(OTHER, keyFile("sk-or-v1-abc"))).toBeUndefined();
  expect(await findKey(OPENROUTER, keyFile("sk-proj-abc"))).toBeUndefined();
  expect(await findKey(OPENROUTER, keyFile("OPENROUTER_API_KEY=\n"))).toBeUndefined();
});

test.each(["", "my key is hunter2", "OPENROUTER_API_KEY=“hunter2”"])("refuses the key file %j", async (content) => {
  const error = await findKey(OPENROUTER, keyFile(content)).catch((error) => error);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message + error.hint).not.toContain("hunter2");
});

test("with no key, the error names the ways to get going", async () => {
  const error = await openSession({}).catch((error) => error);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.hint).toMatch(/OPENROUTER_API_KEY.*--model local.*--base-url.*--dry-run/s);
  const settings = [{}, { evalModel: "local" }, { model: "local" }, { baseUrl: OTHER.url }];
  expect(await Promise.all(settings.map(hasProvider))).toEqual([false, false, true, true]);
});

test("base URLs are taken as people paste them", () => {
  for (const tail of ["/", "/chat/completions", " "]) expect(endpointAt(OTHER.url + tail)).toEqual(OTHER);
  for (const bad of ["localhost:8080", "", "http://me:pw@localhost/v1"]) {
    expect(() => endpointAt(bad)).toThrow(UsageError);
  }
});

test("model ids lose only LiteLLM's prefix, and the default judge is of another family", () => {
  const ids = modelIds({ model: "openrouter/auto", evalModel: "openrouter/a/b:nitro" });
  expect(ids).toEqual({
    optimizer: "openrouter/auto",
    judge: "openrouter/auto",
    eval: "a/b:nitro",
    writer: "a/b:nitro",
  });
  expect(modelIds({}).judge).toMatch(/^anthropic\//);
  expect(modelIds({ evalModel: "anthropic/any" }).judge).toMatch(/^openai\//);
});

test("the defaults have shipped prices, local is free, and another server's price is unknown", async () => {
  for (const settings of [{}, { baseUrl: OPENAI.url }]) {
    for (const price of Object.values(await knownPrices(settings, tempFolder())))
      expect(price?.prompt).toBeGreaterThan(0);
  }
  const mixed = await knownPrices({ baseUrl: OTHER.url, evalModel: "local" }, tempFolder());
  expect(mixed).toMatchObject({ eval: { prompt: 0, completion: 0 }, judge: null });
});
