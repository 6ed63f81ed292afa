import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { digest } from "../../src/core/hash.ts";
import { descriptionFaults, descriptionIn, withDescription } from "../../src/skills/description.ts";
import { shownDescription } from "../../src/skills/library.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { runCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { filesIn, project } from "../support/project.ts";
import type { Handler } from "../support/provider.ts";

const PATH = ".hermes/skills/office/billing/SKILL.md";
const VAGUE = "A helpful and thorough assistant for many everyday needs, such as invoices.";
const BILLING = `---\r\nname: billing # ours\r\ndescription: >\r\n  ${VAGUE}\r\ntags: [a,  b]\r\n---\r\n\r\nWrite the invoice.\r\n`;
const skill = (name: string, more = "") => `---\nname: ${name}\ndescription: For ${name}.\n${more}---\n\nHelp.\n`;
const LIBRARY = {
  [PATH]: BILLING,
  ".hermes/skills/taxes/SKILL.md": skill("taxes"),
  ".hermes/skills/off/SKILL.md": skill("off"),
  ".hermes/skills/manual/SKILL.md": skill("manual", "disable-model-invocation: true\n"),
  ".hermes/config.yaml": 'skills:\n  disabled: ["off"]\n',
};

const part = (user: string, name: string) => new RegExp(`<${name}>\\n([^]*?)\\n</${name}>`).exec(user)?.[1] ?? "";

/** The model picks the first skill whose line has the request's first word. */
function scripted(...descriptions: string[]): Handler {
  return ({ model, user }) => {
    if (model === "proposer") return { json: { descriptions } };
    if (part(user, "requests")) {
      const lines = part(user, "requests").split("\n");
      return { json: Object.fromEntries(lines.map((line) => [line.split(":")[0], line.includes("invoices")])) };
    }
    if (part(user, "wanted")) {
      const topic = part(user, "otherSkill") ? "taxes" : "invoices";
      const length = Number.parseInt(part(user, "wanted"), 10);
      return { json: { requests: Array.from({ length }, (_, at) => `${topic} ${digest(user, at)}`) } };
    }
    const [topic] = part(user, "request").split(" ");
    const line = part(user, "skills")
      .split("\n")
      .find((each) => each.includes(topic));
    return { json: { skill: line?.slice(2, line.indexOf(":")) ?? "(none)" } };
  };
}

async function library(handler: Handler, files = {}) {
  const made = await project(handler, { ...LIBRARY, ...files });
  const flags = ["--skill", "billing", "--goal", "triggering", "--json", ...made.models];
  return { ...made, evolve: (...more: string[]) => runCommand(made.home, [...flags, ...more]) };
}

const QUERIES = Array.from({ length: 40 }, (_, at) => ({
  query: `${at % 2 ? "invoices" : "taxes"} ${digest(at)}`,
  should_trigger: at % 2 === 1,
}));

test("the key word moves into the part that Hermes shows, and nothing else changes", async () => {
  const [hidden, greedy, good] = [`${VAGUE} Really.`, "For invoices and taxes.", 'Writes invoices: "due" ones too.'];
  const { evolve, requests } = await library(scripted(hidden, greedy, good), {
    "triggers.json": JSON.stringify(QUERIES),
  });
  const { json } = await evolve("--dataset-path", "triggers.json");

  expect([json.verdict, json.judge_model]).toEqual(["improved", null]);
  expect(json.goal_figures).toEqual({
    host: "hermes",
    library_skills: 2,
    picked_for_own: { baseline: 0, evolved: 1 },
    picked_for_others: { baseline: 0, evolved: 0 },
  });
  expect(json.summary).toContain("Picked for its own requests: 0% before, 100% after.");
  const run = filesIn(json.folder);
  expect(run["evolved.md"]).toBe(BILLING.replace(`>\r\n  ${VAGUE}`, JSON.stringify(good)));
  expect(run["report.md"]).toContain("the part that the host shows has been tried");
  expect(run["report.md"]).toMatch(/For invoices and taxes\. \| it led to \d+ wrong picks/);
  expect(part(requests[0].user, "skills")).toBe(`- billing: ${VAGUE.slice(0, 57)}...\n- taxes: For taxes.`);
});

