import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readConversations, scanSessions } from "../../src/sessions/scan.ts";
import { sampleHome } from "../support/sample-home.ts";

// File and conversation, human turns, skill@turn, turns that correct, and the turn of each failed call.
const TABLE = `
.hermes/state.db#20260706_080000_a1b2c3d4 3 daily-news@1 2 -
.hermes/state.db#20260707_140000_b2c3d4 3 commit-message@1 2 1
.hermes/state.db#20260708_190000_c3d4e5 2 - - -
.hermes/state.db#cron_ 0 daily-news@0 - -
.hermes/sessions/20260706_080000_a1b2c3d4.jsonl 3 daily-news@1 2 -
.hermes/sessions/20260410_090000_0e1f2a3b.jsonl 2 daily-news@1 2 1
.hermes/sessions/session_20260411_140000_d4e5f6.json 2 commit-message@1 - -
.hermes/sessions/request_dump_*.json 1 commit-message@1 - -
.hermes/profiles/study/sessions/session_*.json 1 - - -
.claude/projects/*/000000c1-*.jsonl 2 daily-news@1 2 1
.claude/projects/*/000000c2-*.jsonl 3 commit-message@1 2 -
.claude/projects/*/000000c3-*.jsonl 2 - - -
.claude/projects/*/000000c3-*/subagents/agent-*.jsonl 0 - - -
.claude/projects/*/000000c4-*.jsonl 3 daily-news@1 2 1
.codex/sessions/2026/05/18/rollout-*.jsonl 2 daily-news@1 2 1
.codex/sessions/2026/08/18/rollout-*.jsonl 2 commit-message@1 2 -
.codex/archived_sessions/rollout-*.jsonl.zst 2 - - -
.copilot/session-state/000000e1-*/events.jsonl 2 daily-news@1 2 1
.copilot/session-state/000000e2-*/events.jsonl 2 commit-message@1 - -
.copilot/session-state/000000e3-*/events.jsonl 1 - - -
.openclaw/agents/main/sessions/000000f1-*.jsonl 2 daily-news@1 2 1
.openclaw/agents/main/sessions/000000f2-*.jsonl 2 commit-message@1 2 -
.openclaw/agents/main/sessions/000000f3-*.jsonl.reset.* 1 - - -
.openclaw/agents/main/agent/openclaw-agent.sqlite#000000f4 2 daily-news@1 2 -
.openclaw/agents/main/agent/openclaw-agent.sqlite#000000f5 1 commit-message@1 - -
.qclaw/agents/main/sessions/000000f6-*.jsonl 2 daily-news@1 2 -
.qclaw/agents/main/sessions/000000f7-*.jsonl 0 daily-news@0 - 0
exports/openai-messages.jsonl#1 2 daily-news@1 2 -
exports/openai-messages.jsonl#2 1 commit-message@1 - 1
exports/openai-messages.jsonl#3 1 - - -
exports/sharegpt.jsonl#1 2 daily-news@1 2 1
exports/sharegpt.jsonl#2 2 commit-message@1 2 -
exports/sharegpt.jsonl#3 1 - - -
`;

function fileMatching(home: string, pattern: string) {
  const wanted = new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", "[^/]*")}$`);
  const files = readdirSync(home, { recursive: true, encoding: "utf8" }).filter((file) => wanted.test(file));
  expect(files).toHaveLength(1);
  return join(home, files[0]);
}

const rows = TABLE.trim()
  .split("\n")
  .map((row) => row.split(" "));

describe("each sample, read alone", () => {
  it.each(rows)("%s", async (place, ...expected) => {
    const [pattern, pick] = place.split("#");
    const scan = await scanSessions({ paths: [fileMatching(sampleHome(), pattern)] });
    const picked = scan.conversations.filter(
      ({ id, line }) => !pick || (line ? `${line}` === pick : id.startsWith(pick)),
    );
    expect(picked).toHaveLength(1);

    for (const { turns } of [...picked, ...(await readConversations(picked))]) {
      const found = [
        [turns.filter((turn) => turn.number > 0).length],
        turns.flatMap((turn) => turn.skills.map((skill) => `${skill}@${turn.number}`)),
        turns.filter((turn) => turn.correction).map((turn) => turn.number),
        turns.flatMap((turn) => turn.tools.filter((tool) => tool.error).map(() => turn.number)),
      ];
      expect(found.map((cell) => cell.join() || "-")).toEqual(expected);
    }
  });
});

