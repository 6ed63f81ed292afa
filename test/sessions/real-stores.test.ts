import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { scanSessions } from "../../src/sessions/scan.ts";
import { tempFolder } from "../support/folders.ts";
import { buildDatabase } from "../support/sample-home.ts";

// Written by hermes-agent 0.19.0, Codex CLI 0.177.4 and Claude Code 2.1.358 against a scripted model, then shortened.
const STORES = fileURLToPath(new URL("../fixtures/real-stores", import.meta.url));

async function read(path: string) {
  const { conversations, skipped } = await scanSessions({ paths: [path] });
  expect(skipped).toEqual([]);
  return conversations.map(({ turns }) =>
    turns.map(({ request, skills, correction, tools }) => ({
      request,
      skills,
      correction,
      failed: tools.map((tool) => tool.error !== undefined),
    })),
  );
}

const followUp = (request: string, correction: boolean) => ({ request, skills: [], correction, failed: [] });
const NOTES = [
  {
    request: "Write the release notes for this week.",
    skills: ["release-notes"],
    correction: false,
    failed: [true, false],
  },
  followUp("No, that's wrong. Always put the PR number after each line.", true),
];
const news = (first: object) => [
  { request: "幫我整理今天的新聞", skills: ["daily-news"], correction: false, failed: [true, false], ...first },
  followUp("不對,每則新聞後面都要附上來源連結。", true),
];

it("reads what Claude Code wrote", async () => {
  expect(await read(join(STORES, "claude"))).toEqual([NOTES, news({})]);
});

it("reads what Codex wrote", async () => {
  expect(await read(join(STORES, "codex"))).toEqual([NOTES, news({ request: "$daily-news 幫我整理今天的新聞" })]);
});

it("reads what Hermes wrote, which has no trace of a skill preloaded with -s", async () => {
  const path = join(tempFolder(), "state.db");
  buildDatabase(path, join(STORES, "hermes.sql"));
  const bySlashCommand = [...news({ failed: [false] }), followUp("謝謝,這樣就對了", false)];
  expect(await read(path)).toEqual([NOTES, news({ skills: [] }), bySlashCommand]);
});
