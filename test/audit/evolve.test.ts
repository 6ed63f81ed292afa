import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { worldHandler } from "../../bench/sim/roles.ts";
import { World } from "../../bench/sim/world.ts";
import { digest } from "../../src/core/hash.ts";
import { workspaceAt } from "../../src/core/workspace.ts";
import { readJournal } from "../../src/memory/journal.ts";
import { chat, SKILL, writer } from "../mining/support.ts";
import { edit, jsonl, obedient, RULE } from "../support/project.ts";
import type { Handler } from "../support/provider.ts";
import { writeChat, writeFile } from "../support/usage.ts";
import { byName, daysAgo, library, skillText } from "./library.ts";

/** Answers as `obedient` does, but leaves the requests that `holds` picks unanswered while `stuck.on`. */
function stalling(holds: (system: string, count: number) => boolean) {
  const { promise: reached, resolve } = withResolvers();
  const stuck = { on: true, reached };
  let count = 0;
  const handler: Handler = (request, response) => {
    if (!stuck.on || !holds(request.system, ++count)) return obedient()(request, response);
    resolve();
    return undefined;
  };
  return { stuck, handler };
}

function withResolvers() {
  let resolve = () => {};
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

test("it evolves the sick under one error rate, then pays nothing until there is news", async () => {
  const { audit, audited, upset, requests, run, home, pathOf } = await library(["memo", "note", "well", "owned"]);
  for (const name of ["memo", "note", "owned"]) upset(name);
  writeFile(join(home, ".claude/skills/.bundled_manifest"), "owned:abc\n");

  const { code, json } = await audit();
  expect(code).toBe(0);
  expect(byName(json.evolved, "outcome")).toEqual({ memo: "improved", note: "improved" });
  expect(byName(json.skills, "skipped").owned).toContain("its host owns it");
  expect(json.cost_usd).toBeCloseTo(requests.length * 0.001);
  expect(JSON.parse(readFileSync(join(json.evolved[0].folder, "metrics.json"), "utf8")).confidence).toBeCloseTo(0.975);
  expect(readFileSync(pathOf("memo"), "utf8")).toBe(skillText("memo"));
  expect((await run("status")).stdout).toMatch(/memo: improved 0.00 to 1.00[\s\S]*2 proposals to review/);

  const paid = requests.length;
  expect(byName((await audited()).skills, "skipped").memo).toContain("has not been reviewed");
  await run("status", "--dismiss", "memo");
  rmSync(byName(json.evolved, "folder").note, { recursive: true });
  const idle = await audited();
  expect(idle.proposals).toEqual([]);
  expect(byName(idle.skills, "skipped")).toMatchObject({
    memo: expect.stringContaining("no new evidence"),
    note: expect.stringContaining("no new evidence"),
  });
  expect(requests).toHaveLength(paid);

  upset("memo", 1, Date.now());
  expect(byName((await audited()).evolved, "outcome")).toEqual({ memo: "improved" });
});

test("a skill that fails stops no other, and sets the exit code", async () => {
  const { audit, upset, pathOf, home } = await library(["memo", "cursed", "garbled"], (request, response) =>
    request.system.includes("cursed") ? { status: 400, text: "No." } : obedient()(request, response),
  );
  for (const name of ["memo", "cursed", "garbled"]) upset(name);
  writeFileSync(join(pathOf("garbled"), "../evals/golden.jsonl"), Buffer.from([0xc3, 0x28]));
  const { code, json } = await audit();
  expect(byName(json.evolved, "outcome")).toEqual({ memo: "improved", cursed: "failed", garbled: "failed" });
  expect(byName(json.evolved, "error").garbled).toContain("not UTF-8");
  expect(code).toBe(1);
  expect((await readJournal(workspaceAt(home))).filter(({ type }) => type === "unfinished")).toMatchObject([
    { skill: "cursed", why: "ProviderError", baseline: digest(readFileSync(pathOf("cursed"), "utf8")) },
  ]);
});

test("a tight cap still gives every skill a verdict", async () => {
  const { audit, upset, requests } = await library(["memo", "note"]);
  for (const name of ["memo", "note"]) upset(name);
  const { code, json } = await audit("--max-cost", "0.15");
  expect(code).toBe(0);
  expect(json.evolved.map(({ folder }) => typeof folder)).toEqual(["string", "string"]);
  expect(requests.length).toBeLessThanOrEqual(150);
});

test("the lock holds while an audit runs; after kill -9 the next one resumes under the same cap", async () => {
  let noteCalls = 0;
  const { stuck, handler } = stalling((system) => system.includes("short note") && ++noteCalls > 30 && noteCalls < 34);
  const { audit, audited, start, upset, requests, home } = await library(["memo", "note"], handler);
  for (const name of ["memo", "note"]) upset(name);
  const first = start("--max-cost", "0.2");
  await stuck.reached;
  await expect
    .poll(() => readFileSync(join(home, "evolution/evolution_log.md"), "utf8"), { timeout: 90_000 })
    .toContain("memo");
  expect(await audit()).toMatchObject({ code: 1, stderr: expect.stringContaining("already running") });
  expect((await audit("--shard", "1/2")).code).toBe(1);

  first.child.kill("SIGKILL");
  await first.finished;
  stuck.on = false;
  const before = requests.length;
  const json = await audited("--max-cost", "0.2");
  expect(json).toMatchObject({ resumed: true, evolved: [{ outcome: "improved" }, { outcome: "improved" }] });
  expect(requests.slice(before).filter(({ system }) => system.includes("short memo"))).toEqual([]);
  expect(readdirSync(join(home, "output/memo"))).toHaveLength(1);
  expect(requests.length * 0.001).toBeLessThanOrEqual(Math.min(0.2, json.cost_usd) + 1e-9);
});

test("Ctrl-C exits 130 with no report, and the same command resumes", async () => {
  const { stuck, handler } = stalling((_, count) => count === 20);
  const { audited, start, upset, home } = await library(["memo"], handler);
  upset("memo");
  const first = start();
  await stuck.reached;
  first.child.kill("SIGINT");
  expect((await first.finished).code).toBe(130);
  expect(existsSync(join(home, "evolution/audits"))).toBe(false);
  expect(await audited()).toMatchObject({ resumed: true, evolved: [{ outcome: "improved" }] });
});

test("shards run side by side, and share the error rate", async () => {
  const { stuck, handler } = stalling((_, count) => count === 1);
  const names = ["memo", "note", "list", "card"];
  const { audit, start, upset } = await library(names, handler);
  for (const name of names) upset(name);
  const first = start("--shard", "1/2", "--top", "2");
  await stuck.reached;
  const { code, json } = await audit("--shard", "2/2", "--top", "2");
  expect(code).toBe(0);
  expect(JSON.parse(readFileSync(join(json.evolved[0].folder, "metrics.json"), "utf8")).confidence).toBeCloseTo(0.975);
  first.child.kill("SIGKILL");
});

test("without consent no conversation reaches the provider, and a worn holdout is replaced", async () => {
  const world = new World({ conventions: 6, known: 0, fixRate: 1, harmRate: 0 });
  const { audited, upset, requests, home, pathOf, run, events } = await library([], worldHandler(world));
  writeFile(pathOf("memo"), world.skill("memo"));
  for (const day of [1, 2, 3]) {
    writeChat(home, {
      skill: "memo",
      at: daysAgo(day),
      request: "About zanzibar",
      tools: [{ url: "https://zanzibar.example/", error: "zanzibar is down" }],
    });
  }
  for (let round = 0; round < 3; round++) {
    upset("memo", 2, Date.now());
    expect((await audited("--tasks", "20")).evolved).toMatchObject([
      { source: "synthetic", folder: expect.any(String) },
    ]);
    await run("status", "--dismiss", "memo");
  }
  expect(JSON.stringify(requests)).not.toContain("zanzibar");
  const [first, second, third] = events("run").map(({ tasks }) => tasks.holdout);
  expect(second).toEqual(first);
  expect(third.filter((task) => first.includes(task))).toEqual([]);

  upset("memo", 2, Date.now());
  expect((await audited()).skills[0].skipped).toContain("3 tries");
});

test("conversations are the source only when the user chose them", async () => {
  const [write, play] = [writer(), worldHandler(new World())];
  const { audited, home, requests } = await library([], (request) => {
    const fields = request.response_format?.json_schema.schema.properties;
    return !fields || fields.c1 || fields.edits ? play(request) : write(request);
  });
  writeFile(join(home, ".claude/skills/daily-news/SKILL.md"), SKILL);
  writeFile(join(home, "chats.jsonl"), jsonl(["a", "b", "c", "d"].map((id) => chat(id, "I said use zanzibar time."))));
  const flags = ["--sessions", "chats.jsonl", "--tasks", "20"];
  expect((await audited(...flags, "--dry-run")).evolved[0].source).toBe("synthetic");

  const json = await audited(...flags, "--eval-source", "sessiondb");
  expect(json.evolved).toMatchObject([{ source: "sessiondb", folder: expect.any(String) }]);
  expect(JSON.stringify(requests)).toContain("zanzibar");
  expect(readFileSync(join(home, "evolution/journal.jsonl"), "utf8")).not.toContain("zanzibar");
});

test("a merge is recorded once, and real use after it is reported", async () => {
  const { audited, upset, home, pathOf, events, requests, run } = await library(
    ["memo", "note", "card"],
    obedient(edit(RULE)),
  );
  for (const name of ["memo", "note", "card"]) {
    upset(name);
    writeChat(home, { skill: name, at: daysAgo(1) });
  }
  const folders = byName((await audited()).evolved, "folder");
  const evolved = readFileSync(join(folders.memo, "evolved.md"), "utf8");
  writeFileSync(pathOf("memo"), `${evolved}\nSign it.\n`.replaceAll("\n", "\r\n"));
  copyFileSync(join(folders.note, "evolved.md"), pathOf("note"));
  writeFileSync(pathOf("card"), skillText("card", "Write a long card."));
  expect((await run("status", "--json")).json.proposals).toMatchObject([{ name: "card", state: "stale" }]);
  rmSync(join(pathOf("card"), ".."), { recursive: true });

  const paid = requests.length;
  expect(byName((await audited()).follow_ups, "observation")).toEqual({
    memo: "too_few_uses",
    note: "too_few_uses",
  });
  expect(requests).toHaveLength(paid);

  for (let use = 0; use < 3; use++) writeChat(home, { skill: "memo", at: Date.now() + use });
  upset("note", 3, Date.now());
  utimesSync(pathOf("memo"), new Date(), new Date(Date.now() + 5000));
  const json = await audited("--max-calls", "60");
  expect(json.follow_ups).toMatchObject([
    {
      observation: "fell",
      before: { uses: 3, corrections: 2 },
      after: { uses: 3, corrections: 0 },
      corrections_not_recurred: 1,
    },
    { observation: "rose", corrections_not_recurred: 0 },
  ]);
  expect(json.summary).toContain(join(folders.note, "baseline.md"));
  expect(json.summary).not.toContain(join(folders.memo, "baseline.md"));
  expect(events("merge")).toHaveLength(2);
});
