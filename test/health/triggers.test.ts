import { expect, test } from "vitest";
import { DAY } from "../../src/core/time.ts";
import { assess, type Facts } from "../../src/health/assess.ts";
import { isOutageText, isSilent, resultFlaw } from "../../src/health/results.ts";
import { THRESHOLDS } from "../../src/health/thresholds.ts";
import type { Use } from "../../src/health/use.ts";

const NOW = new Date(2027, 5, 30, 12).getTime();
const FEED = "https://example.com/feed";
const use = (daysAgo: number, more: Partial<Use> = {}): Use => ({
  at: NOW - daysAgo * DAY,
  outcome: "completed",
  tools: [],
  ...more,
});
const failed = (daysAgo: number) => use(daysAgo, { outcome: "failed", error: "failed" });
const silent = (daysAgo: number, job = "a") => use(daysAgo, { job, silent: true });
const fetched = (daysAgo: number, url: string, error?: string) =>
  use(daysAgo, { tools: [{ name: "fetch", url, error }] });
const corrected = (...corrections: string[]) => [
  ...corrections.map((correction) => use(2, { correction })),
  ...Array.from({ length: 10 }, () => use(1)),
];

const health = (uses: Use[], more: Partial<Facts> = {}) =>
  assess(
    { text: `Read ${FEED}.`, uses, recordsStart: NOW - 10 * DAY, faults: [], twins: [], ...more },
    { now: NOW, from: NOW - 7 * DAY },
    THRESHOLDS,
  );

test.for<[string, Use[], string[], Partial<Facts>?]>([
  ["a weekly job's third failure", [failed(15), failed(8), failed(1)], ["consecutive_failures"]],
  [
    "failures either side of an outage",
    [failed(4), failed(3), use(2, { outcome: "outage" }), failed(1)],
    ["consecutive_failures"],
  ],
  ["failures and then a success", [failed(4), failed(3), failed(2), use(1)], []],
  ["failures before the window", [failed(12), failed(11), failed(10)], []],
  ["failures before a merge", [failed(4), failed(3), failed(1)], [], { mergedAt: NOW - 2 * DAY }],
  ["its only use, slow", [use(1, { seconds: 181 })], ["slow"]],
  [
    "a slow use after quick weeks",
    [use(15, { seconds: 9 }), use(8, { seconds: 9 }), use(1, { seconds: 900 })],
    ["slow"],
  ],
  ["exactly 180 s", [use(1, { seconds: 180 })], []],
  ["a low recorded score", [], ["low_quality"], { scored: { at: NOW - DAY, score: 0.4 } }],
  ["an old low score", [], [], { scored: { at: NOW - 9 * DAY, score: 0.4 } }],
  [
    "one complaint in other words",
    corrected("No, add the source links.", "You forgot the link again"),
    ["repeated_correction"],
  ],
  ["one complaint in Chinese", corrected("格式不對，請改成條列式。", "我說過要條列式"), ["repeated_correction"]],
  ["two unrelated complaints", corrected("No, that's the wrong date.", "No, that's too formal."), []],
  ["three silent days", [silent(3), silent(2), silent(1)], ["silent"]],
  ["three silent runs in a day", [silent(1.02), silent(1.01), silent(1)], []],
  ["three jobs, each silent once", [silent(3, "a"), silent(2, "b"), silent(1, "c")], []],
  ["a job that spoke again", [silent(4), silent(3), silent(2), use(1, { job: "a" })], []],
  [
    "a link that keeps failing",
    [3, 2, 1].map((day) => fetched(day, `http://www.example.com/feed?d=${day}`, "failed")),
    ["dead_source"],
  ],
  ["a link that came back", [...[4, 3, 2].map((day) => fetched(day, FEED, "failed")), fetched(1, FEED)], []],
  ["another page of that site", [3, 2, 1].map((day) => fetched(day, `${FEED}back`, "failed")), []],
  ["three different statuses", [404, 500, 503].map((status) => fetched(1, "", `HTTP ${status}`)), []],
  [
    "one error with new ids",
    ["a1b2c3d4", "99ffee00", "12345678"].map((id) => fetched(1, "", `job ${id} not found`)),
    ["repeated_error"],
  ],
  ["last used 29 days ago", [use(29)], []],
  ["last used 31 days ago", [use(31)], ["unused"]],
  ["never used, in ten days of records", [], []],
  ["never used, in a month of records", [], ["unused"], { recordsStart: NOW - 29 * DAY }],
])("%s", ([, uses, triggers, more]) => {
  expect(health(uses, more).findings.map(({ trigger }) => trigger)).toEqual(triggers);
});

test.for<[number[], string]>([
  [[900, 9, 9], "watch"],
  [[9, 9, 9, 900, 900], "sick"],
  [[9, 9, 9, 9, 9, 900, 900], "watch"],
])("uses of %j seconds: %s", ([times, status]) => {
  expect(health(times.map((seconds) => use(1, { seconds })))).toMatchObject({
    status,
    findings: [{ trigger: "slow" }],
  });
});

test("rates leave out outages, and a poor rate is never healthy", () => {
  const earlier = [use(10), use(9), use(8)];
  const detour = use(3, { tools: [{ name: "fetch", error: "failed" }, { name: "search" }] });
  expect(
    health([...earlier, failed(5), use(4, { correction: "No." }), detour, use(2), use(1, { outcome: "outage" })]),
  ).toMatchObject({
    status: "watch",
    trend: "worse",
    figures: { uses: 5, outages: 1, corrections: 1, completion_rate: 0.75, effective_rate: 0.5, fallback_rate: 0.25 },
  });
  expect(health([use(2), use(1)])).toMatchObject({ status: "unknown", figures: { completion_rate: null } });
});

test("results are read for what they plainly are", () => {
  expect(["", "(empty)"].map(resultFlaw)).toEqual(["empty", "empty"]);
  for (const answer of ['<tool_call>{"name": "x"}', '{"items": [{"title": "A"},', "[object Object]"])
    expect(resultFlaw(answer)).toBe("malformed");
  for (const answer of ['{"items": []}', "[SILENT]", "null results were dropped"])
    expect(resultFlaw(answer)).toBeUndefined();
  expect(["[silent] nothing new", "Checked.\nNO_REPLY", "Silent films are back"].map(isSilent)).toEqual([
    true,
    true,
    false,
  ]);
  expect(["API call failed after 3 retries: 503", "HTTP 429 from https://openai.com/blog"].map(isOutageText)).toEqual([
    true,
    false,
  ]);
});
