import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { byName, library, skillText } from "./audit/library.ts";
import { asked, drafting, MINUTES, stepOf } from "./discover/world.ts";
import { RULE } from "./support/project.ts";

const CORRECTION = "That's wrong, the closing word is missing at the zanzibar end.";

test("corrections become advice, a repair, and a lesson that speeds up the next", async () => {
  const { audit, run, requests, pathOf, home, events } = await library(["memo", "letter"]);
  const correct = (name: string) => run("record", name, "correction", "--note", CORRECTION, "--json");
  const advice = async () => (await run("advise", "memo", "--json")).json.avoid;
  /** One audit, and what it sent while it ran. */
  async function audited() {
    const before = requests.length;
    const { json } = await audit();
    const sent = requests.slice(before);
    const proposals = sent.filter(({ model }) => model === "proposer").length;
    return {
      ...json,
      proposerCalls: proposals,
      characters: JSON.stringify(sent.map(({ messages }) => messages)).length,
    };
  }

  // One correction changes nothing. The second changes the advice, and queues the skill.
  expect((await correct("memo")).json.triggers).toEqual([]);
  expect(await advice()).toEqual([]);
  expect((await audited()).evolved).toEqual([]);
  expect((await correct("memo")).json.triggers).toMatchObject([{ trigger: "repeated_correction" }]);
  expect(await advice()).toEqual([expect.stringContaining("the closing word is missing")]);

  // The audit proposes a repair, and leaves the skill as it is.
  const first = await audited();
  expect(first.evolved).toMatchObject([
    { name: "memo", outcome: "improved", intent: { name: "repair", signals: ["repeated_correction"] } },
  ]);
  expect(first.proposerCalls).toBeGreaterThan(0);
  expect(readFileSync(pathOf("memo"), "utf8")).toBe(skillText("memo"));
  expect(readFileSync(join(home, "evolution/LEARNINGS.md"), "utf8")).toContain("the closing word is missing");

  // A person merges it, and then has the same trouble with another skill.
  execFileSync("git", ["apply", join(first.evolved[0].folder, "diff.patch")], { cwd: dirname(pathOf("memo")) });
  expect(readFileSync(pathOf("memo"), "utf8")).toContain(RULE);
  expect((await run("lessons")).stdout).toContain(RULE);
  await correct("letter");
  await correct("letter");

  // The lesson is tried first and proved again, so that nobody has to ask the proposer.
  const second = await audited();
  expect(events("merge")).toMatchObject([{ skill: "memo" }]);
  expect(byName(second.skills, "triggers").memo).toEqual([]);
  expect(second.evolved).toMatchObject([{ name: "letter", outcome: "improved", intent: { name: "repair" } }]);
  expect(readFileSync(join(second.evolved[0].folder, "report.md"), "utf8")).toContain("A lesson from memo");
  expect(second.proposerCalls).toBe(0);
  expect(second.characters).toBeLessThan(first.characters);

  // The user's words never left the machine, nor entered the journal.
  expect(JSON.stringify(requests) + readFileSync(join(home, "evolution/journal.jsonl"), "utf8")).not.toContain(
    "zanzibar",
  );
});

test("a repeated request becomes a new skill once, not twice", async () => {
  const { audit, run, requests, pathOf, home } = await library(["memo"], drafting());
  const audited = async () =>
    (await audit("--eval-source", "sessiondb", "--judge-model", "grader", "--tasks", "8")).json;
  const ask = () => MINUTES.map((text, index) => asked(home, text, index + 1));
  ask();
  const first = await audited();
  expect(first.discovery.kinds).toMatchObject([{ skill: "meeting-minutes", outcome: "improved" }]);
  expect(first.cost_usd).toBeCloseTo(requests.length * 0.001);
  expect(first.summary).toMatch(/Spent \$[\s\S]*Proposals to review: meeting-minutes/);
  expect((await run("status")).stdout).toContain("meeting-minutes: new skill, improved");
  expect(existsSync(pathOf("meeting-minutes"))).toBe(false);

  // It is asked for again while the draft waits, and again once the draft is merged.
  ask();
  expect((await audited()).proposals).toMatchObject([{ name: "meeting-minutes", action: "draft" }]);
  const { folder } = first.discovery.kinds[0];
  execFileSync("git", ["apply", join(folder, "diff.patch")], { cwd: join(home, ".claude/skills") });
  expect(existsSync(pathOf("meeting-minutes"))).toBe(true);
  ask();
  expect((await audited()).proposals).toEqual([]);
  expect(requests.filter((request) => stepOf(request) === "draft")).toHaveLength(1);
});
