import { join } from "node:path";
import { expect, test } from "vitest";
import { digest } from "../../src/core/hash.ts";
import { workspaceAt } from "../../src/core/workspace.ts";
import type { RunEvent } from "../../src/memory/journal-events.ts";
import { proposalsFor } from "../../src/memory/proposals.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";
import { daysAgo } from "./library.ts";

const BASELINE = "# News\n\nPick five stories.\nAlways open with a joke.\nKeep it short.\n";
const LINKS = "End every item with the link to its source article.";
const EDITS = [
  { find: "five", replace: "three" },
  { find: "Always open with a joke.\n", replace: "" },
  { find: "", replace: LINKS },
];
const EVOLVED = `# News\n\nPick three stories.\n\nKeep it short.\n${LINKS}\n`;

async function fateOf(live: string, run: object = {}) {
  const root = tempFolder({
    "news/SKILL.md": live,
    "output/run/baseline.md": BASELINE,
    "output/run/evolved.md": EVOLVED,
  });
  const skill = await loadSkill(join(root, "news"));
  const recorded = {
    type: "run",
    skill: "news",
    path: "/moved/news/SKILL.md",
    folder: "output/run",
    verdict: "improved",
    kept: EDITS,
  };
  const journal = [
    {
      ...recorded,
      at: new Date(daysAgo(3)).toISOString(),
      baseline: digest(BASELINE),
      evolved: digest(EVOLVED),
      ...run,
    } as RunEvent,
  ];
  const { open, merges } = await proposalsFor(skill, { workspace: workspaceAt(root), journal, now: Date.now() });
  return open[0]?.state ?? (merges[0] ? `${merges[0].event.merged} of ${merges[0].event.proposed}` : "gone");
}

const OLD = { at: new Date(daysAgo(40)).toISOString() };

test.for<[string, string, string, object?]>([
  ["untouched", BASELINE, "waiting"],
  ["only its line ends changed", BASELINE.replaceAll("\n", "\r\n"), "waiting"],
  ["edited elsewhere", BASELINE.replace("short", "brief"), "stale"],
  ["merged", EVOLVED, "3 of 3"],
  ["merged and rewrapped", EVOLVED.replace("the link", "the\r\n  link"), "3 of 3"],
  ["one line taken and reworded", `${BASELINE}- ${LINKS.replace("article", "page")}\n`, "1 of 3"],
  ["only the deletion taken", BASELINE.replace("Always open with a joke.\n", ""), "1 of 3"],
  ["a rewrite, merged in part", `${BASELINE}${LINKS}\n`, "1 of 2", { kept: [] }],
  ["proven, and old", BASELINE, "waiting", OLD],
  ["unproven, and old", BASELINE, "gone", { ...OLD, verdict: "unproven" }],
  ["its folder deleted", BASELINE, "gone", { folder: "output/other" }],
  ["merged, then its folder deleted", EVOLVED, "3 of 3", { folder: "output/other" }],
])("%s", async ([, live, fate, run]) => {
  expect(await fateOf(live, run)).toBe(fate);
});
