import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { worldHandler } from "../../bench/sim/roles.ts";
import { World } from "../../bench/sim/world.ts";
import { DONE_CHECK, edit, jsonl, RULE, tasksWith } from "../support/project.ts";
import { writeChat, writeFile } from "../support/usage.ts";
import { byName, daysAgo, library, skillText } from "./library.ts";

test("records count in health, and what is urgent or queued goes before a worse skill", async () => {
  const { audited, upset, run } = await library(["worst", "queued", "urgent", "scored"]);
  upset("worst", 9);
  for (const _ of [1, 2, 3]) await run("record", "queued", "failure");
  await run("record", "urgent", "correction", "--note", "Put the totals first.", "--priority", "high");
  for (const score of ["0.2", "1", "1"]) await run("record", "scored", "success", "--score", score);
  const json = await audited("--dry-run");
  expect(json.evolved.map(({ name }) => name).filter((name) => name !== "scored")).toEqual([
    "urgent",
    "queued",
    "worst",
  ]);
  expect(byName(json.skills, "completion_rate")).toMatchObject({ queued: 0, scored: 1 });
  expect(byName(json.skills, "triggers").urgent).toEqual(["urgent_correction"]);
});

test("an audit with no key still merges what is pending, and names a proposal for the agent's rules", async () => {
  const { run, home } = await library(["memo"]);
  for (const _ of [1, 2, 3]) await run("record", "deploy", "correction", "--note", "Use pnpm, never npm.");
  const notices = async (...flags: string[]) => (await run("--audit-all", "--json", ...flags)).json.notices.join("\n");
  expect(await notices("--dry-run")).toContain("3 pending corrections");
  const { json } = await run("--audit-all", "--json");
  expect(readFileSync(json.report, "utf8")).toMatch(/3 pending corrections[\s\S]*1 rule proposed for .*AGENTS.md/);
  expect(json.summary).toContain("AGENTS.md");
  expect(existsSync(join(home, "AGENTS.md"))).toBe(false);
  expect(await notices()).not.toContain("pending");
});

test("a feature request is acted on only with consent, stays private, and is closed by its merge", async () => {
  const world = new World({ conventions: 6, known: 0, fixRate: 1, harmRate: 0 });
  const { audited, home, pathOf, requests } = await library([], worldHandler(world));
  writeFile(pathOf("memo"), world.skill("memo"));
  writeFile(
    join(home, ".learnings/FEATURE_REQUESTS.md"),
    `## [FEAT-20270101-001] memo\n\n**Logged**: ${new Date(daysAgo(1)).toISOString()}\n**Status**: pending\n**Area**: memo\n\n### Requested Capability\nThe memo skill should export zanzibar tables\n`,
  );
  expect(await audited()).toMatchObject({
    evolved: [],
    skills: [{ skipped: expect.stringContaining("sessiondb") }],
  });
  expect(requests).toEqual([]);

  const flags = ["--eval-source", "sessiondb", "--tasks", "30"];
  const [made] = (await audited(...flags)).evolved;
  expect(made).toMatchObject({ outcome: "improved", source: "synthetic", intent: { name: "innovate" } });
  expect(JSON.stringify(requests)).toContain("zanzibar tables");
  expect(readFileSync(join(home, "evolution/journal.jsonl"), "utf8")).not.toContain("zanzibar");
  expect(existsSync(join(made.folder, ".gitignore"))).toBe(true);

  copyFileSync(join(made.folder, "evolved.md"), pathOf("memo"));
  expect(await audited(...flags)).toMatchObject({ evolved: [], skills: [{ triggers: [] }] });
});

test("a merge is noticed when it changes only a reference", async () => {
  const STYLE = "references/style.md";
  const { audited, upset, pathOf, run, home } = await library(["memo"], ({ model, messages }) => {
    if (model === "proposer") return { json: { edits: [{ ...edit(RULE), file: STYLE }] } };
    if (messages.at(-1).role === "tool") return messages.at(-1).content.includes(RULE) ? "A note. DONE" : "A note.";
    return { toolCalls: [{ name: "read_skill_file", arguments: { path: STYLE } }] };
  });
  const style = join(pathOf("memo"), "..", STYLE);
  writeFile(pathOf("memo"), skillText("memo", `Follow [the style](${STYLE}).`));
  writeFile(style, "Be brief.\n");
  upset("memo");
  const [{ outcome, folder }] = (await audited()).evolved;
  expect(outcome).toBe("improved");
  const states = async () => (await run("status", "--json")).json.proposals.map(({ state }) => state);
  expect(await states()).toEqual(["waiting"]);
  writeFile(style, "Be thorough.\n");
  expect(await states()).toEqual(["stale"]);

  copyFileSync(join(folder, "files/evolved", STYLE), style);
  writeChat(home, { skill: "memo", at: Date.now() });
  expect(await audited()).toMatchObject({
    proposals: [],
    skills: [{ triggers: [] }],
    follow_ups: [{ changes: { merged: 1, proposed: 1 } }],
  });
});

test("tasks that another tool mined are not sent unasked", async () => {
  const { audited, upset, pathOf, home } = await library(["memo"]);
  const mined = jsonl(tasksWith([DONE_CHECK], { source: "claude-code" }));
  writeFile(join(pathOf("memo"), "../evals/golden.jsonl"), mined);
  for (const split of ["train", "val", "holdout"]) writeFile(join(home, `datasets/skills/memo/${split}.jsonl`), mined);
  upset("memo");
  const planned = async (...flags: string[]) => (await audited("--dry-run", ...flags)).evolved;
  expect(await planned()).toMatchObject([
    { source: "synthetic", outcome: "planned", notes: [expect.stringContaining("come from conversations")] },
  ]);
  expect(await planned("--eval-source", "sessiondb")).toMatchObject([{ source: "golden" }]);
});
