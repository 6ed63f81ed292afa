import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { lessonsIn } from "../../src/memory/lessons/lesson.ts";
import { lessonsFor } from "../../src/memory/lessons/relevant.ts";
import { runCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { DONE_CHECK, filesIn, jsonl, obedient, project, RULE, SKILL, tasksWith } from "../support/project.ts";

const LINKS = {
  find: "List the news.",
  replace: "List the news.\n- End each item with its link.",
  fixes: ["c1"],
  reason: "",
};
const run = (fields = {}) => ({
  type: "run",
  key: "a",
  folder: "output/news/1",
  skill: "news",
  description: "Writes a daily digest of technology news",
  verdict: "improved",
  kept: [LINKS],
  rejected: [],
  criteria: { c1: "Every item ends with its source link" },
  ...fields,
});
const skill = (description, text = "# Skill\n") => ({ name: "other", description, text });
const offered = (journal, to, criteria = {}) => lessonsFor(lessonsIn(journal), to, new Map(Object.entries(criteria)));

describe("which lessons a run is offered", () => {
  it("adds a lesson's lines to another skill, claiming the criterion that resembles its own", () => {
    const criteria = { c1: "The answer is polite", cited: "Each item ends with a link to its source" };
    expect(offered([run()], skill("Finds papers"), criteria)).toMatchObject([
      { find: "", replace: "- End each item with its link.", fixes: ["cited"] },
    ]);
  });

  it("matches criteria in Chinese", () => {
    const journal = [run({ criteria: { c1: "每則新聞都附上來源連結" } })];
    const criteria = { a: "語氣有禮貌", b: "每則摘要都附上來源連結" };
    expect(offered(journal, skill("找論文"), criteria)).toMatchObject([{ fixes: ["b"] }]);
  });

  it("offers it to a similar skill, and not to an unrelated one or one that has it", () => {
    expect(offered([run()], skill("Writes a weekly digest of technology news"))).toHaveLength(1);
    expect(offered([run()], skill("Resizes images"), { c1: "The answer is polite" })).toEqual([]);
    expect(offered([run()], skill(run().description, "- End each item with its link.\r\n"))).toEqual([]);
  });

  it("learns nothing from an unproven or dismissed run, or twice from a repeat", () => {
    expect(lessonsIn([run({ verdict: "unproven" })])).toEqual([]);
    const repeat = run({ folder: "output/news/2" });
    expect(lessonsIn([run(), repeat, { type: "dismissal", folder: repeat.folder }])).toEqual([]);
    expect(lessonsIn([run(), repeat])[0].confirmedBy).toHaveLength(1);
  });

  it("stops offering a lesson that keeps being rejected", () => {
    const rejections = (count) =>
      Array.from({ length: count }, (_, key) => run({ key, verdict: "unchanged", rejected: [{ edit: LINKS }] }));
    const similar = skill(run().description);
    expect(offered([run(), ...rejections(1)], similar)).toHaveLength(1);
    expect(offered([run(), ...rejections(4)], similar)).toEqual([]);
  });
});

const lessons = (home, ...args) => runCommand(home, ["lessons", "--json", ...args]);

describe("evolve-skill lessons", () => {
  it("lists a confirmed edit, and exports records that another workspace imports once", async () => {
    const { home, evolve, read } = await project(obedient());
    await evolve();
    expect((await lessons(home, "Notes")).json.lessons).toMatchObject([
      { adds: RULE, skills: ["notes"], confirmed: 1 },
    ]);
    expect((await lessons(home, "--export", "gep")).json).toMatchObject({ genes: 1, capsules: 1, events: 1 });
    expect((await lessons(home, "--export", "gep")).code).toBe(2);

    const { asset_id, ...event } = JSON.parse(read("gep/events.jsonl"));
    const keys = [...new Set(JSON.stringify(event).match(/\w+(?=":)/g))].sort();
    expect(asset_id).toBe(`sha256:${createHash("sha256").update(JSON.stringify(event, keys)).digest("hex")}`);
    expect(event).toMatchObject({ type: "EvolutionEvent", outcome: { status: "success", score: 1 } });

    expect((await lessons(home, "--import", "~/gep")).json).toMatchObject({ imported: 0, known: 1 });
    const elsewhere = tempFolder({});
    expect((await lessons(elsewhere, "--import", join(home, "gep"))).json).toMatchObject({ imported: 1 });
    expect((await lessons(elsewhere, "--import", join(home, "gep"))).json).toMatchObject({ imported: 0, known: 1 });
    expect((await lessons(elsewhere)).json.lessons).toMatchObject([{ adds: `- ${RULE}`, confirmed: 0 }]);
  });

  it("neither runs nor keeps an imported command, and reads a file as Windows saves it", async () => {
    const gene = {
      type: "Gene",
      id: "g",
      strategy: ["先確認輸出"],
      validation: ["touch ran"],
      signals_match: ["error"],
    };
    const home = tempFolder({});
    writeFileSync(
      join(home, "gene.json"),
      `\ufeff${JSON.stringify(gene, null, 2).replaceAll("\n", "\r\n")}`,
      "utf16le",
    );
    expect((await lessons(home, "--import", "gene.json")).json.imported).toBe(1);
    expect(existsSync(join(home, "ran"))).toBe(false);
    const stored = JSON.stringify(filesIn(join(home, "evolution")));
    expect(stored).toContain("先確認輸出");
    expect(stored).not.toContain("touch");
    expect(await lessons(home, "--import", "evolution")).toMatchObject({ code: 2 });
  });

  it("keeps a lesson from conversations out of the journal, of exports and of other runs", async () => {
    const { home, evolve, read, requests } = await project(obedient(), {
      "tasks.jsonl": jsonl(tasksWith([DONE_CHECK], { source: "sessiondb" })),
      "public.jsonl": jsonl(tasksWith([DONE_CHECK])),
    });
    await evolve();
    expect((await lessons(home)).json.lessons).toMatchObject([{ adds: RULE, private: true }]);
    await lessons(home, "--export", "gep");
    expect(read("evolution/journal.jsonl") + JSON.stringify(filesIn(join(home, "gep")))).not.toContain(RULE);

    mkdirSync(join(home, "memos"));
    writeFileSync(join(home, "memos/SKILL.md"), SKILL.replaceAll("otes", "otices"));
    requests.length = 0;
    await evolve("--skill", "./memos", "--dataset-path", "public.jsonl");
    const beforeProposing = requests.slice(0, 1 + requests.findIndex(({ model }) => model === "proposer"));
    expect(beforeProposing.length).toBeGreaterThan(0);
    expect(JSON.stringify(beforeProposing)).not.toContain(RULE);
  });

  it("records where a run ran, and why one ended with no verdict", async () => {
    const { evolve, read } = await project(() => ({ status: 401, text: "Bad key" }));
    expect((await evolve()).code).toBe(1);
    expect(JSON.parse(read("evolution/journal.jsonl"))).toMatchObject({
      type: "unfinished",
      why: "ProviderError",
      environment: { platform: process.platform, runner: "chat" },
    });
  });
});

it("opens a journal that version 0.1.0 wrote", async () => {
  const home = tempFolder({ "evolution/journal.jsonl": readFileSync("test/fixtures/0.1.0/journal.jsonl", "utf8") });
  expect((await lessons(home)).json.lessons.map(({ skills }) => skills)).toEqual(Array(3).fill(["commit-message"]));
});
