import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { UsageError } from "../../src/core/errors.ts";
import { readConversations, scanSessions } from "../../src/sessions/scan.ts";
import { tempFolder } from "../support/folders.ts";
import { sampleHome } from "../support/sample-home.ts";
import { claude, jsonl, scanFiles } from "./support.ts";

const first = jsonl(claude("user", "今天的新聞"), claude("assistant", "好的"));
const second = jsonl(claude("user", "格式不對"), claude("assistant", "改好了"));

async function read(content: string | Uint8Array) {
  const { conversations, skipped } = await scanFiles({ "a.jsonl": content });
  return {
    requests: conversations.flatMap(({ turns }) => turns.map((turn) => turn.request)),
    reasons: skipped.map(({ reason }) => reason),
  };
}

describe("a damaged record", () => {
  const torn = "line 3: not valid JSON (cut off or damaged)";
  it.each([
    ["a torn line", '{"type":"user","message":{"content":"private wor\n', torn],
    ["a torn line that the next record was appended to", '{"type":"user","message":{"content":"private wor', torn],
    ["a long torn line", `{"type":"progress","data":"${"x".repeat(5000)}\n`, torn],
    ["junk before a record", "\0\0\0", torn],
    ["a list", "[1, 2]\n", "line 3: not a JSON object"],
    ["null", "null\n", "line 3: not a JSON object"],
    ["a message of the wrong type", '{"type":"user","message":7}\n', "line 3: the record has no readable message"],
    ["a huge line", `{"a":"${"x".repeat(33 * 2 ** 20)}"}\n`, "line 3: longer than 32 MB"],
  ])("is all that is lost: %s", async (_name, damage, reason) => {
    expect(await read(first + damage + second)).toEqual({ requests: ["今天的新聞", "格式不對"], reasons: [reason] });
  });

  it("is counted when it is the first line", async () => {
    expect(await read(`{\n${first}`)).toEqual({
      requests: ["今天的新聞"],
      reasons: [expect.stringMatching(/^line 1/)],
    });
  });

  it("is kept when only a byte is invalid", async () => {
    const bytes = Buffer.from(jsonl(claude("user", "caf? au lait")).replace("?", "\xe9"), "latin1");
    expect(await read(bytes)).toEqual({ requests: ["caf\ufffd au lait"], reasons: [] });
  });
});

it.each([
  ["a BOM", `\ufeff${first}${second}`],
  ["CRLF and blank lines", `\n${first}\n${second}`.replaceAll("\n", "\r\n")],
  ["no last line end", (first + second).trimEnd()],
  ["UTF-16", Buffer.from(`\ufeff${first}${second}`, "utf16le")],
  ["a line longer than the read buffer", first + jsonl({ type: "progress", data: "新".repeat(300_000) }) + second],
])("reads a file with %s like a clean one", async (_name, content) => {
  expect(await read(content)).toEqual({ requests: ["今天的新聞", "格式不對"], reasons: [] });
});

it("lists each file that it cannot use, and reads the others", async () => {
  const archive = join(sampleHome(), ".codex/archived_sessions");
  const folder = tempFolder({
    "good.jsonl": first,
    "empty.jsonl": "",
    "other.jsonl": jsonl({ a: 1 }, { a: 2 }),
    "binary.jsonl": Buffer.from(Array.from({ length: 9000 }, (_, at) => at * 7)),
    "session_torn.json": '{\n  "session_id": "x",\n  "messa',
    "state.db": `SQLite format 3\0${"x".repeat(500)}`,
    "cut.jsonl.zst": readFileSync(join(archive, readdirSync(archive)[0])).subarray(0, 300),
  });
  symlinkSync(join(folder, "nowhere"), join(folder, "dangling.jsonl"));
  symlinkSync(folder, join(folder, "circle"));
  execFileSync("mkfifo", [join(folder, "pipe.jsonl")]);

  const { conversations, skipped } = await scanSessions({ paths: [folder] });
  expect(conversations).toHaveLength(1);
  expect(Object.fromEntries(skipped.map(({ path, reason }) => [basename(path), reason]))).toEqual({
    "binary.jsonl": "no conversation in a known format",
    "cut.jsonl.zst": "damaged Zstandard data",
    "dangling.jsonl": "the file is gone, or is a link to nothing",
    "empty.jsonl": "empty file",
    "other.jsonl": "no conversation in a known format",
    "pipe.jsonl": "not a regular file",
    "session_torn.json": "not valid JSON (cut off or damaged)",
    "state.db": expect.stringMatching(/^could not be read/),
  });
});

it("refuses a path that does not exist", async () => {
  await expect(scanSessions({ paths: [join(tempFolder(), "typo")] })).rejects.toThrow(UsageError);
});

it("reads valid JSON with a wrong type anywhere", async () => {
  const home = sampleHome();
  const files = readdirSync(home, { recursive: true, encoding: "utf8" }).filter((name) => /\.jsonl?$/.test(name));
  const samples = files.sort().map((name) => {
    const text = readFileSync(join(home, name), "utf8");
    return name.endsWith("l") ? text.split("\n").filter((line) => line.endsWith("}")) : [text];
  });
  const hostile = fc.constantFrom(null, -1, 1e300, true, "", [], [null], [[]], {}, { toString: 1, type: {} });
  const replacements = fc.infiniteStream(
    fc.option(fc.oneof(hostile, fc.jsonValue({ maxDepth: 1 })), { nil: undefined }),
  );
  const path = join(tempFolder(), "fuzzed.jsonl");

  const property = fc.asyncProperty(
    fc.constantFrom(...samples),
    replacements,
    fc.integer({ min: 3, max: 30 }),
    async (lines, values, every) => {
      let seen = 0;
      const mutated = (_key: string, value: unknown) => (++seen % every === 0 ? values.next().value : value);
      writeFileSync(
        path,
        jsonl(...lines.filter((line) => /^\{.*\}\s*$/s.test(line)).map((line) => JSON.parse(line, mutated) ?? null)),
      );
      const { conversations, skipped } = await scanSessions({ paths: [path] });
      // A reader that throws is reported in these words.
      expect(skipped.filter(({ reason }) => reason.includes("could not be read"))).toEqual([]);
      expect(await readConversations(conversations)).toHaveLength(conversations.length);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 500, endOnFailure: true });
});