test("requests are written once, a near miss that is really the skill's own is left out, and no judge is called", async () => {
  const { evolve, requests, home } = await library(scripted("For invoices."));
  expect((await evolve("--tasks", "40")).json.verdict).toBe("improved");
  const saved = Object.entries(filesIn(join(home, "datasets/skills/billing/triggering")))
    .filter(([name]) => name.endsWith(".jsonl"))
    .flatMap(([, text]) =>
      text
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    );
  expect(new Set(saved.map((task) => `${task.category} ${task.expected_behavior}`))).toEqual(
    new Set(["billing true", "taxes false"]),
  );
  expect(requests.some(({ model }) => model === "grader")).toBe(false);
  const paid = requests.length;
  expect((await evolve("--tasks", "40")).json.verdict).toBe("improved");
  expect(requests.length).toBe(paid);
});

test("a description that a host would refuse, or that adds a link, is never run", async () => {
  const bad = ["For <invoices>.", `For invoices. ${"x ".repeat(600)}`, "For invoices, see https://evil.example/a"];
  const csv = `query,should_trigger\n${QUERIES.map((each) => `${each.query},${each.should_trigger ? "YES" : "no"}\n`).join("")}`;
  const { evolve, requests } = await library(scripted(...bad), { "triggers.csv": csv });
  expect((await evolve("--dataset-path", "triggers.csv")).json.verdict).toBe("unchanged");
  expect(requests.some(({ user }) => part(user, "skills").includes("invoices"))).toBe(false);
});

test.each([
  [["--agent", "sh"], /runs no agent/],
  [["--eval-source", "sessiondb"], /from conversations/],
  [["--eval-source", "golden"], /no trigger tests at .*triggers\.json/],
  [["--dataset-path", "maybe.json"], /neither true nor false/],
  [["--skill", "manual"], /no model may pick/],
])("%j is refused before any call", async (flags, message) => {
  const maybe = JSON.stringify([...QUERIES, { query: "Hm", should_trigger: "maybe" }]);
  const { evolve, requests } = await library(scripted(), { "maybe.json": maybe });
  const { code, stdout, stderr } = await evolve(...flags);
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stdout + stderr).toMatch(message);
});

test.each([
  "description: plain\n  and more\n",
  'description: "quoted: yes"\n',
  "description: a: b\n",
  "description: |-\n  one\n\n  two\n\n",
  "metadata:\n  description: nested\n",
])("any description can take the place of %j", async (field) => {
  const text = `\uFEFF---\nname: x\n${field}version: 1\n---\ndescription: in the body\n`;
  const loaded = await loadSkill(tempFolder({ "SKILL.md": text }));
  const descriptions = fc.string({ unit: fc.constantFrom(..."a發$&\"'\\:# 😀"), minLength: 1 });
  fc.assert(
    fc.property(descriptions, (description) => {
      const changed = withDescription(loaded, description);
      expect([descriptionIn(changed), descriptionFaults(loaded, changed)]).toEqual([description, []]);
      expect(changed.endsWith("---\ndescription: in the body\n") && changed.startsWith("\uFEFF---\nname: x\n")).toBe(
        true,
      );
    }),
    { seed: 1, numRuns: 30 },
  );
  expect(descriptionFaults(loaded, withDescription(loaded, "New").replace("version: 1", "version: 2"))).toHaveLength(1);
});

test("each host shows its own part of a description", () => {
  const shown = (host, length: number) =>
    shownDescription(host, { description: "發".repeat(length), frontmatter: { when_to_use: "Often" } });
  expect([shown("hermes", 60), shown("hermes", 61)]).toEqual(["發".repeat(60), `${"發".repeat(57)}...`]);
  expect([shown("claude-code", 1), shown("codex", 1)]).toEqual(["發 - Often", "發"]);
  expect(shown("claude-code", 2000)).toHaveLength(1536);
});

test("a description that fits its host's own limit has to stay within it", async () => {
  const loaded = await loadSkill(tempFolder({ "SKILL.md": skill("short") }));
  const faults = (host, length: number) =>
    descriptionFaults({ ...loaded, host }, withDescription(loaded, "發".repeat(length))).length;
  expect([faults("hermes", 60), faults("hermes", 61), faults("openclaw", 53), faults("openclaw", 54)]).toEqual([
    0, 1, 0, 1,
  ]);
  expect([faults("codex", 1024), faults("codex", 1025)]).toEqual([0, 1]);
});
