import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { timeIn } from "../../src/memory/learnings/entry.ts";
import { parseLearnings } from "../../src/memory/learnings/parse.ts";
import { signalsInLearnings } from "../../src/pipeline/everyday/from-learnings.ts";
import { tempFolder } from "../support/folders.ts";

const [ENTRIES, TABLE] = ["entries", "table"].map((name) => readFileSync(`test/fixtures/learnings/${name}.md`, "utf8"));

function read(files: Record<string, string | Uint8Array>) {
  const folder = tempFolder(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`.learnings/${name}`, text])),
  );
  return signalsInLearnings([folder], new Set(["daily-news", "pdf", "周报"]), Date.now());
}
const signalsOf = async (text: string | Uint8Array) => (await read({ "LEARNINGS.md": text })).signals;

it("reads entries in English and Chinese, and no template", async () => {
  expect(await signalsOf(ENTRIES)).toMatchObject([
    {
      kind: "correction",
      subject: "daily-news",
      text: "The digest left out its source links",
      fix: "End every item with its link",
      at: Date.parse("2026-03-01T02:30Z"),
      urgent: true,
      times: 2,
      status: "pending",
    },
    { kind: "error", subject: "", text: "安装依赖失败 npm ERR! code ERESOLVE", fix: "改用 pnpm", status: "closed" },
    { kind: "request", text: "Export the digest as CSV" },
    { kind: "tip", text: "Read the feed before the web page" },
  ]);
});

it("reads a table whose rows were appended after a gap", async () => {
  expect(await signalsOf(TABLE)).toMatchObject([
    { subject: "daily-news", text: "新闻没有附上来源链接", fix: "每条新闻后附链接", urgent: true, status: "pending" },
    { subject: "", text: "用 cat a | grep b 查找", fix: "改用 rg", urgent: false, status: "closed" },
  ]);
});

it.each<[string, (text: string) => string | Uint8Array]>([
  ["CRLF and a byte order mark", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["full-width colons", (text) => text.replaceAll("**:", "**：")],
  ["the colon inside the bold", (text) => text.replaceAll("**:", ":**")],
  ["an unescaped bar", (text) => text.replace("\\|", "|")],
  ["colour codes", (text) => text.replaceAll("2026", "\u001b[32m2026\u001b[0m")],
  ["no outer bars", (text) => text.replace(/^\| | \|$/gm, "")],
  ["no header", (text) => text.replace(/^\| 时间.*\n.*\n/, "")],
  [
    "Traditional headers",
    (text) => text.replace("时间 | 错误做法 | 正确做法 | 区域", "時間 | 錯誤做法 | 正確做法 | 區域"),
  ],
])("gives the same with %s", async (_, saved) => {
  for (const text of [ENTRIES, TABLE]) expect(await signalsOf(saved(text))).toEqual(await signalsOf(text));
});

it("reads the tables of errors and requests, a row in two files once, and no other table", async () => {
  const { signals } = await read({
    "ERRORS.md": "| 时间 | 命令 | 错误 | 影响 |\n|-|-|-|-|\n| 2026-03-01 | pdf | 文件已加密 | 无 |\n",
    "FEATURE_REQUESTS.md": "| 时间 | 请求 | 状态 | 优先级 |\n|-|-|-|-|\n| 2026-03-01 | 周报支持图表 | | 低 |\n",
    "LEARNINGS.md": `${TABLE}\n| Day | Runs | Cost |\n|-|-|-|\n| 2026-03-01 | 3 | 4 |\n`,
    "pending.md": TABLE,
  });
  expect(signals.map(({ kind, subject }) => `${kind} ${subject}`)).toEqual([
    "error pdf",
    "request 周报",
    "correction daily-news",
    "correction ",
  ]);
});

it("takes a plain word for a skill only where it is marked as one", async () => {
  const subjectOf = async (text: string) => (await signalsOf(`| 2026-03-01 | ${text} | | backend | low |`))[0].subject;
  expect(await subjectOf("sent a pdf by mistake")).toBe("backend");
  expect(await subjectOf("the pdf skill lost a page")).toBe("pdf");
  expect(await subjectOf("Daily_News had no links")).toBe("daily-news");
});

it("names what it cannot read, and reads the rest", async () => {
  const { signals, notices } = await read({
    "ERRORS.md": Buffer.from([0xb4, 0xed, 0xce, 0xf3]),
    "LEARNINGS.md": TABLE.replace("2026-03-01", "01/03/2026"),
    "pending.md": "- 2026-03-01: always check\n",
  });
  expect(signals).toHaveLength(2);
  expect(notices).toEqual(
    [/not UTF-8/, /own date was used for 1 row/, /dated notes/].map((each) => expect.stringMatching(each)),
  );
});

it("reads dates that start with the year", () => {
  for (const when of ["2026-03-01 14:05", "2026/3/1 2:05 PM", "２０２６年3月1日 14:05"]) {
    expect(timeIn(when)).toBe(new Date(2026, 2, 1, 14, 5).getTime());
  }
});

it("gives back any cell's words", () => {
  const words = fc.stringMatching(/^[a-z错][a-z0-9 |#*:错误]{0,30}[a-z误]$/);
  fc.assert(
    fc.property(words, words, (text, fix) => {
      const [wrong, right] = [text, fix].map((cell) => cell.replaceAll("|", "\\|"));
      const row = `| 2026-03-05 | ${wrong} | ${right} | x | low | |`;
      expect(parseLearnings(`${TABLE}${row}\n`, "correction").at(-1)).toMatchObject({ text, fix });
    }),
    { seed: 6 },
  );
});
