import { execFile, execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cronLine, systemdUnits } from "../../src/cli/schedule-formats.ts";
import { runCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { obedient } from "../support/project.ts";
import { writeFile } from "../support/usage.ts";
import { library } from "./library.ts";

const KEY = "local-key-3141592653";

/** What cron hands to the shell: the line without its times, up to the first bare %, with its escapes undone. */
const asCronRuns = (line: string) =>
  (/^(?:\S+ ){5}((?:\\.|[^%\\])*)/.exec(line)?.[1] ?? "").replace(/\\([%\\])/g, "$1");

test.for([[], ["--every", "3d"]])("the line evolves a skill under an empty environment %s", async (every) => {
  const home = join(tempFolder(), "我的 100% home's");
  mkdirSync(home);
  const { upset, run, models, requests } = await library(["memo"], obedient(), home);
  upset("memo");
  writeFile(join(home, "key"), `${KEY}\n`);
  chmodSync(join(home, "key"), 0o600);
  const notifier = ["--notify-command", "cat > \"told $(printf '%s' it).txt\""];
  const { stdout, stderr } = await run(
    "schedule",
    ...every,
    "--workspace",
    "work space",
    "--key-file",
    "key",
    ...notifier,
    ...models,
  );
  expect(stdout).not.toContain(KEY);
  expect(stderr).not.toContain("can read");

  await promisify(execFile)("/usr/bin/env", ["-i", "/bin/sh", "-c", asCronRuns(stdout.trim())], { cwd: "/" });
  expect(readdirSync(join(home, "work space/output/memo"))).toHaveLength(1);
  expect(readFileSync(join(home, "told it.txt"), "utf8")).toContain("memo improved");
  expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
});

test("any word reaches the command unchanged", () => {
  const word = fc.string({ unit: fc.constantFrom(..."%\\'\"$ `*~#;a新") });
  fc.assert(
    fc.property(word, (text) => {
      const line = cronLine({ everyDays: 7, folder: "/", env: {}, command: ["printf", "<%s>", text] }, new Date());
      expect(execFileSync("/bin/sh", ["-c", asCronRuns(line)], { encoding: "utf8" })).toBe(`<${text}>`);
    }),
    { seed: 1, numRuns: 80 },
  );
});

test("every 3d is every third day, across the ends of months and an hour's change of the clocks", () => {
  const line = cronLine({ everyDays: 3, folder: "/", env: {}, command: ["echo", "ran"] }, new Date(2027, 0, 25, 20));
  const days = Array.from({ length: 40 }, (_, day) => day);
  const ranOn = days.filter((day) => {
    const seconds = new Date(2027, 0, 26 + day, 4 + (day % 2), 17).getTime() / 1000;
    return execFileSync("/bin/sh", ["-c", `date() { echo ${seconds}; }; ${asCronRuns(line)}`]).length > 0;
  });
  expect(ranOn).toEqual(days.filter((day) => day % 3 === 0));
});

test("a unit file escapes what systemd would expand", () => {
  const job = { everyDays: 7, folder: "/a 5%", env: { HOME: "/$h" }, command: ["/bin/node", 'echo "$A" 5%'] };
  const { service, timer } = systemdUnits(job, new Date());
  expect(service).toContain(
    'WorkingDirectory=/a 5%%\nEnvironment="HOME=/$h"\nExecStart="/bin/node" "echo \\"$$A\\" 5%%"',
  );
  expect(timer).toContain("OnCalendar=Mon *-*-* 04:17:00");
});

test("it wants a key in a file, not in the shell, unless it is only to assess", async () => {
  const home = tempFolder({ other: "TELEGRAM_TOKEN=1\n", open: `OPENROUTER_API_KEY=${KEY}\n` });
  chmodSync(join(home, "open"), 0o644);
  const env = { OPENROUTER_API_KEY: KEY, HERMES_HOME: "/srv/hermes", HTTPS_PROXY: "http://me:secret@proxy:1" };
  const schedule = (...args: string[]) => runCommand(home, ["schedule", ...args], env);
  for (const args of [[], ["--key-file", "other"], ["--key-file", "absent"]]) {
    const { code, stdout } = await schedule(...args);
    expect([code, stdout]).toEqual([2, ""]);
  }
  expect(await schedule("--key-file", "open")).toMatchObject({ code: 0, stderr: expect.stringContaining("chmod 600") });
  const { stdout } = await schedule("--dry-run", "--every", "2w");
  expect(stdout).toMatch(/HERMES_HOME=\/srv\/hermes .* --since 14d --dry-run/);
  expect(stdout).not.toContain("secret");
});
