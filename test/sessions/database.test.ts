import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, it, onTestFinished } from "vitest";
import { scanSessions } from "../../src/sessions/scan.ts";
import { tempFolder } from "../support/folders.ts";

/** A store in WAL mode, held open as a running Hermes holds it. */
function runningHermes() {
  const folder = tempFolder();
  const path = join(folder, "state #1?.db");
  const database = new DatabaseSync(path);
  onTestFinished(() => void (database.isOpen && database.close()));
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE sessions (id TEXT PRIMARY KEY, parent_session_id, end_reason, model_config, rewind_count DEFAULT 0);
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp, active DEFAULT 1, compacted DEFAULT 0);
    INSERT INTO sessions (id) VALUES ('s')`);
  const say = (content: string, time: number, session = "s") =>
    database
      .prepare("INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, 'user', ?, ?)")
      .run(session, content, time);
  return { folder, path, database, say };
}

async function requests(path: string, cacheFolder?: string) {
  const { conversations, skipped } = await scanSessions({ paths: [path], cacheFolder });
  expect(skipped).toEqual([]);
  return conversations.map(({ turns }) =>
    turns.filter((turn) => turn.number && !turn.copy).map((turn) => turn.request),
  );
}

const contents = (folder: string) =>
  readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "base64")]);

// In a process of its own, because connections in one process share the memory behind the -shm file.
const WRITER = `
  const database = new (require("@photostructure/sqlite").DatabaseSync)(process.argv[1]);
  database.exec("INSERT INTO messages (session_id, role, content) VALUES ('s', 'user', 'only in the log')");
  console.log("written");
  process.stdin.resume().on("end", () => database.close());`;

it.each(["running", "stopped", "copied", "copied without its -shm"])(
  "changes nothing in a store that is %s",
  async (state) => {
    const hermes = runningHermes();
    hermes.database.close();
    const writer = spawn(process.execPath, ["-e", WRITER, hermes.path]);
    const exit = once(writer, "exit");
    const stop = async () => void (await Promise.all([writer.stdin.end(), exit]));
    onTestFinished(stop);
    await once(writer.stdout, "data");
    if (state === "stopped") await stop();
    const folder = state.startsWith("copied") ? tempFolder() : hermes.folder;
    const filter = (name: string) => !state.endsWith(name.slice(-4));
    if (folder !== hermes.folder) cpSync(hermes.folder, folder, { recursive: true, filter });

    const before = contents(folder);
    expect(before).toHaveLength({ stopped: 1, "copied without its -shm": 2 }[state] ?? 3);
    expect(await requests(folder)).toEqual([["only in the log"]]);
    expect(contents(folder)).toEqual(before);
  },
);

it("sees new and undone messages through the index, but not an open transaction", async () => {
  const { path, database, say } = runningHermes();
  const cache = tempFolder();
  say("a", 1);
  expect(await requests(path, cache)).toEqual([["a"]]);
  say("b", 2);
  expect(await requests(path, cache)).toEqual([["a", "b"]]);
  database.exec("UPDATE messages SET active = 0 WHERE content = 'b'; UPDATE sessions SET rewind_count = 1; BEGIN");
  say("c", 3);
  expect(await requests(path, cache)).toEqual([["a"]]);
});

it("counts once the rows that compaction stored again with new times", async () => {
  const { path, database, say } = runningHermes();
  say("a", 1);
  say("go on", 2);
  database.exec("UPDATE messages SET active = 0, compacted = 1");
  for (const [at, text] of ["a", "[CONTEXT COMPACTION] …", "go on"].entries()) say(text, 9 + at * 1e-6);
  say("go on", 20);
  expect(await requests(path)).toEqual([["a", "go on", "go on"]]);
});

it("counts a continuation's copied turns once, and a delegate's as not human", async () => {
  const { path, database, say } = runningHermes();
  database.exec(`UPDATE sessions SET end_reason = 'compression';
    INSERT INTO sessions VALUES ('next', 's', NULL, NULL, 0), ('helper', 's', NULL, '{"_delegate_from": "s"}', 0)`);
  say("a", 1);
  say("a", 2, "next");
  say("b", 3, "next");
  say("look it up", 4, "helper");
  expect(await requests(path)).toEqual([["a"], ["b"], []]);
});

it("keeps text with an invalid byte or a NUL", async () => {
  const { path, database } = runningHermes();
  database.exec(`INSERT INTO messages (session_id, role, content)
    VALUES ('s', 'user', CAST(X'61FF62' AS TEXT)), ('s', 'user', CAST(X'610062' AS TEXT))`);
  expect(await requests(path)).toEqual([["a\ufffdb", "a\0b"]]);
});
