import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { type EvolveOptions, withDefaults } from "../../src/pipeline/options.ts";
import { runCommand } from "../support/command.ts";
import {
  DONE_CHECK,
  edit,
  isAnswerRequest,
  jsonl,
  obedient,
  project,
  RULE,
  SKILL,
  SKILL_PATH,
  tasksWith,
} from "../support/project.ts";

const read = (path: string) => readFileSync(path, "utf8");

describe("the proposer's reply", () => {
  it.each([
    ["no reason or fixes", [{ find: "", replace: RULE }]],
    ["extra fields, and one id in place of a list", [{ ...edit(RULE), fixes: "done", confidence: 1 }]],
    ["malformed edits beside a good one", ["junk", { find: "Write a short note." }, edit(RULE)]],
  ])("is used with %s", async (_, edits) => {
    const { json } = await (await project(obedient(...edits))).evolve();
    expect(json.verdict).toBe("improved");
    expect(read(json.evolved)).toContain(`Write a short note.\n${RULE}`);
  });
});

it("gepa finds a gain in a split with no validation tasks", async () => {
  const tasks = tasksWith([DONE_CHECK]);
  const { evolve } = await project(
    (request, response) =>
      request.model === "proposer" ? { json: { newSkill: `# Notes\n\n${RULE}` } } : obedient()(request, response),
    { "set/train.jsonl": jsonl(tasks.slice(10)), "set/val.jsonl": "", "set/holdout.jsonl": jsonl(tasks.slice(0, 10)) },
  );
  expect((await evolve("--optimizer", "gepa", "--dataset-path", "set")).json.verdict).toBe("improved");
});

describe("repeats and the holdout", () => {
  it("shows no model the tasks or past runs that lie in the skill's folder", async () => {
    const folder = dirname(SKILL_PATH);
    const files = { [`${folder}/mine.jsonl`]: jsonl(tasksWith([DONE_CHECK])), [`${folder}/style.md`]: "Be brief." };
    const { evolve, requests } = await project(obedient(), files);
    const inFolder = ["--workspace", folder, "--dataset-path", `${folder}/mine.jsonl`];
    await evolve(...inFolder);
    expect((await evolve(...inFolder)).json.calls).toBe(0);
    expect(JSON.stringify(requests.find(isAnswerRequest)?.tools)).toContain('own files: style.md"');
  });

  it("repeats a seed for free after another seed has run", async () => {
    const { evolve } = await project(obedient(edit("Be kind.")));
    await evolve();
    await evolve("--seed", "1");
    expect((await evolve()).json.calls).toBe(0);
  });

  it("counts a candidate that another cap led to, and never a candidate against itself", async () => {
    const criteria = [DONE_CHECK, { id: "bye", check: { op: "contains", arg: "BYE" } }];
    const { evolve } = await project(
      ({ model, system, user }) => {
        if (model !== "proposer") return `Note. ${system.match(/DONE|BYE/g) ?? ""}`;
        return { json: { edits: [user.includes(RULE) ? edit("Say BYE.", "", ["bye"]) : edit(RULE)] } };
      },
      { "tasks.jsonl": jsonl(tasksWith(criteria)) },
    );
    const tight = await evolve("--max-calls", "18");
    const full = await evolve();
    expect(read(full.json.evolved)).not.toBe(read(tight.json.evolved));
    expect([tight.json.confidence, full.json.confidence]).toEqual([0.95, 0.975]);
    expect(tight.json.summary).toContain("The cap left holdout tasks out. Raise --max-cost");
    expect((await evolve("--iterations", "5")).json.confidence).toBe(0.975);
  });

  it("keeps to the cap, holdout included, when only some replies report a cost", async () => {
    let count = 0;
    const { evolve, requests } = await project(({ model, system }) => ({
      ...(model === "proposer" ? { json: { edits: [edit(RULE)] } } : { text: system.includes(RULE) ? "DONE" : "No." }),
      ...(count++ % 2 === 0 ? { usage: null } : { cost: 0.01 }),
    }));
    const { json } = await evolve("--max-cost", "0.50", "--concurrency", "1");
    expect(json.verdict).toBe("improved");
    // The first reply came before any cost was known.
    expect(requests.length).toBeLessThanOrEqual(51);
  });
});

describe("what the user is told", () => {
  it("names an edit's criteria, and shows an answer of the evolved file", async () => {
    const { evolve } = await project(({ model, system }) =>
      model === "proposer"
        ? { json: { edits: [edit(RULE), edit("Always start with the word HOWDY.")] } }
        : `Note. ${system.match(/DONE|HOWDY/g) ?? ""}`,
    );
    const report = read((await evolve()).json.report);
    expect(report).toContain('- The answer must contain "DONE"');
    expect(report).toContain("After:\n\n```text\nNote. DONE\n```");
  });

  it("says that the cap, not the skill, left it unchanged", async () => {
    const { json } = await (await project(obedient())).evolve("--max-calls", "3");
    expect(json.summary).toMatch(/^Unchanged.*Raise --max-cost or --max-calls/);
  });

  it("estimates to two digits, and warns when the cap cannot buy the tasks", async () => {
    const { home } = await project(obedient());
    const { json } = await runCommand(home, ["--skill", "notes", "--dry-run", "--json", "--max-calls", "5"]);
    for (const amount of [json.estimate.cost_usd, json.estimate.calls, json.estimate.tokens])
      expect(Number(amount.toPrecision(2))).toBe(amount);
    expect(json.notices.join()).toContain("Writing the tasks alone");
  });

  it("counts the reading of a reference that the skill names in the estimate", async () => {
    const estimateWith = async (mention: string) => {
      const { evolve } = await project(obedient(), {
        [SKILL_PATH]: `${SKILL}${mention}\n`,
        [`${dirname(SKILL_PATH)}/references/style.md`]: "Be plain. ".repeat(400),
      });
      return (await evolve("--dry-run")).json.estimate;
    };
    const [unnamed, named] = [await estimateWith(""), await estimateWith("Read references/style.md first.")];
    expect(named.calls / unnamed.calls).toBeGreaterThan(1.8);
    expect(named.tokens - unnamed.tokens).toBeGreaterThan(900 * unnamed.calls);
  });

  it.each([
    [["--goal", "reduce_timeout", "--optimizer", "gepa"], "gepa"],
    [["--eval-source", "synthetic"], "is a file"],
  ])("refuses %s before paying", async (flags, message) => {
    const { evolve, requests } = await project(obedient());
    const { code, json } = await evolve(...flags);
    expect([code, json.error, requests]).toEqual([2, expect.stringContaining(message), []]);
  });

  it.each([{ optimizer: "best" }, { evalSource: "gold" }])("refuses %o from a library's caller", (options) => {
    expect(() => withDefaults(options as EvolveOptions)).toThrow(/There is no/);
  });

  it("finishes when its reader has left", async () => {
    const { start, read } = await project(obedient());
    const { child, finished } = start();
    child.stdout.destroy();
    child.stderr.destroy();
    expect((await finished).code).toBe(0);
    expect(read("evolution/evolution_log.md")).toContain("improved");
  });
});