describe("the whole sample home", () => {
  const scanHome = async () => {
    const home = sampleHome();
    const scan = await scanSessions({ paths: [home] });
    const find = (id: string) => scan.conversations.filter((conversation) => conversation.id.startsWith(id));
    return { home, scan, find };
  };

  it("counts every copy once, and skips only the torn line", async () => {
    const { home, scan, find } = await scanHome();
    // The table's rows, less the two that repeat another, plus the two cron runs that have no session.
    expect(scan.conversations).toHaveLength(rows.length - 2 + 2);
    expect(find("20260706_080000").map(({ path }) => path)).toEqual([join(home, ".hermes/state.db")]);
    expect(find("20260411_140000").map(({ turns }) => turns.length)).toEqual([2]);
    expect(find("000000c1")[0].turns.map((turn) => turn.copy)).toEqual([false, false]);
    expect(find("000000c4")[0].turns.map((turn) => turn.copy)).toEqual([true, true, false]);
    expect(find("000000c3")).toHaveLength(1);
    expect(scan.skipped).toEqual([
      { path: expect.stringContaining("000000e3"), reason: expect.stringMatching(/^line \d+: not valid JSON/) },
    ]);
  });

  it("gives each cron run once, with its job, skill and ending", async () => {
    const { find } = await scanHome();
    const run = (turn: object) => ({ job: "0a1b2c3d4e5f", turns: [{ number: 0, skills: ["daily-news"], ...turn }] });
    expect(find("cron_")).toMatchObject([
      run({ request: "整理今天的地方新聞，沒有新消息就不用通知。", answer: expect.stringContaining("白鷺市") }),
      run({ answer: "[SILENT]", tools: [{ name: "web_extract", url: "https://news.example.com/local" }] }),
      run({ answer: "", failure: { kind: "provider", message: "RuntimeError: model request timed out" } }),
    ]);
    expect(find("000000f7")).toMatchObject([
      { job: "000000f7-0000-4000-8000-000000000099", turns: [{ request: "整理今天的財經新聞" }] },
    ]);
  });

  it("keeps the human's words and the real answer, without injected text", async () => {
    const { scan, find } = await scanHome();
    const requests = scan.conversations.flatMap(({ turns }) => turns.map((turn) => turn.request));
    expect(requests.filter((request) => /[<[\n]|^$/.test(request))).toEqual([]);
    expect(find("000000f3")[0].turns[0].request).toBe("晚餐煮什麼比較快？");
    expect(find("20260708")[0].turns.map(({ request, answer }) => [request, answer])).toEqual([
      ["What plant is this?", "It looks like a pothos."],
      ["How often should I water it?", "About once a week."],
    ]);
    expect(find("000000f1")[0].turns[1].answer).toMatch(/^- 晴川/);
    expect(find("000000d3")[0].turns[0].failure?.kind).toBe("interrupted");
  });

  it("reads arguments, unwrapped results, durations and copy marks in full", async () => {
    const { find } = await scanHome();
    const [news, commit, fork] = await readConversations(["20260706", "20260707", "000000c4"].flatMap(find));
    expect(news.turns[0]).toMatchObject({
      at: 1783296023250,
      seconds: 15.625,
      tools: [{ name: "web_extract", arguments: { urls: ["https://news.example.com/tech"] }, seconds: 3.125 }],
    });
    expect(JSON.parse(news.turns[0].tools[0].result ?? "").results[0].title).toBe("科技");
    expect(commit.turns[0].tools[0].error).toMatch(/^exit code 128: fatal/);
    expect(JSON.stringify(commit.turns)).not.toContain("/home/demo");
    expect(fork.turns.map((turn) => turn.copy)).toEqual([true, true, false]);
  });

  it("reads a history only for the conversations that have no transcript", async () => {
    const home = sampleHome();
    const { conversations } = await scanSessions({ paths: [join(home, ".codex/history.jsonl")] });
    expect(conversations.map(({ host, turns }) => [host, turns.length])).toEqual(Array(3).fill(["codex", 2]));
  });

  it("leaves out conversations that ended before `since`", async () => {
    const paths = [join(sampleHome(), ".codex")];
    const { conversations } = await scanSessions({ paths, since: Date.parse("2026-06-01") });
    expect(conversations.map(({ id }) => id.slice(0, 8))).toEqual(["000000d2"]);
  });
});
