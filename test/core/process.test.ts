import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runProcess } from "../../src/core/process.ts";
import { tempFolder } from "../support/folders.ts";

const options = { env: { PATH: process.env.PATH }, timeoutSeconds: 60 };
const node = (code: string) => [process.execPath, "-e", code] as const;

/** Starts a child that never ends and writes its id to `pid`. */
const parent = (detached: boolean, then: string) =>
  node(`
    const options = { detached: ${detached}, stdio: "inherit" };
    const child = require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], options);
    require("fs").writeFileSync("pid", String(child.pid));
    ${then}`);

const childIn = (cwd: string) => Number(readFileSync(join(cwd, "pid"), "utf8"));

async function expectEnded(pid: number) {
  const ps = ["ps", "-o", "stat=", "-p", String(pid)] as const;
  await vi.waitFor(async () => expect((await runProcess(ps, options)).stdout.trim()).toMatch(/^Z|^$/), 20_000);
}

test("passes input and only the given environment, and keeps Chinese whole across chunks", async () => {
  const input = "每日新聞".repeat(50_000);
  const echo = node("process.stdin.pipe(process.stdout); console.error(process.env.HOME)");
  expect(await runProcess(echo, { ...options, input })).toEqual({ stdout: input, stderr: "undefined\n" });
});

test("arguments never meet a shell", async () => {
  expect((await runProcess(["echo", "$(echo a); b"], options)).stdout).toBe("$(echo a); b\n");
});

test("a program that ignores a long input still succeeds", async () => {
  expect((await runProcess("echo hi", { ...options, input: "x".repeat(2e6) })).failure).toBeUndefined();
});

test.each([
  ["exit 3", { kind: "exit", message: "exited with code 3" }],
  ["no-such-program", { kind: "missing", message: "was not found" }],
  [["no-such-program"] as const, { kind: "missing", message: "was not found" }],
])("tells how %s failed", async (command, failure) => {
  expect((await runProcess(command, options)).failure).toEqual(failure);
});

test("a timeout stops a child that left the process group", async () => {
  const cwd = tempFolder();
  const { failure } = await runProcess(parent(true, ""), { ...options, cwd, timeoutSeconds: 3 });
  expect(failure?.kind).toBe("timeout");
  await expectEnded(childIn(cwd));
});

test("an abort stops the tree and rejects with its reason", async () => {
  const cwd = tempFolder();
  const stop = new AbortController();
  const running = runProcess(parent(true, ""), { ...options, cwd, signal: stop.signal });
  await vi.waitUntil(() => existsSync(join(cwd, "pid")) && childIn(cwd), 30_000);
  stop.abort(new Error("interrupted"));
  await expect(running).rejects.toThrow("interrupted");
  await expectEnded(childIn(cwd));
});

test("a child left in the background is stopped", async () => {
  const cwd = tempFolder();
  expect((await runProcess(parent(false, "process.exit()"), { ...options, cwd })).failure).toBeUndefined();
  await expectEnded(childIn(cwd));
});

test("a daemon that holds the pipes does not hold up the result", async () => {
  const cwd = tempFolder();
  const result = await runProcess(parent(true, "console.log('done'); process.exit()"), { ...options, cwd });
  process.kill(childIn(cwd));
  expect(result).toEqual({ stdout: "done\n", stderr: "" });
});

test("keeps only the end of a flood", async () => {
  const { stdout } = await runProcess(node("console.log('x'.repeat(4e7) + 'end')"), options);
  expect(stdout.length).toBeLessThan(2e7);
  expect(stdout.slice(-4)).toBe("end\n");
});
