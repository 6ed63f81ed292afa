import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fingerprint } from "../../src/core/task-fingerprint.ts";
import { compileCheckPattern } from "../../src/core/task-schema.ts";
import { workspaceAt } from "../../src/core/workspace.ts";
import { loadGolden } from "../../src/datasets/golden.ts";
import { tempFolder } from "../support/folders.ts";
import { idsOf, jsonl, numberedTasks, skillIn } from "./support.ts";

async function loadFrom(root, path, options = {}) {
  const base = { skill: skillIn(join(root, "skill")), workspace: workspaceAt(root), seed: 1, pinned: new Map() };
  const dataset = await loadGolden(path && join(root, path), { ...base, ...options });
  const tasks = Object.values(dataset.splits).flat();
  return { ...dataset, tasks: tasks.sort((a, b) => (a.task_input < b.task_input ? -1 : 1)) };
}
const load = (name, content, options = {}) => loadFrom(tempFolder({ [name]: content }), name, options);
const pairs = ({ tasks }) => tasks.map((task) => [task.task_input, task.expected_behavior]);

describe("JSON", () => {
  test("each bad line is reported by number, and the rest loads", async () => {
    const withCheck = (check) => ({ task_input: "x", criteria: [{ check }] });
    const good = { task_input: "Good", expected_behavior: "Fine", difficulty: "medium", source: "claude-code" };
    const bad = [
      withCheck({ op: "regex", arg: "(" }),
      withCheck({ op: "startswith", arg: "a" }),
      { task_input: " ", expected_behavior: "y" },
      { task_input: "x" },
      7,
      {
        task_input: "x",
        criteria: [
          { id: "a", text: "One" },
          { id: "a", text: "Two" },
        ],
      },
    ];
    const { tasks, notices } = await load("a.jsonl", `{"task_input": "cut\n\n${jsonl([...bad, good, good])}`);
    expect(tasks).toMatchObject([good]);
    expect(notices).toEqual(
      [
        /line 1 .*not valid JSON/,
        /line 3 .*not a valid regular expression/,
        /line 4 .*must be one of contains/,
        /line 5 .*task_input is empty/,
        /line 6 .*neither an expected answer nor criteria/,
        /line 7 .*not a JSON object/,
        /line 8 .*same id/,
        /line 10 .*duplicate of line 9/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test("JSONL may have a fence, comments and final commas", async () => {
    const loaded = await load("a.jsonl", '```json\n# Mine\n{"task_input": "a,]", "expected_behavior": "b",},\n```');
    expect([pairs(loaded), loaded.notices]).toEqual([[["a,]", "b"]], []]);
  });

  test("ids are unique, and the same in any order", async () => {
    const lines = [
      { task_input: "a" },
      { task_input: "b" },
      { id: "x", task_input: "c" },
      { id: "x", task_input: "d" },
    ];
    const tasks = lines.map((line) => ({ ...line, expected_behavior: "y" }));
    const ids = idsOf((await load("a.jsonl", jsonl(tasks))).tasks);
    expect(new Set(ids).size).toBe(4);
    expect(idsOf((await load("a.jsonl", jsonl(tasks.toReversed()))).tasks).slice(0, 2)).toEqual(ids.slice(0, 2));
  });

  test("an array may have comments and a final comma, and its bad entries have line numbers", async () => {
    const loaded = await load("a.json", '// Mine\n[\n{"question": "Q", "answer": "A"},\n{"question": "R"},\n]');
    expect(pairs(loaded)).toEqual([["Q", "A"]]);
    expect(loaded.notices).toEqual([expect.stringContaining("line 4")]);
  });

  test.each([
    ["a.json", '[\n{"task_input": "a" "x"}]', /line 2/],
    ["a.json", '{\n"skill_name": "x"\n}', /no list of tasks/],
    ["a.json", '[{"query": "a", "should_trigger": true}]', /"query", "should_trigger"/],
    ["a.jsonl", "", /No usable task/],
    ["a.jsonl", "{}\n".repeat(50_001), /limit of 50,000/],
    ["a.xlsx", "PK", /workbook/],
  ])("a file with nothing to use is refused (%#)", async (name, content, message) => {
    await expect(load(name, content)).rejects.toMatchObject({
      name: "UsageError",
      message: expect.stringMatching(message),
    });
  });

  test("evals.json is found in the skill, with files from inside it only", async () => {
    const evals = [
      { id: 1, prompt: "A", expected_output: "Sums", files: ["evals/files/a.csv"], expectations: ["Has a total"] },
      { id: 2, prompt: "B", files: [], assertions: ["Has a total"] },
      { id: 3, prompt: "C", expected_output: "x", files: ["../outside.txt"] },
      { id: 4, prompt: "D", expected_output: "x", files: ["link.txt"] },
    ];
    const root = tempFolder({
      "skill/evals/evals.json": JSON.stringify({ skill_name: "triage", evals }),
      "skill/evals/files/a.csv": "1,2",
      "outside.txt": "private",
    });
    symlinkSync(join(root, "outside.txt"), join(root, "skill/link.txt"));
    const { tasks, notices } = await loadFrom(root, undefined);
    expect(tasks).toMatchObject([
      { id: "1", expected_behavior: "Sums", files: { "a.csv": "1,2" }, criteria: [{ text: "Has a total" }] },
      { id: "2", criteria: tasks[0].criteria },
    ]);
    expect(notices).toEqual(Array(2).fill(expect.stringContaining("not in the skill's folder")));
  });

  test("secrets are redacted, and checks on them still match", async () => {
    const task_input = "Write to mei.lin@corp.tw now.\npassword: Tr0ub4dor-x9\nThanks";
    const checks = [
      { op: "contains", arg: "mei.lin@corp.tw" },
      { op: "not_contains", arg: "Tr0ub4dor-x9" },
      { op: "regex", arg: "(?i)to\\s+mei\\.lin@corp\\.tw\\s.*" },
    ];
    const [task] = (await load("a.jsonl", jsonl([{ task_input, criteria: checks }]))).tasks;
    expect(JSON.stringify(task)).not.toMatch(/corp|Tr0ub4dor/);
    const [email, password, pattern] = task.criteria.map(({ check }) => check.arg);
    expect(task.task_input).toBe(`Write to ${email} now.\npassword: ${password}\nThanks`);
    expect(task.task_input).toMatch(compileCheckPattern(pattern));
  });
});

describe("tables", () => {
  test.each([
    ["commas", 'Question,Expected Answer\n"A, b\nc",One\nD,Two\n'],
    ["a BOM, CRLF and semicolons", '\uFEFFinput;output\r\n"A, b\r\nc";One\r\nD;Two'],
    ["tabs and Chinese headers", 'ID\t問題\t標準答案\n\t"A, b\nc"\tOne\n2\tD\tTwo\n'],
    ["a title and blank rows", 'Tests, March\n,\n\nprompt,answer,\n"A, b\nc",One,\n,,\nD,Two,\n'],
    ["spaces after commas", 'answer, question\nOne, "A, b\nc"\nTwo, D\n'],
    ["a code fence", '```csv\ninput,answer\n"A, b\nc",One\nD,Two\n```\n'],
    ["a repeated header", 'sep=,\ninput,answer\n"A, b\nc",One\ninput,answer\nD,Two\n'],
  ])("%s", async (_, content) => {
    const loaded = await load("a.csv", content);
    expect(pairs(loaded)).toEqual([
      ["A, b\nc", "One"],
      ["D", "Two"],
    ]);
    expect(loaded.notices).toEqual([]);
  });

  test("bad rows are reported by line, and rows below an open quote load", async () => {
    const loaded = await load("a.csv", 'input,answer\n"A\nb",One\nx,y,z\n,Empty\n5" disk,Two\n"open,x\nC,Three\n');
    expect(pairs(loaded)).toEqual([
      ['5" disk', "Two"],
      ["A\nb", "One"],
      ["C", "Three"],
    ]);
    expect(loaded.notices.map((notice) => notice.match(/line (\d+)/)[1])).toEqual(["4", "5", "7"]);
  });

  test("context and criteria cells are used, and other columns are named", async () => {
    const { tasks, notices } = await load("a.csv", 'question,context,criteria,owner\nQ,Passage,"Is short\nIs kind",Me');
    expect(tasks).toMatchObject([
      { context: [{ role: "user", content: "Passage" }], criteria: [{ text: "Is short" }, { text: "Is kind" }] },
    ]);
    expect(notices).toEqual(['These columns are not used: "owner"']);
  });

  test("a split that groups make uneven is explained", async () => {
    const rows = numberedTasks(10).map((task) => `${task.task_input},Gives the sum,all`);
    const { notices } = await load("a.csv", ["input,answer,group", ...rows].join("\n"));
    expect(notices).toEqual([expect.stringContaining("The holdout has 0 of 10")]);
  });

  const tickets = `Tickets\ntext;category\n${numberedTasks(20)
    .map((task, n) => `${task.task_input};${["refund", "lost_card", "Refund.", "lost_card"][n % 4]}\n`)
    .join("")}`;

  test("unclear or misnamed columns list the headers and name the flags", async () => {
    await expect(load("a.csv", tickets)).rejects.toMatchObject({
      message: expect.stringContaining('"text", "category"'),
      hint: expect.stringMatching(/--input-column and --answer-column/),
    });
    await expect(load("a.csv", tickets, { answerColumn: "intent" })).rejects.toThrow('no column named "intent"');
    await expect(load("a.csv", "prompt,input,answer\na,b,c")).rejects.toThrow("Cannot tell");
  });

  test("repeated labels become code checks, spread over the splits", async () => {
    const { tasks, splits, notices } = await load("a.csv", tickets, { inputColumn: "Text", answerColumn: "category" });
    expect(tasks[0].criteria).toEqual([
      { id: "answer:refund", text: 'The answer is exactly "refund"', check: { op: "equals", arg: "refund" } },
    ]);
    expect(splits.holdout.filter((task) => task.criteria[0].id === "answer:refund")).toHaveLength(4);
    expect(notices).toEqual([expect.stringContaining("2 labels")]);
  });

  test.each([
    ["expected_behavior", ["Be brief", "Be kind"]],
    ["answer", ["It refuses.", "It agrees."]],
    ["答案", ["先道歉，再退款", "先查單，再回覆"]],
  ])("repeated descriptions under %s stay with the judge", async (header, answers) => {
    const rows = numberedTasks(10).map((task, n) => `${task.task_input},${answers[n % 2]}`);
    const [task] = (await load("a.csv", [`input,${header}`, ...rows].join("\n"))).tasks;
    expect([task.expected_behavior, task.criteria]).toEqual([answers[0], undefined]);
  });
});

describe("folders", () => {
  const tasks = numberedTasks(7);
  const splitIn = (folder, holdout) => ({
    [`${folder}/train.jsonl`]: jsonl(tasks.slice(0, 2)),
    [`${folder}/val.jsonl`]: jsonl(tasks.slice(2, 3)),
    [`${folder}/holdout.jsonl`]: jsonl(holdout),
  });

  test("the user's split is kept, but for holdout tasks that the search sees", async () => {
    const twin = { ...tasks[2], id: "twin", task_input: `Please: ${tasks[2].task_input}` };
    const root = tempFolder(splitIn("data", [twin, tasks[0], ...tasks.slice(3)]));
    const { splits, notices } = await loadFrom(root, "data", { pinned: new Map([[fingerprint(tasks[3]), "train"]]) });
    expect(Object.values(splits).map(idsOf)).toEqual([
      ["t0", "t1", "t3"],
      ["t2", "twin"],
      ["t4", "t5", "t6"],
    ]);
    expect(notices.join("\n")).toMatch(/line 2 of holdout.jsonl.*\n.*twin moved from holdout to val.*\n.*t3 moved/);
  });

  test("golden.jsonl is used in a plain folder, and before saved tasks in the workspace", async () => {
    const golden = jsonl(numberedTasks(10));
    const saved = "datasets/skills/triage";
    const root = tempFolder({ "data/golden.jsonl": golden, [`${saved}/golden.jsonl`]: golden, ...splitIn(saved, []) });
    expect((await loadFrom(root, "data")).tasks).toHaveLength(10);
    expect((await loadFrom(root, undefined)).path).toBe(join(root, saved, "golden.jsonl"));
  });

  test("with no tasks anywhere, the error says where it looked", async () => {
    await expect(loadFrom(tempFolder(), undefined)).rejects.toThrow(/evals or .*triage/);
  });
});
