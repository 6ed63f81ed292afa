import { expect, test } from "vitest";
import { patchFor } from "../../src/reports/changed-files.ts";
import { savingAccount } from "../../src/reports/goals/saving.ts";
import { runPage } from "../../src/reports/html/run-page.ts";
import type { RunRecord } from "../../src/reports/run-record.ts";
import { runReport } from "../../src/reports/run-report.ts";
import { edit } from "../support/project.ts";
import { graded, sampleRun, skillAt } from "./sample-run.ts";

const skill = skillAt("/skills/notes/SKILL.md", "# Notes\n\nWrite a note.\n", { "scripts/run.py": "print(1)\n" });
const criteria = ["short", "polite"].map((id) => ({ id, text: `It is ${id}` }));
const taskAt = (at: number) => ({ id: `t${at}`, task_input: `Request ${at}.`, source: "golden", criteria });
const pageOf = (record: RunRecord) => runPage(record, patchFor(record).patch);
const matches = (page: string, pattern: RegExp) => [...page.matchAll(pattern)].map(([, found]) => found);

/** For each task, how many criteria it met before and after. */
function runWith(met: number[][], answer = "A note.", edits = [edit("Be short.", "", ["short"])]) {
  const tasks = met.map((_, at) => taskAt(at));
  const arm = (side: number) => tasks.map((task, at) => graded(task, answer, (index) => index < met[at][side]));
  return sampleRun(skill, edits, arm(0), arm(1));
}

test("regressions come first, from the worst, and the grid's columns follow them", () => {
  const page = pageOf(
    runWith([
      [1, 1],
      [0, 2],
      [2, 1],
      [2, 0],
      [1, 2],
    ]),
  );
  expect(matches(page, /class="request"><bdi>Request (\d)/g)).toEqual(["3", "2", "1", "4", "0"]);
  const rows = matches(page, /<th scope="row">(.*?)<\/tr>/gs).map((row) =>
    row.replace(/<.*?>/g, "").replace("\n", " ").trim(),
  );
  expect(rows).toEqual(["It is short met 4 of 5 → 4 of 5 ▼·▲··", "It is polite met 2 of 5 → 2 of 5 ▼▼▲▲×"]);
});

test("a changed script comes straight after the verdict, with its hidden characters shown", () => {
  const script = { ...edit("print(2) # \u202eevil", "print(1)"), file: "scripts/run.py" };
  const page = pageOf(runWith([[0, 2]], "A note.", [edit("Be short."), script]));
  expect(matches(page, /<section id="(\w+)"/g)).toEqual(["code", "change", "answers", "holdout", "spend", "details"]);
  expect(page).toMatch(/id="code".*scripts\/run\.py.*‹U\+202E›evil.*id="change"/s);
  expect(page).not.toContain("\u202e");
});

test("a saving shows its own figures and both intervals", () => {
  const record = runWith([
    [1, 1],
    [2, 2],
  ]);
  for (const { answer } of record.holdout.arms.candidate) answer.tokens = 6;
  const page = pageOf({ ...record, account: savingAccount(record, "tokens") });
  expect(matches(page, /<figcaption>.*?<b>(.*?)</g)).toEqual(["40%", "+0.00"]);
  expect(page).toMatch(/limit -0\.05.*Tokens a task<\/td><td class="figure">10<\/td><td class="figure">6</s);
});

test("a rewrite has hunks and no reasons, a comparison offers no patch, and an unchanged run has no diff", () => {
  const rewrite = { ...runWith([[0, 2]]), kept: [] };
  expect(pageOf(rewrite)).toMatch(/written whole.*type="checkbox".*<ins>Be short\./s);
  expect(pageOf(rewrite)).not.toContain('class="beside"');
  const comparison = pageOf({ ...rewrite, compared: { a: "old", b: "new" }, trace: [] });
  expect(comparison).toContain("<ins>Be short.");
  expect(comparison).not.toMatch(/<input|id="download"|id="spend"/);
  const unchanged = pageOf({ ...sampleRun(skill, []), verdict: "unchanged", holdout: null });
  expect(matches(unchanged, /<section id="(\w+)"/g)).toEqual(["spend", "details"]);
});

test("a secret is redacted wherever an excerpt would cut it", () => {
  const key = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}`;
  const record = runWith([[2, 0]], `${key} `.repeat(300));
  for (const text of [pageOf(record), runReport(record, "")]) {
    expect(text).toMatch(/REDACTED.*\[…\]/);
    expect(text).not.toMatch(/ghp_|L3oR6/);
  }
});

test("the page's size is bounded, however many the tasks and long the answers", () => {
  const page = pageOf(runWith(Array(300).fill([0, 1]), "這是很長的回答。".repeat(1000)));
  expect(Buffer.byteLength(page)).toBeLessThan(1_500_000);
  expect(page).toContain("and 100 more tasks");
  expect(page).toContain('<bdi lang="zh-Hant">這是');
});

test("a changed file's name stays text", () => {
  const path = 'references/"><img src=x>\u001b[2J.md';
  const record = { ...runWith([[0, 2]]), evolvedFiles: { [path]: "</script>\n" } };
  expect(pageOf(record)).toContain("references/&#34;&#62;&#60;img src=x&#62;.md");
  expect(pageOf(record).match(/<img|<\/script|\p{Cc}(?<![\n\t])/gu)).toEqual(["</script"]);
});
