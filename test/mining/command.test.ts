import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { runCommand } from "../support/command.ts";
import { call, chats, filesUnder, PLANTED, SECRETS, SKILL, said, setUp, words } from "./support.ts";

const leaky = (n: number) => ({
  id: `s${n}`,
  messages: [
    ...said(`Remember ${PLANTED}`, `Noted ${PLANTED}`),
    ...said(`News on ${words("leak", n)} with ${PLANTED}`, PLANTED, [
      ...call("skill_view", { name: "daily-news" }, SKILL),
      ...call("web_fetch", { url: `https://news.example.com/${n}`, note: PLANTED }, `${words(n)} ${PLANTED}`),
    ]),
    ...said(`I said use ${PLANTED}`),
  ],
});

async function commandOn(conversations: object[]) {
  const world = await setUp(conversations);
  const { home, root, provider } = world;
  const flags = ["--skill", join(home, "daily-news"), "--sessions", join(home, "chats.jsonl"), "--workspace", root];
  const run = (...more: string[]) =>
    runCommand(home, ["dataset", ...flags, "--base-url", provider.url, "--model", "m", "--tasks", "20", ...more]);
  return { ...world, run };
}

test("no secret is sent, printed or stored, and mined data is private and ignored by git", async () => {
  const { run, root, provider } = await commandOn([0, 1, 2, 3].map(leaky));
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: root, encoding: "utf8", env: { PATH: process.env.PATH } });
  git("init", "-q", "--template=", "-b", "main");
  const built = await run("--eval-source", "sessiondb", "--json");
  expect(built.json).toMatchObject({ source: "sessiondb", sources: { sessiondb: 4 } });
  // The second time, the workspace has a cache, so the conversations are indexed too.
  const reused = await run("--eval-source", "sessiondb");
  expect(reused.stdout).toContain("0 calls");

  const files = Object.entries(filesUnder(root)).filter(([path]) => !path.includes("/.git/"));
  const everything = JSON.stringify([
    provider.requests,
    files,
    built.stdout,
    built.stderr,
    reused.stdout,
    reused.stderr,
  ]);
  expect(JSON.stringify(provider.requests)).toContain("I said use key");
  for (const secret of Object.values(SECRETS)) expect(everything).not.toContain(secret);
  expect(git("status", "--porcelain", "--untracked-files=all")).toBe("");
  const isClosed = (path: string) => path !== root && ((statSync(path).mode & 0o077) === 0 || isClosed(dirname(path)));
  expect(files.map(([path]) => path).filter((path) => !isClosed(path))).toEqual([]);
});

test("a dry run says what would go where, and sends and writes nothing", async () => {
  const { run, root, provider } = await commandOn(chats(3, (n) => (n ? undefined : "I said use bullets.")));
  const { code, stdout } = await run("--eval-source", "sessiondb", "--dry-run");
  expect(code).toBe(0);
  expect(stdout).toContain("Found 3 turns in 3 conversations (export), with 1 likely correction");
  expect(stdout).toMatch(/should detect a true gain of 0\.\d+/);
  expect(stdout).toContain(`go to ${provider.url} (requests 165, earlier turns 0, tool calls and results`);
  expect([provider.requests, readdirSync(root)]).toEqual([[], []]);

  await run("--eval-source", "sessiondb");
  const before = filesUnder(root);
  expect((await run("--eval-source", "sessiondb", "--dry-run", "--json")).json).toMatchObject({ ready: true });
  expect(filesUnder(root)).toEqual(before);
});

test("conversations are not opened unless the source is sessiondb", async () => {
  const { run, root, provider } = await commandOn(chats(3));
  expect((await run("--json")).json).toMatchObject({ sources: { synthetic: 20 } });
  // Looking for this store would be an error.
  const missing = ["--sessions", "no-such-store"];
  expect((await run("--refresh", ...missing)).code).toBe(0);
  expect(existsSync(join(root, "datasets/skills/daily-news/archive"))).toBe(true);
  expect(JSON.stringify([provider.requests, filesUnder(root)])).not.toContain(words("c0"));
  expect((await run("--eval-source", "sessiondb", ...missing)).code).toBe(2);
});

test("the cap stops a build, and nothing half-made is saved", async () => {
  const { run, root, provider } = await commandOn(chats(6));
  expect((await run("--eval-source", "sessiondb", "--max-calls", "2")).code).not.toBe(0);
  expect(provider.requests.length).toBeLessThanOrEqual(2);
  expect(existsSync(join(root, "datasets"))).toBe(false);
});
