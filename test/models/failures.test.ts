import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { CallFailed, ProviderError } from "../../src/core/errors.ts";
import { retryDelay } from "../../src/models/remote/retry.ts";
import { startProvider } from "../support/provider.ts";
import { chat, chats, inTurn, NOW, openSession, serve } from "./session.ts";

afterEach(() => vi.unstubAllEnvs());

const failing = (status: number, error: unknown) => ({ status, body: { error }, headers: NOW });

test.each([
  ["a 500", { status: 500 }],
  ["a 429", { status: 429 }],
  ["the in-flight 402", failing(402, { metadata: { limit_source: "openrouter_in_flight_budget" } })],
  ["an error inside a 200", failing(200, { code: 502, message: "Host down" })],
  ["a retryable availability error", failing(404, { availability: { retryable: true } })],
  ["partial text that ends in an error", { text: "half", finishReason: "error" }],
  ["a blank body", { body: "\n\n" }],
  ["an empty reply", { text: "" }],
])("retries %s", async (_, first) => {
  const { model, requests } = await serve(inTurn({ headers: NOW, ...first }, { text: "whole" }));
  expect((await model(chat("a"))).text).toBe("whole");
  expect(requests).toHaveLength(2);
});

test.each([
  [{ status: 401 }, /API key/],
  [{ status: 402, text: "can only afford 12" }, /credit.*afford 12/],
  [failing(429, { type: "insufficient_quota" }), /credit/],
  [failing(429, { message: "free-models-per-day" }), /allowance/],
  [failing(200, { code: 401 }), /API key/],
  [failing(404, "model 'm' not found"), /cannot serve m.*not found/],
  [{ status: 400, body: { detail: "m does not support tools" } }, /cannot call tools/],
  [{ status: 429, headers: { "retry-after": "3600" } }, /limiting/],
  [{ status: 307, headers: { location: "/elsewhere" } }, /307/],
])("%j ends the run after one request", async (reply, message) => {
  const { model, requests } = await serve(() => reply);
  const errors = await Promise.all(chats(50).map((request) => model(request).catch((error) => error)));
  expect(errors.every((error) => error instanceof ProviderError)).toBe(true);
  expect(errors[0].message).toMatch(message);
  expect(requests).toHaveLength(1);
});

test.each([
  [{ status: 500, headers: NOW }, "provider"],
  [{ status: 400 }, "provider"],
  [failing(400, { type: "exceed_context_size_error" }), "too-long"],
  [failing(403, { metadata: { reasons: ["violence"] } }), "refused"],
  [{ text: "I", finishReason: "content_filter" }, "refused"],
])("%j on one prompt fails that call alone, even the first", async (reply, reason) => {
  const { model } = await serve(({ user }) => (user === "task 0" ? reply : "fine"));
  const [bad, ...rest] = await Promise.all(chats(5).map((request) => model(request).catch((error) => error)));
  expect(bad).toBeInstanceOf(CallFailed);
  expect(bad.reason).toBe(reason);
  expect(rest.map(({ text }) => text)).toEqual(["fine", "fine", "fine", "fine"]);
});

test.each([0, 30])("an outage after %i calls ends the run without retrying every call", async (good) => {
  let served = 0;
  const { model, requests } = await serve(() => (served++ < good ? "ok" : { status: 500, headers: NOW }));
  const results = await Promise.all(chats(300).map((request) => model(request).catch((error) => error)));
  expect(results.filter((result) => result instanceof ProviderError)).toHaveLength(300 - good);
  expect(requests.length).toBeLessThanOrEqual(good + 8 * 6 + 1);
});

test("a server that fails every real prompt ends the run, though it passes the health check", async () => {
  const { model, requests } = await serve(({ user }) => (user.startsWith("task") ? { status: 400 } : "OK"));
  await expect(Promise.any(chats(100).map(model))).rejects.toSatisfy(
    ({ errors }) => errors.at(-1) instanceof ProviderError,
  );
  expect(requests.length).toBeLessThan(10);
});

test("a refused connection ends the run and costs nothing", async () => {
  const gone = await startProvider(() => "never");
  await gone.close();
  const { model, budget } = await openSession({ baseUrl: gone.url, model: "m" });
  await expect(Promise.all(chats(50).map(model))).rejects.toThrow(/Cannot reach.*ECONNREFUSED/);
  expect(budget.paid.calls).toBe(0);
});

test("the deadline covers the body, and the abandoned call counts as paid", async () => {
  vi.stubEnv("EVOLVE_SKILL_TIMEOUT", "1");
  const { model, budget, requests } = await serve((_, response) => {
    if (requests.length > 1) return "late";
    response.writeHead(200).write("\n");
  });
  expect((await model(chat("a"))).text).toBe("late");
  expect([budget.used.calls, budget.paid.calls]).toEqual([1, requests.length]);
});

test("waits as long as Retry-After says, and gives up on a limit that never lifts", () => {
  const fault = { kind: "rate-limit", detail: "", billing: "none", retryAfterMs: 90_000 } as const;
  expect(retryDelay(fault, { faults: [fault], stalledMs: 0, hasWorked: true })).toBe(90_000);
  expect(retryDelay(fault, { faults: [fault, fault], stalledMs: 90_000, hasWorked: true })).toBeUndefined();
});

test("an abort ends calls that are in flight, waiting to retry, or queued", async () => {
  const stop = new AbortController();
  const { model, requests, events } = await serve(
    inTurn<object | undefined>({ text: "ok" }, undefined, { status: 429, headers: { "retry-after": "200" } }),
    { signal: stop.signal, concurrency: 2 },
  );
  const results = Promise.all(chats(20).map((request) => model(request).catch((error) => error)));
  await vi.waitUntil(() => events.length > 0, { timeout: 20_000 });
  stop.abort(new Error("Ctrl-C"));
  expect((await results).filter((result) => result === stop.signal.reason)).toHaveLength(19);
  expect(requests).toHaveLength(3);
  expect(events).toMatchObject([{ message: expect.stringContaining("Waiting 200 s") }]);
});

test("one call succeeds before others start, and concurrency falls to what the server allows", async () => {
  let active = 0;
  const widths: number[] = [];
  const { model, budget } = await serve(async () => {
    widths.push(active + 1);
    if (active >= 2) return { status: 429, headers: NOW };
    active++;
    await sleep(20);
    active--;
    return "ok";
  });
  await Promise.all(chats(60).map(model));
  expect(widths.slice(0, 2)).toEqual([1, 1]);
  expect(widths).toContain(3);
  expect(widths.length).toBeLessThan(90);
  expect(budget.paid.calls).toBe(60);
});
