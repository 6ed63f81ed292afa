import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { sampleHome } from "../support/sample-home.ts";
import { type Exchange, writeChat, writeCronRun, writeFile } from "../support/usage.ts";
import { byName, COMPLAINT, daysAgo, skillText } from "./library.ts";

const FEED = "https://feeds.example.com/top";
const TWIN =
  "Collect the receipts of the month, sort them by date, add up each category and list every payment that has no receipt.";
const dryRun = (home: string, ...more: string[]) => runCommand(home, ["--audit-all", "--dry-run", "--json", ...more]);
const homeWith = (bodies: Record<string, string | undefined>, folder = ".claude/skills") =>
  tempFolder(
    Object.fromEntries(
      Object.entries(bodies).map(([name, body]) => [`${folder}/${name}/SKILL.md`, skillText(name, body)]),
    ),
  );

function thrice(home: string, skill: string, exchange: (day: number) => Partial<Exchange> = () => ({})) {
  for (const day of [3, 2, 1]) writeChat(home, { skill, at: daysAgo(day), ...exchange(day) });
}

test("each planted trouble trips its own trigger and no other", async () => {
  const plain = "fine rare failing slow blank nagged flaky quiet outage stale".split(" ");
  const home = homeWith({
    ...Object.fromEntries(plain.map((name) => [name, undefined])),
    broken: "Read [the guide](references/guide.md) first.",
    feed: `Fetch ${FEED} first.`,
    receipts: TWIN,
    expenses: `${TWIN} Be brief.`,
  });
  writeFile(join(home, ".claude/skills/binary/SKILL.md"), "\0");
  for (const skill of ["fine", "broken", "receipts", "expenses", "binary"]) thrice(home, skill);
  writeChat(home, { skill: "rare", at: daysAgo(12) });
  writeChat(home, { skill: "stale", at: daysAgo(40) });
  thrice(home, "failing", (day) => ({ tools: [{ error: ["", "no disk", "bad input", "denied"][day] }] }));
  thrice(home, "slow", () => ({ seconds: 200 }));
  thrice(home, "nagged", () => ({ correction: COMPLAINT }));
  thrice(home, "flaky", (day) => ({ tools: [{ error: `timed out after ${day}0 s` }, {}] }));
  thrice(home, "feed", (day) => ({ tools: [{ url: `${FEED}/`, error: `HTTP 50${day}` }, {}] }));
  const outages = [
    "RuntimeError: Error code: 429 - rate limited",
    "HTTP 502: Bad Gateway",
    "AuthenticationError: invalid key",
  ];
  for (const [index, error] of outages.entries()) {
    const at = daysAgo(3 - index);
    writeCronRun(home, { skill: "outage", at, error });
    writeChat(home, { skill: "outage", at, apiError: "API Error: 529 Overloaded" });
    writeCronRun(home, { skill: "quiet", at, response: "[SILENT]" });
    writeCronRun(home, { skill: "blank", at, response: index === 0 ? "(No response generated)" : "Items." });
  }

  const { code, json } = await dryRun(home);
  expect(code).toBe(0);
  expect(byName(json.skills, "triggers")).toEqual({
    fine: [],
    rare: [],
    outage: [],
    failing: ["consecutive_failures"],
    slow: ["slow"],
    blank: ["low_quality"],
    nagged: ["repeated_correction"],
    flaky: ["repeated_error"],
    quiet: ["silent"],
    broken: ["invalid"],
    binary: ["invalid"],
    feed: ["dead_source"],
    stale: ["unused"],
    receipts: ["overlap"],
    expenses: ["overlap"],
  });
  expect(byName(json.skills, "status")).toMatchObject({
    fine: "healthy",
    rare: "unknown",
    outage: "unknown",
    slow: "sick",
  });
  expect(json.assess_only).toBe("dry run");

  const { evolved } = (await dryRun(home, "--top", "20")).json;
  expect(Object.keys(byName(evolved, "goal")).sort()).toEqual(["blank", "failing", "feed", "flaky", "nagged", "slow"]);
  expect(byName(evolved, "goal").feed).toContain(FEED);
  expect(evolved.reduce((sum, { cap_usd }) => sum + cap_usd, 0)).toBeCloseTo(5);
  expect((await dryRun(home, "--max-cost", "0.01")).json.evolved).toMatchObject([{ cap_usd: 0.01 }]);
  expect(existsSync(join(home, "output"))).toBe(false);
});

