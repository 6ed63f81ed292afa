import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { readChunks } from "../../src/sessions/io/bytes.ts";
import { readConversations, scanSessions } from "../../src/sessions/scan.ts";
import { tempFolder } from "../support/folders.ts";
import { sampleHome } from "../support/sample-home.ts";
import { call, claude, jsonl } from "./support.ts";

vi.mock("../../src/sessions/io/bytes.ts", { spy: true });

function indexed(folder: string) {
  const cacheFolder = join(tempFolder(), "cache");
  const shards = () =>
    readdirSync(cacheFolder, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".index"))
      .map((name) => join(cacheFolder, name));
  return {
    cacheFolder,
    shards,
    scan: () => scanSessions({ paths: [folder], cacheFolder }),
    text: () =>
      shards()
        .map((path) => readFileSync(path, "utf8"))
        .join(""),
  };
}

it("gives the same scan from the index, without reading a transcript", async () => {
  const home = sampleHome();
  const { scan } = indexed(home);
  const first = await scan();
  expect(readChunks).toHaveBeenCalled();
  vi.mocked(readChunks).mockClear();
  expect(await scan()).toEqual(first);
  expect(readChunks).not.toHaveBeenCalled();
});

it("reads only the file that grew, and forgets one that is deleted", async () => {
  const folder = tempFolder({
    "a.jsonl": jsonl(claude("user", "one")),
    "b.jsonl": jsonl(claude("user", "forget me", { sessionId: "b" })),
  });
  const { scan, text } = indexed(folder);
  await scan();
  appendFileSync(join(folder, "a.jsonl"), jsonl(claude("user", "two")));
  vi.mocked(readChunks).mockClear();
  expect((await scan()).conversations.flatMap(({ turns }) => turns)).toHaveLength(3);
  expect(readChunks).toHaveBeenCalledTimes(1);
  expect(text()).toContain("forget me");
  rmSync(join(folder, "b.jsonl"));
  expect((await scan()).conversations).toHaveLength(1);
  expect(text()).not.toContain("forget me");
});

it.each([(text: string) => text.slice(0, -9), (text: string) => text.replace("hello", "jello"), () => "[]"])(
  "rebuilds a damaged index: %#",
  async (damage) => {
    const { scan, shards, text } = indexed(tempFolder({ "a.jsonl": jsonl(claude("user", "hello")) }));
    const first = await scan();
    const whole = text();
    writeFileSync(shards()[0], damage(whole));
    expect(await scan()).toEqual(first);
    expect(text()).toBe(whole);
  },
);

it("answers when the index cannot be written", async () => {
  const folder = tempFolder({ "a.jsonl": jsonl(claude("user", "hello")), file: "" });
  const { conversations } = await scanSessions({ paths: [folder], cacheFolder: join(folder, "file/cache") });
  expect(conversations).toHaveLength(1);
});

it("stops when it is interrupted", async () => {
  await expect(scanSessions({ paths: [sampleHome()], signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
});

it("keeps the index private, and lets no part of a secret out", async () => {
  const key = ["sk", "or", "v1", "9fQ2xL7mZ4".repeat(5)].join("-");
  const pem = `-----BEGIN RSA ${"PRIVATE"} KEY-----\nProc-Type: 4\n\n${`${"9fQ2xL7m".repeat(8)}\n`.repeat(30)}-----END RSA PRIVATE KEY-----`;
  const atLimit = (limit: number) => `${"a ".repeat(limit / 2 - 8)}${key}\nmore`;
  const messages = [
    { role: "user", content: atLimit(1000) },
    call("c", "fetch", { url: `https://a.example/?api_key=${key}`, path: "/home/ann/notes" }),
    { role: "tool", tool_call_id: "c", content: JSON.stringify({ error: atLimit(200) }) },
    { role: "assistant", content: atLimit(80) },
    { role: "user", content: pem },
  ];
  const folder = tempFolder({ "a.jsonl": jsonl({ id: "ann@mail.com", messages }) });
  const { scan, text, cacheFolder } = indexed(folder);
  const { conversations } = await scan();
  const full = await readConversations(conversations);
  expect(full).toHaveLength(1);
  expect(JSON.stringify([conversations, full, text()])).not.toMatch(/9fQ2|ann@|\/home\/ann/);
  expect(text()).not.toContain(folder);
  expect(statSync(cacheFolder).mode & 0o077).toBe(0);
  expect(readFileSync(join(cacheFolder, ".gitignore"), "utf8")).toBe("*\n");
});
