import { execSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { appendEveryday } from "../../src/memory/everyday/events.ts";
import { readEveryday } from "../../src/memory/everyday/read.ts";
import { saveSignals } from "../../src/memory/everyday/signals.ts";
import { audit } from "../../src/pipeline/audit/audit.ts";
import { captureCorrection } from "../../src/pipeline/everyday/hook.ts";
import { signalOf } from "../../src/pipeline/everyday/new-signal.ts";
import { rebuildDerivedFiles } from "../../src/pipeline/everyday/pages.ts";
import { record } from "../../src/pipeline/everyday/record.ts";
import { byName, COMPLAINT, daysAgo, library, skillText } from "../audit/library.ts";
import { inProcess } from "../support/in-process.ts";
import { writeChat, writeFile } from "../support/usage.ts";
import { claudePayload } from "./payload.ts";
import { memory } from "./support.ts";

/** A home with the skills digest and other, and no key, so that its audits merge but evolve nothing. */
function home() {
  const made = memory();
  for (const name of ["digest", "other"])
    writeFile(join(made.root, ".claude/skills", name, "SKILL.md"), skillText(name));
  return {
    ...made,
    signals: () => readEveryday(made.workspace).signals.filter(({ status }) => status !== "closed"),
    page: (name: string) => readFileSync(join(made.workspace.evolution, name), "utf8"),
    async audit(...flags: string[]) {
      const json = await inProcess(made.root, audit, flags);
      return { ...json, digest: json.skills.find(({ name }) => name === "digest") };
    },
  };
}

it.each([
  ["a hook", {}],
  ["a hook that had another name for the conversation", { session_id: "another" }],
  ["a hook that could not tell the skill", { transcript_path: null }],
  ["the agent, in its own words", undefined],
])("counts a correction once when the scan sees it after %s", async (_, change) => {
  const { root, signals, audit, record } = home();
  writeChat(root, { skill: "digest", at: Date.now() - 30_000, correction: COMPLAINT });
  const payload = { ...claudePayload(root, COMPLAINT), ...change };
  const whole = readFileSync(claudePayload(root, "").transcript_path, "utf8");
  writeFileSync(claudePayload(root, "").transcript_path, whole.split("\n").slice(0, 4).join("\n"));
  await (change ? captureCorrection(payload, { workspace: root }) : record("correction", { note: "Figures go first" }));
  writeFileSync(claudePayload(root, "").transcript_path, whole);

  expect((await audit()).digest).toMatchObject({ uses: 1, corrections: 1, triggers: [] });
  expect(signals()).toMatchObject([{ subject: "digest", status: "merged" }]);
});

it("merges in a real audit only, once, and advice then holds what the scan found", async () => {
  const { root, audit, advise, record, signals, text, page } = home();
  for (const days of [1, 2]) writeChat(root, { skill: "digest", at: daysAgo(days), correction: COMPLAINT });
  writeChat(root, { skill: "other", at: daysAgo(1), request: "I wish you could export this as CSV" });
  await record("correction", { note: "Too long" });
  expect((await audit("--dry-run")).notices).toContain("1 pending correction from hooks and records.");
  expect(signals()).toMatchObject([{ status: "pending" }]);

  await audit();
  expect((await advise()).avoid).toContainEqual(expect.stringContaining("zanzibar"));
  expect(page("LEARNINGS.md")).toContain("zanzibar");
  expect(page("FEATURE_REQUESTS.md")).toContain("CSV");
  const merged = text();
  await audit();
  expect(text()).toBe(merged);
  const shared = execSync("git init -q && git ls-files --others --exclude-standard evolution output", {
    cwd: root,
    encoding: "utf8",
  });
  expect(
    shared
      .trim()
      .split("\n")
      .filter((path) => /zanzibar|CSV/.test(readFileSync(join(root, path), "utf8"))),
  ).toEqual([]);
});

it("takes a record made during a scanned turn for that same use", async () => {
  const { root, audit, earlier } = home();
  for (const days of [3, 2, 1]) {
    writeChat(root, { skill: "digest", at: daysAgo(days) - 10_000 });
    earlier(days, 1, {});
  }
  expect((await audit("--dry-run")).digest).toMatchObject({ uses: 3, failures: 3, triggers: ["consecutive_failures"] });
});

it("keeps what was tripped before its window in the queue until the skill has had a run", async () => {
  const { home: root, audited } = await library(["digest", "noted"]);
  const { workspace, earlier } = memory(root);
  earlier(20, 3, {});
  appendEveryday(workspace, [
    { type: "trigger", at: daysAgo(20), subject: "digest", trigger: "consecutive_failures", queued: true },
  ]);
  const correction = { subject: "noted", kind: "correction", source: "hook", text: "Totals first" } as const;
  await saveSignals(
    workspace,
    [20, 19].map((days) => signalOf({ ...correction, id: `${days}`, at: daysAgo(days), urgent: days === 20 })),
  );
  const tripped = { digest: ["consecutive_failures"], noted: ["urgent_correction", "repeated_correction"] };
  const queued = () => [...new Set(readEveryday(workspace).queue.map(({ subject }) => subject))];

  expect(byName((await inProcess(root, audit, [])).skills, "triggers")).toEqual(tripped);
  expect(queued()).toEqual(["digest", "noted"]);
  const json = await audited("--top", "1");
  expect(byName(json.skills, "triggers")).toEqual(tripped);
  expect([json.evolved[0].name, queued()]).toEqual(["noted", ["digest"]]);
});

it("takes up a trigger that has waited for over a month, and then lets it go", async () => {
  const { workspace, audit, earlier } = home();
  earlier(40, 3, {});
  appendEveryday(workspace, [
    { type: "trigger", at: daysAgo(40), subject: "digest", trigger: "consecutive_failures", queued: true },
  ]);
  expect((await audit()).digest).toMatchObject({
    status: "sick",
    triggers: expect.arrayContaining(["consecutive_failures"]),
  });
  expect(readEveryday(workspace).queue).toEqual([]);
});

it("puts a skill with a high-priority correction first", async () => {
  const { root, audit, record } = home();
  for (let time = 0; time < 6; time++)
    writeChat(root, { skill: "other", at: daysAgo(1) + time, correction: COMPLAINT });
  await record("correction", { note: "Totals first", priority: "high" });
  expect((await audit("--dry-run")).evolved.map(({ name }) => name)).toEqual(["digest", "other"]);
});

it("reads .learnings as signals, and lets go of a note once it is resolved", async () => {
  const { root, audit, advise } = home();
  const path = join(root, ".learnings/LEARNINGS.md");
  const table = readFileSync("test/fixtures/learnings/table.md", "utf8").replace("daily-news", "digest");
  writeFile(path, table);
  expect((await audit()).digest.triggers).toContain("urgent_correction");
  expect((await advise({ all: true })).avoid).toEqual([expect.stringContaining("每条新闻后附链接")]);
  expect(readFileSync(path, "utf8")).toBe(table);
  writeFile(path, table.replace("未处理", "已解决"));
  await audit();
  expect((await advise({ all: true })).avoid).toEqual([]);
});

it.each([
  ["an AGENTS.md with CRLF and no last line end", "# Rules\r\n\r\nBe brief."],
  ["no such file yet", undefined],
])("proposes a rule for a repeated error of no skill, with %s", async (_, before) => {
  const { root, audit, earlier } = home();
  const target = join(root, "AGENTS.md");
  if (before) writeFile(target, before);
  earlier(1, 3, { note: "the skill's own error" });
  for (const port of [3000, 3001, 3002])
    await record("deploy", "failure", { workspace: root, note: `port ${port} isn't free !\`ls\`` });
  await audit();
  expect((await audit()).agent_rules).toContainEqual(
    expect.stringMatching(/^1 rule proposed for .*AGENTS.md, not measured/),
  );
  const [folder, ...others] = readdirSync(join(root, "output/_rules")).filter((name) => name !== ".gitignore");
  expect(others).toEqual([]);
  expect(readdirSync(root).includes("AGENTS.md") ? readFileSync(target, "utf8") : undefined).toBe(before);

  const report = readFileSync(join(root, "output/_rules", folder, "report.md"), "utf8");
  const [apply, test] = [/^git .*/m, /(?<=^evolve-skill ).*/m].map((line) => report.match(line)?.[0]);
  const env = { HOME: root, PATH: process.env.PATH };
  execSync(`"${process.execPath}" "${join(process.cwd(), "dist/cli.js")}" ${test} --dry-run`, {
    cwd: root,
    env,
    stdio: "pipe",
  });
  execSync(`${apply}`, { env, stdio: "pipe" });
  expect(readFileSync(target, "utf8")).toMatch(/## Known pitfalls\r?\n\r?\n- .*`port 3002 isn't free !'ls'`.*\r?\n$/);
  expect((await audit()).agent_rules).toEqual([]);
});

it("finds a tool's repeated error in conversations that used no skill", async () => {
  const { root, audit, page } = home();
  writeFile(join(root, ".claude/CLAUDE.md"), "Be brief.\n");
  for (const days of [1, 2, 3])
    writeChat(root, { skill: "", at: daysAgo(days), tools: [{ error: "python: command not found" }] });
  expect((await audit()).agent_rules).toContainEqual(expect.stringContaining(".claude/CLAUDE.md, not measured"));
  expect(page("ERRORS.md")).toMatch(/python: command not found.*\| 3 \|/);
});

it("rebuilds its pages, leaves others' files alone, and quotes only where git ignores it", async () => {
  const { workspace, record, page } = home();
  await record("correction", { note: "No <b>zanzibar</b> | here" });
  writeFile(join(workspace.evolution, "ERRORS.md"), "Mine.");
  writeFile(join(workspace.evolution, ".gitignore"), "*.log\n");
  await rebuildDerivedFiles(workspace);
  expect([page("ERRORS.md"), page(".gitignore")]).toEqual(["Mine.", "*.log\n"]);
  expect(page("LEARNINGS.md")).not.toContain("zanzibar");
  appendFileSync(join(workspace.evolution, ".gitignore"), "LEARNINGS.md\n");
  rmSync(join(workspace.evolution, "LEARNINGS.md"));
  await rebuildDerivedFiles(workspace);
  expect(page("LEARNINGS.md")).toContain("No \\<b\\>zanzibar\\</b\\> \\| here");
});

it("tells the proposer an insight, and none of the notes behind it", async () => {
  const { home: root, run, models, requests } = await library(["digest"]);
  memory(root).earlier(1, 3, { note: "zanzibar", cause: "too little verification" });
  await run("--skill", "digest", "--eval-source", "golden", "--intent", "optimize", ...models);
  const sent = JSON.stringify(requests.filter(({ model }) => model === "proposer"));
  expect(sent).toContain("too little verification");
  expect(JSON.stringify(requests)).not.toContain("zanzibar");
});
