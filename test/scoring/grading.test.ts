import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { NO_USAGE } from "../../src/models/budget.ts";
import { chatRunner } from "../../src/scoring/chat-runner.ts";
import { passesCheck } from "../../src/scoring/checks.ts";
import { serveCall, UNAVAILABLE } from "../../src/scoring/fixtures.ts";
import { gradeAnswer } from "../../src/scoring/grade.ts";
import { modelJudge } from "../../src/scoring/judge.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";

const answer = (text, steps = []) => ({ text, steps, tokens: null });

function scripted(...replies) {
  const requests = [];
  const model = async (request) => ({
    text: "",
    toolCalls: [],
    usage: NO_USAGE,
    ...replies[Math.min(requests.push(request), replies.length) - 1],
  });
  return { model, requests };
}
const calling = (name, args) => ({ toolCalls: [{ id: "1", name, arguments: JSON.stringify(args) }] });

describe("checks", () => {
  it.each([
    ["contains", "Refund", "a refund is due", true],
    ["not_contains", "sorry", "Sorry!", false],
    ["regex", "^\\p{sc=Han}+$", " 你好\n", true],
    ["regex", "^a$", "a\nb", false],
    ["equals", "yes", " yes\n", true],
    ["equals", "yes", "Yes.", false],
    ["max_chars", 2, "好😀", true],
    ["min_chars", 3, "好😀", false],
    ["json", undefined, "```json\n{}\n```", false],
    ["json", ["a"], '{"a": null}', true],
    ["json", ["toString"], "{}", false],
    ["tool_called", "search", "I called search", false],
  ])("%s %j on %j is %s", (op, arg, text, passes) => {
    expect(passesCheck({ op, arg }, answer(text))).toBe(passes);
  });

  it("stops a runaway pattern and names it", () => {
    expect(() => passesCheck({ op: "regex", arg: "^(a+)+$" }, answer(`${"a".repeat(60)}!`))).toThrow(
      "/^(a+)+$/ ran for over",
    );
  });
});

describe("replaying tools", () => {
  const fetcher = {
    name: "fetch",
    calls: [
      { arguments: { url: "https://a.example/x", timeout: 5 }, result: "timed out", error: true },
      { arguments: { url: "https://a.example/x" }, result: "page x" },
    ],
  };
  const search = { name: "search", calls: [{ arguments: { query: "台北 今日 科技新聞" }, result: "three stories" }] };

  it("serves a recorded call's results in their order", () => {
    const first = serveCall(fetcher, { url: "https://a.example/x/" }, []);
    expect(first).toEqual({ result: "Error: timed out", outcome: "served" });
    expect(serveCall(fetcher, { url: "https://a.example/x" }, [first]).result).toBe("page x");
  });

  it("allows a search to be reworded, and serves nothing for another URL, subject or tool", () => {
    expect(serveCall(search, { query: "今日科技新聞" }, []).result).toBe("three stories");
    for (const [tool, asked] of [
      [fetcher, { url: "https://a.example/y" }],
      [search, { query: "高雄 天氣" }],
      [undefined, {}],
    ]) {
      expect(serveCall(tool, asked, [])).toEqual({ result: UNAVAILABLE, outcome: "unavailable" });
    }
  });

  it("captures any write", () => {
    expect(serveCall({ name: "save", writes: true, calls: [] }, { path: "a" }, []).outcome).toBe("captured");
  });
});

describe("the chat runner", () => {
  const task = {
    id: "t",
    task_input: "Go",
    context: [{ role: "user", content: "Earlier" }],
    files: { "a.csv": "1,2" },
  };
  const skillWithFiles = () => {
    const root = tempFolder({
      "s/SKILL.md": "Body",
      "s/references/a.md": "the rules",
      "s/evals/evals.json": "the answers",
      "outside.md": "private",
    });
    return loadSkill(join(root, "s"));
  };

  it("reads the skill's own files, and neither its evals nor anything outside", async () => {
    const reads = ["references/a.md", "evals/evals.json", "../outside.md"].map((path) =>
      calling("read_skill_file", { path }),
    );
    const { model, requests } = scripted(...reads, { text: "Done" });
    const { text, steps } = await (await chatRunner(await skillWithFiles(), model, 100))("Candidate", task, "0");
    expect([text, ...steps.map((step) => step.result)]).toEqual(["Done", "the rules", UNAVAILABLE, UNAVAILABLE]);
    expect(requests[0].messages.map(({ content }) => content)).toEqual([
      expect.stringMatching(/Candidate$/),
      "Earlier",
      expect.stringMatching(/^Go[\s\S]*a\.csv[\s\S]*1,2/),
    ]);
  });

  it("offers no skill file without the skill, and ends a loop of calls with no answer", async () => {
    const { model, requests } = scripted(calling("read_skill_file", { path: "references/a.md" }));
    const { text, steps } = await (await chatRunner(await skillWithFiles(), model, 100))(null, task, "0");
    expect([text, requests[0].tools, steps[0].outcome]).toEqual(["", undefined, "unavailable"]);
  });
});

describe("grading", () => {
  const criteria = [
    { id: "short", check: { op: "max_chars", arg: 99 } },
    { id: "kind", text: "It is kind" },
  ];
  const tools = [{ name: "fetch", calls: [] }];
  const grade = async (task, given, ...rulings) => {
    const { model, requests } = scripted({
      text: JSON.stringify(Object.fromEntries(rulings.map((met, index) => [`c${index + 1}`, { reason: "So.", met }]))),
    });
    const grades = await gradeAnswer(modelJudge(model), {
      task: { id: "t", task_input: "Go", ...task },
      answer: given,
      skillText: "Skill",
      sample: "0",
    });
    return { met: grades.map((each) => each.met), requests };
  };

  it("asks the judge only what code cannot decide", async () => {
    const { met, requests } = await grade({ criteria }, answer("Hm"), false);
    expect(met).toEqual([true, false]);
    expect(Object.keys(requests[0].schema.properties)).toEqual(["c1"]);
  });

  it("fails everything for no answer, or for a link that no tool returned, without asking", async () => {
    expect(await grade({ criteria }, answer(" "))).toEqual({ met: [false, false], requests: [] });
    expect(await grade({ criteria, tools }, answer("See https://news.example/1"))).toEqual({
      met: [false, false],
      requests: [],
    });
  });

  it("fails everything when the judge finds an invented result, and hides the skill's files from it", async () => {
    const steps = [
      { name: "read_skill_file", arguments: "{}", result: "skill secrets", outcome: "skill-file" },
      { name: "fetch", arguments: "{}", result: "rain", outcome: "served" },
    ];
    const { met, requests } = await grade({ criteria, tools }, answer("Sunny", steps), true, false);
    expect(met).toEqual([false, false]);
    expect(requests[0].messages[1].content).toContain("rain");
    expect(JSON.stringify(requests)).not.toContain("skill secrets");
  });

  it("makes no score of an unreadable grade", async () => {
    await expect(grade({ criteria }, answer("Hm"), "perhaps")).rejects.toMatchObject({ reason: "unreadable" });
  });
});
