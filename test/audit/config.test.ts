import { join } from "node:path";
import { expect, test } from "vitest";
import { runCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { writeChat } from "../support/usage.ts";
import { daysAgo, skillText } from "./library.ts";

const workspaceWith = (config: string | Uint8Array) =>
  tempFolder({ "evolve-skill.yaml": config, "技能/notes/SKILL.md": skillText("notes") });
const PLAN = ["--skill", "notes", "--dry-run", "--json"];

test("settings come from the file as it was saved, with paths from the workspace, and flags win", async () => {
  const config = "\uFEFFskills-dir: [技能]\r\nmax_cost: $0.50 # a run\r\nevalModel: a/b\r\ngoal:\r\n";
  const workspace = ["--workspace", workspaceWith(Buffer.from(config, "utf16le"))];
  const elsewhere = tempFolder();
  expect((await runCommand(elsewhere, [...PLAN, ...workspace])).json).toMatchObject({
    cap: { cost_usd: 0.5 },
    models: { eval: "a/b" },
  });
  const flagged = await runCommand(elsewhere, [...PLAN, ...workspace, "--max-cost", "1", "--model", "c/d"]);
  expect(flagged.json).toMatchObject({ cap: { cost_usd: 1 }, models: { eval: "c/d" } });
});

test("an audit takes its thresholds from the file, and ignores one skill's settings", async () => {
  const home = workspaceWith("skills-dir: 技能\nskill: notes\ngoal: shorter\nthresholds:\n  slow: 10\n");
  writeChat(home, { skill: "notes", at: daysAgo(1), seconds: 20 });
  expect((await runCommand(home, ["--audit-all", "--dry-run", "--json"])).json.skills[0].triggers).toEqual(["slow"]);
});

test.for([
  ["max-cots: 1", 'Did you mean "max-cost"?'],
  ["max-cost: lots", "Give an amount in US dollars"],
  ["optimizer: best", "Allowed choices are"],
  ["thresholds:\n  slwo: 3", 'Did you mean "slow"?'],
  ["thresholds:\n  overlap: 60", "from 0 to 1"],
  ["max-cost：1", "ASCII colon"],
  ["top: 1\ntop: 2", "line 2"],
  ["model: [a, b]", "Give one value"],
])("%j is refused with its cause", async ([config, cause]) => {
  expect(await runCommand(workspaceWith(config), ["status"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
});

test.for(["gate-command: touch x", "base-url: http://127.0.0.1:9/v1", "eval-source: sessiondb"])(
  "%j counts only in a workspace that the user named",
  async (setting) => {
    const home = workspaceWith(`skills-dir: 技能\n${setting}\n`);
    const audit = ["--audit-all", "--dry-run"];
    expect(await runCommand(home, audit)).toMatchObject({ code: 2, stderr: expect.stringContaining("--workspace .") });
    expect((await runCommand(home, audit, { EVOLVE_SKILL_WORKSPACE: join(home, ".") })).code).toBe(0);
  },
);
