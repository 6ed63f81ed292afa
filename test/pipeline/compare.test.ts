import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { runCommand } from "../support/command.ts";
import { obedient, project, RULE, SKILL } from "../support/project.ts";

async function setUp(handler = obedient(), files = {}) {
  const made = await project(handler, { "edit.md": `${SKILL}${RULE}\n`, ...files });
  const compare = (...args) =>
    runCommand(made.home, ["compare", ...args, "--dataset-path", "tasks.jsonl", "--json", ...made.models]);
  return { ...made, compare };
}

it("passes a better hand edit and fails a worse one, with no proposer and no proposal", async () => {
  const { compare, requests, home } = await setUp();
  const better = await compare("notes", "./edit.md", "--require-gain");
  expect(better).toMatchObject({ code: 0, json: { verdict: "improved", baseline_score: 0, evolved_score: 1 } });
  expect(readFileSync(better.json.report, "utf8")).not.toContain("adopt");
  expect(await compare("./edit.md", "notes")).toMatchObject({ code: 3, json: { verdict: "regressed", calls: 0 } });
  expect(new Set(requests.map(({ model }) => model))).toEqual(new Set(["answerer"]));
  expect((await runCommand(home, ["status", "--json"])).json.proposals).toEqual([]);
});

it("compares with no skill, and fails a tie only when a gain is required", async () => {
  const { compare, requests } = await setUp();
  expect(await compare("none", "notes")).toMatchObject({ code: 0, json: { verdict: "unproven", tasks_compared: 12 } });
  expect(requests.filter(({ system }) => !system.includes("# Notes"))).toHaveLength(24);
  expect(await compare("none", "notes", "--require-gain", "--all-tasks")).toMatchObject({
    code: 3,
    json: { tasks_compared: 30 },
  });
});

it("gives each side its own model", async () => {
  const { compare } = await setUp(({ model }) => (model === "rival" ? "DONE" : "A note."));
  const { json } = await compare("notes", "--versus-model", "rival");
  expect(json).toMatchObject({ verdict: "improved", calls: 48 });
  expect(json.summary).toContain("B (notes on rival) is better than A (notes on answerer)");
});

it("gives each folder its own references", async () => {
  const reader = ({ messages }) =>
    messages.at(-1).role === "tool"
      ? messages.at(-1).content
      : { toolCalls: [{ name: "read_skill_file", arguments: { path: "references/end.md" } }] };
  const folder = (name, end) => ({ [`${name}/SKILL.md`]: SKILL, [`${name}/references/end.md`]: end });
  const { compare } = await setUp(reader, { ...folder("old", "FIN"), ...folder("new", "DONE") });
  expect((await compare("./old", "./new")).json).toMatchObject({ verdict: "improved", improvement: 1 });
});

it("does not open the gate when answers are lost", async () => {
  const { compare } = await setUp(({ system, user }) =>
    system.includes(RULE) && user.length % 2 === 0 ? { text: "cut", finishReason: "length" } : "A note.",
  );
  expect(await compare("notes", "./edit.md")).toMatchObject({ code: 1, json: { verdict: "unproven" } });
});

it("wears the holdout, pays nothing in a dry run, and refuses equal sides", async () => {
  const { compare, evolve, requests } = await setUp();
  expect((await compare("notes", "./edit.md", "--dry-run")).json.estimate.calls).toBe(48);
  expect((await compare("notes", "notes")).code).toBe(2);
  expect(requests).toEqual([]);
  await compare("none", "notes");
  expect((await evolve()).json.confidence).toBe(0.975);
});
