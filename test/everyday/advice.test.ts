import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { causeIn } from "../../src/memory/everyday/causes.ts";
import { tallyOf } from "../../src/memory/everyday/tally-index.ts";
import { isUrgent } from "../../src/memory/everyday/urgency.ts";
import { insightsFor } from "../../src/pipeline/everyday/advise.ts";
import { memory } from "./support.ts";

describe("approaches", () => {
  it.each([
    ["f", ""],
    ["ff", "avoid"],
    ["ss", "recommend"],
    ["fsf", "avoid"],
    ["ssf", "recommend"],
    ["sssff", "avoid"],
    ["fffss", "recommend"],
    ["fsfs", ""],
  ])("after %s the verdict is '%s'", async (tries, verdict) => {
    const { record, advise } = memory();
    for (const each of tries) await record(each === "s" ? "success" : "failure", { approach: "scrape" });
    const { avoid, recommend } = await advise();
    expect({ avoid, recommend }).toEqual({ avoid: [], recommend: [], ...(verdict && { [verdict]: ["scrape"] }) });
  });

  it("takes respellings for one approach, and keeps other approaches apart", async () => {
    const { record, advise } = memory();
    for (const approach of ["Use  the ＲＳＳ feed.", "use the rss feed", "use C", "use C++"])
      await record("success", { approach });
    expect((await advise()).recommend).toEqual(["use the rss feed"]);
  });

  it("keeps a repeated approach among thousands that were tried once", async () => {
    const { earlier, advise } = memory();
    earlier(2, 2, { approach: "scrape" });
    for (let index = 0; index < 1000; index++) earlier(1, 1, { approach: `once ${index}` });
    expect((await advise()).avoid).toEqual(["scrape"]);
  });
});

describe("tiers", () => {
  it("gives hot advice always, warm when relevant and cold on request", async () => {
    const { earlier, advise } = memory();
    earlier(200, 2, { approach: "ancient pdf parser" });
    earlier(60, 2, { approach: "raw pdf text" });
    earlier(60, 5, { approach: "much used" });
    earlier(1, 2, { approach: "fresh" });
    expect(await advise()).toMatchObject({ avoid: ["fresh", "much used"], more: 2 });
    expect((await advise({ for: "Summarise these PDFs" })).avoid).toEqual(["fresh", "much used", "raw pdf text"]);
    expect((await advise({ all: true })).avoid).toHaveLength(4);
  });

  it("stays short, and matches Chinese", async () => {
    const { earlier, advise } = memory();
    earlier(20, 2, { approach: "直接抓取网页" });
    for (let index = 0; index < 9; index++) earlier(1, 2, { approach: `way ${index}` });
    expect((await advise()).avoid).toHaveLength(5);
    expect((await advise({ for: "总结这个网页" })).avoid.at(-1)).toBe("直接抓取网页");
  });
});

describe("causes", () => {
  it.each([
    ["didn't verify the totals", "too little verification"],
    ["没有检查就提交了", "too little verification"],
    ["output was a table, not JSON", "wrong format"],
    ["格式不對", "wrong format"],
    ["misunderstood what the user wanted", "misread request"],
    ["理解错了需求", "misread request"],
    ["the API returned 503", "tool failure"],
    ["接口调用失败", "tool failure"],
    ["took too long", "too slow"],
    ["太慢了", "too slow"],
    ["forgot the source links", "something left out"],
    ["這是昨天的新聞", "stale information"],
    ["the total is wrong", "wrong result"],
    ["wrote 500 words about information", undefined],
  ])("%s: %s", (text, cause) => expect(causeIn(text)).toBe(cause));

  it("makes an insight of the third, from records and corrections alike", async () => {
    const { record, advise } = memory();
    await record("failure", { note: "wrong format" });
    await record("success", { note: "the format was right" });
    await record("success", { note: "格式错误", score: 0.3 });
    expect((await advise()).insights).toEqual([]);
    await record("correction", { note: "No tables, please" });
    expect((await advise()).insights).toEqual([expect.stringMatching(/^wrong format \(3 times\): Keep/)]);
  });

  it("steers the proposer with fixed words, unless the tasks are private too, and never with a correction", async () => {
    const { record, workspace } = memory();
    for (let time = 0; time < 3; time++) await record("failure", { note: "zanzibar format", approach: "tanga" });
    for (let time = 0; time < 2; time++) await record("correction", { note: "No, the pemba format" });
    const told = async (privateTasks: boolean) => (await insightsFor(workspace, "Digest", { privateTasks })).join();
    expect(await told(false)).toContain("wrong format");
    expect(await told(false)).not.toMatch(/zanzibar|tanga|pemba/);
    expect(await told(true)).toMatch(/zanzibar.*tanga/);
    expect(await told(true)).not.toContain("pemba");
  });
});

describe("corrections", () => {
  it("change the advice at the second, and keep their words out of the journal", async () => {
    const { record, advise, text, root } = memory();
    await record("correction", { note: "No, you forgot the zanzibar links" });
    expect(await advise()).toEqual({ avoid: [], recommend: [], insights: [] });
    const { triggers } = await record("correction", { note: "The zanzibar links are missing" });
    expect(triggers.map(({ trigger }) => trigger)).toEqual(["repeated_correction"]);
    expect((await advise()).avoid).toEqual(['What drew this correction: "The zanzibar links are missing"']);
    expect(text()).not.toContain("zanzibar");
    rmSync(join(root, "evolution/private"), { recursive: true });
    expect((await advise()).avoid).toEqual(["What drew this correction: something left out"]);
  });

  it.each([
    ["How many times do I have to say it: no emoji", true],
    ["You deleted my notes", true],
    ["我說過幾次了，要附連結", true],
    ["Wrong, try again", false],
    ["不对，要附链接", false],
  ])("%s has high priority: %s", (text, urgent) => expect(isUrgent(text)).toBe(urgent));
});

describe("triggers", () => {
  const names = ({ triggers }) => triggers.map(({ trigger }) => trigger);

  it("are reported by the record that trips them, and queued once", async () => {
    const { record, text } = memory();
    const tripped = [];
    for (const result of ["failure", "failure", "failure", "failure", "success"] as const)
      tripped.push(names(await record(result)));
    expect(tripped).toEqual([[], [], ["consecutive_failures"], ["consecutive_failures"], []]);
    expect(text().match(/"type":"trigger"/g)).toHaveLength(1);
  });

  it("cover slowness and low scores, and leave out the provider's outages", async () => {
    expect(names(await memory().record("success", { seconds: 200 }))).toEqual(["slow"]);
    expect(names(await memory().record("success", { score: 0.4 }))).toEqual(["low_quality"]);
    const { record } = memory();
    for (let time = 0; time < 3; time++) expect(names(await record("failure", { note: "API Error: 529" }))).toEqual([]);
  });
});

it("credits only a genome that was offered, and breeds after twenty such outcomes", async () => {
  const { record, advise, workspace } = memory();
  expect((await record("success")).genome).toBeNull();
  const offers = new Set();
  for (let time = 0; time < 20; time++) {
    const { genome } = await advise();
    offers.add(genome?.name);
    expect((await record("failure")).genome).toBe(genome?.name);
  }
  expect(offers.size).toBeGreaterThan(1);
  expect((await tallyOf(workspace, "digest")).population).toMatchObject({ generation: 1, outcomes: 0 });
});