test("with no key and no conversations it assesses, says so, and calls nothing unused", async () => {
  const { code, stdout } = await runCommand(homeWith({ notes: undefined }), ["--audit-all"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/## Sense[\s\S]*## Assess[\s\S]*0 healthy, 1 unknown[\s\S]*## Evolve\s+There is no API key/);
  expect(stdout).not.toContain("unused");
});

test("a cron run that is in the database and in an output file counts once", async () => {
  const home = sampleHome();
  const store = ["--since", "9000d", "--sessions", join(home, ".hermes")];
  const both = (await dryRun(home, ...store)).json.sense.scheduled_runs;
  cpSync(join(home, ".hermes/cron/output"), join(home, "copy"), { recursive: true });
  expect((await dryRun(home, ...store, "--sessions", join(home, "copy"))).json.sense.scheduled_runs).toBe(both);
  expect(both).toBe(3);
});

test("skills of one name keep their own host's evidence, and are not each other's duplicates", async () => {
  const home = homeWith({ notes: TWIN });
  writeFile(join(home, ".hermes/skills/notes/SKILL.md"), skillText("notes", TWIN));
  thrice(home, "notes");
  for (const day of [3, 2, 1])
    writeCronRun(home, { skill: "notes", at: daysAgo(day), error: `Script failed on step ${"xabc"[day]}` });
  const { skills } = (await dryRun(home)).json;
  expect(skills.find(({ path }) => path.includes(".claude"))).toMatchObject({ uses: 3, triggers: [] });
  expect(skills.find(({ path }) => path.includes(".hermes"))).toMatchObject({
    uses: 3,
    triggers: ["consecutive_failures"],
  });
});

test("a file deleted since the last audit is noticed, though the skill's text is cached", async () => {
  const home = homeWith({ notes: "Read [the guide](references/guide.md) first." });
  const guide = join(home, ".claude/skills/notes/references/guide.md");
  writeFile(guide, "Guide");
  expect((await dryRun(home)).json.skills[0].triggers).toEqual([]);
  rmSync(guide);
  expect((await dryRun(home)).json.skills[0].triggers).toEqual(["invalid"]);
});

test("a cached skill is judged as a fresh one, and the report names a skill's twin", async () => {
  const home = homeWith({ debug: "```bash\npython scripts/repro.py\n```", receipts: TWIN, expenses: TWIN });
  for (const _ of ["fresh", "cached"]) {
    const { json } = await dryRun(home);
    expect(byName(json.skills, "triggers").debug).toEqual([]);
    expect(readFileSync(json.report, "utf8")).toContain("it shares its wording with receipts");
  }
});

test("the report is private and redacted, and the notifier gets a summary without evidence", async () => {
  const name = "$(touch hacked)";
  const home = homeWith({ [name]: undefined });
  const secret = `sk-or-v1-${"0a1b2c3d4e5f6789".repeat(4)}`;
  thrice(home, name, () => ({ correction: `${COMPLAINT} ![x](https://evil.example/x) ${secret}` }));
  const { json } = await dryRun(home, "--notify-command", "cat > told.txt");
  const report = readFileSync(json.report, "utf8");
  expect(report).toContain("zanzibar");
  expect(report + JSON.stringify(json)).not.toContain(secret.slice(-12));
  expect(report).not.toContain("![x](");
  expect(statSync(join(json.report, "..")).mode & 0o077).toBe(0);
  expect(readFileSync(join(json.report, "../.gitignore"), "utf8")).toBe("*\n");
  const told = readFileSync(join(home, "told.txt"), "utf8");
  expect(told).toContain(`${name} (repeated_correction)`);
  expect(told).not.toContain("zanzibar");
  expect(existsSync(join(home, "hacked"))).toBe(false);

  const failed = await dryRun(home, "--notify-command", "echo no route >&2; exit 7");
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("exited with code 7. no route") });
});

test("the notifier hears of an audit that could not run", async () => {
  const home = homeWith({ notes: undefined });
  const { code } = await runCommand(home, ["--audit-all", "--key-file", "gone", "--notify-command", "cat > told.txt"]);
  expect(code).toBe(2);
  expect(readFileSync(join(home, "told.txt"), "utf8")).toContain("could not run: Cannot read gone");
});

test("old reports go, and other files stay", async () => {
  const home = homeWith({ notes: undefined });
  const folder = join(home, "evolution/audits");
  for (let day = 0; day < 40; day++) writeFile(join(folder, `20200101_0000${10 + day}-dry-run.md`), "");
  for (const name of ["20190101_000000.md", "notes.md"]) writeFile(join(folder, name), "");
  await dryRun(home);
  expect(readdirSync(folder).filter((name) => name.endsWith(".md"))).toHaveLength(26 + 2);
});

test("shards divide the library and the cap", async () => {
  const names = Array.from({ length: 12 }, (_, index) => `skill-${index}`);
  const home = homeWith(Object.fromEntries(names.map((name) => [name, undefined])));
  const parts = await Promise.all(["1/2", "2/2"].map((shard) => dryRun(home, "--shard", shard)));
  expect(parts.flatMap(({ json }) => json.skills.map(({ name }) => name)).sort()).toEqual(names.sort());
  expect(parts.map(({ json }) => json.cap_usd)).toEqual([2.5, 2.5]);
});

test.for([
  ["--audit-all", "--shard", "3/2"],
  ["--audit-all", "--skill", "notes"],
  ["--skill", "notes", "--top", "2"],
  ["status", "--nonsense"],
  ["--dry-run", "dataset", "--skill", "notes"],
  ["schedule", "--dry-run", "--every", "36h"],
])("bad flags exit 2: %s %s %s", async (args) => {
  expect((await runCommand(homeWith({ notes: undefined }), args)).code).toBe(2);
});
