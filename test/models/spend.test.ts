import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { CapReached } from "../../src/core/errors.ts";
import { Budget, NO_USAGE } from "../../src/models/budget.ts";
import { chat, chats, inTurn, NOW, openSession, serve } from "./session.ts";

const engine = vi.hoisted(() => ({ opened: 0 }));
vi.mock("../../src/models/embedded/engine.ts", () => ({
  async openEmbeddedModel() {
    engine.opened++;
    const reply = { text: "local", toolCalls: [], cutOff: false, promptTokens: 3, completionTokens: 1 };
    return { complete: async () => reply, close: async () => {} };
  },
}));

const replyFiles = (cacheFolder: string) =>
  readdirSync(join(cacheFolder, "replies"))
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(cacheFolder, "replies", name));

test("no interleaving passes a cap, on a budget or its parent, and nothing that fits is refused", async () => {
  const call = fc.record({ child: fc.nat(1), worst: fc.nat(9), saved: fc.nat(9), ticks: fc.nat(3) });
  const property = fc.asyncProperty(fc.array(call, { maxLength: 30 }), async (calls) => {
    const parent = new Budget({ cost: 30, calls: 12 });
    const children = [0, 1].map(() => new Budget({ cost: 20, calls: 8 }, parent));
    const spend = async ({ child, worst, saved, ticks }: (typeof calls)[number], index: number) => {
      const fits = ({ paid, cap }: Budget) => paid.calls < cap.calls && Number(paid.cost) + worst <= cap.cost;
      const settle = await children[child].reserve(worst).catch((error) => {
        expect(error).toBeInstanceOf(CapReached);
        expect([children[child], parent].every(fits)).toBe(false);
      });
      for (let n = 0; n < ticks; n++) await tick();
      settle?.({ ...NO_USAGE, calls: 1, cost: Math.max(0, worst - saved) }, `${index}`);
    };
    await Promise.all(calls.map(spend));
    for (const { paid, cap } of [parent, ...children]) {
      expect(paid.cost).toBeLessThanOrEqual(cap.cost);
      expect(paid.calls).toBeLessThanOrEqual(cap.calls);
    }
  });
  await fc.assert(property, { seed: 1 });
});

test("the call cap counts failed requests that could be billed", async () => {
  const { model, requests } = await serve(({ user }) => (user === "task 1" ? { status: 500, headers: NOW } : "ok"), {
    cap: { calls: 10 },
  });
  await Promise.allSettled(chats(40).map(model));
  expect(requests).toHaveLength(10);
});

test.each([
  ["listed", [{ id: "m", pricing: { prompt: "0", completion: "0.0001" } }], undefined, 5],
  // With no rate a token, twice the dearest call is reserved.
  ["only reported", undefined, 0.01, 4],
])("the cost cap holds with calls in flight when the price is %s", async (_, models, cost, calls) => {
  const reply = { text: "ok", cost, usage: { prompt_tokens: 2, completion_tokens: 100 } };
  const { model, requests, budget } = await serve(() => reply, { cap: { cost: 0.055 }, models });
  await expect(Promise.all(chats(40).map(model))).rejects.toBeInstanceOf(CapReached);
  expect(requests).toHaveLength(calls);
  expect(budget.paid.cost).toBeCloseTo(0.01 * calls);
});

test("a repeat sends nothing, uses the same, and stops at the same cap", async () => {
  const cap = { calls: 15 };
  const first = await serve(({ user }) => ({ text: user, cost: 2 ** -10 }), { cap });
  const run = ({ model }: Pick<typeof first, "model">) => Promise.allSettled(chats(20).map(model));
  const replies = await run(first);
  const again = await first.reopen({ cap });
  expect(await run(again)).toEqual(replies);
  expect(await again.model(chat("task 0"))).toMatchObject({ text: "task 0" });
  expect(first.requests).toHaveLength(15);
  expect(again.budget.used).toEqual(first.budget.used);
  expect(again.budget.paid).toEqual(NO_USAGE);
});

test("equal requests share one call, and any difference is another", async () => {
  const { model, requests, budget } = await serve(() => "ok");
  const tools = [{ name: "t", description: "", parameters: {} }];
  const variants = [{}, {}, { sample: "1" }, { temperature: 0 }, { maxTokens: 9 }, { schema: {} }, { tools }];
  await Promise.all(variants.map((variant) => model(chat("a", variant))));
  expect([requests.length, budget.used.calls]).toEqual([6, 6]);
});

test("another budget's cap does not fail a shared request", async () => {
  const { connection, model } = await serve(() => "ok");
  const spent = connection.models(new Budget({ cost: 1, calls: 0 })).eval;
  const results = await Promise.allSettled([spent(chat("a")), model(chat("a"))]);
  expect(results.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
});

test("a reply is on disk, in a private folder, when it is returned; failures and damaged entries are redrawn", async () => {
  const { model, cacheFolder, reopen, requests } = await serve(inTurn<object>({ status: 402 }, { text: "ok" }));
  await expect(model(chat("a"))).rejects.toThrow(/credit/);
  await (await reopen()).model(chat("a"));
  const [file] = replyFiles(cacheFolder);
  expect(readFileSync(join(cacheFolder, ".gitignore"), "utf8")).toBe("*\n");
  if (process.platform !== "win32") expect(statSync(join(file, "..")).mode & 0o077).toBe(0);
  writeFileSync(file, '{"text":"o');
  expect((await (await reopen()).model(chat("a"))).text).toBe("ok");
  expect(requests).toHaveLength(3);
});

test("a crash at any moment would lose no more replies than the concurrency", async () => {
  const unsaved: number[] = [];
  const { model, cacheFolder } = await serve(
    () => {
      unsaved.push(unsaved.length + 1 - replyFiles(cacheFolder).length);
      return "ok";
    },
    { concurrency: 4 },
  );
  await Promise.all(chats(100).map(model));
  expect(Math.max(...unsaved)).toBeLessThanOrEqual(4);
});

test("credentials in a reply stay off the disk, and other text is untouched", async () => {
  const token = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0xL2nR5"}`;
  const { model, cacheFolder } = await serve(({ user }) => user);
  expect((await model(chat(`Use ${token}`))).text).not.toContain(token);
  expect(readFileSync(replyFiles(cacheFolder)[0], "utf8")).not.toContain(token);
  expect((await model(chat("Mail sales@acme.io"))).text).toBe("Mail sales@acme.io");
});

test("replies that no run has read for months are pruned", async () => {
  const { model, cacheFolder, reopen } = await serve(({ user }) => user);
  await Promise.all(chats(3).map(model));
  for (const file of replyFiles(cacheFolder)) utimesSync(file, 1e9, 1e9);
  const later = await reopen();
  await later.model(chat("task 1"));
  await later.connection.close();
  expect(replyFiles(cacheFolder).map((file) => JSON.parse(readFileSync(file, "utf8")).text)).toEqual(["task 1"]);
});

test("local and remote roles mix, and a cached local run never loads the model", async () => {
  const { url, requests } = await serve(() => "remote");
  const settings = { baseUrl: url, model: "m", evalModel: "local" };
  const { models, budget, cacheFolder } = await openSession(settings);
  const replies = await Promise.all([models.eval(chat("a")), models.judge(chat("a"))]);
  expect(replies.map(({ text }) => text)).toEqual(["local", "remote"]);
  expect((await (await openSession({ model: "local" }, { cacheFolder })).model(chat("a"))).usage.cost).toBe(0);
  expect([engine.opened, requests.length, budget.used.calls]).toEqual([1, 1, 2]);
});
