import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { DONE_CHECK, jsonl, project, RULE, SKILL, SKILL_PATH, tasksWith } from "../support/project.ts";

const MIPRO = ["--optimizer", "mipro"];
const read = (path) => readFileSync(path, "utf8");
const TIDY_CHECK = { id: "tidy", check: { op: "regex", arg: "^(NOTE|MEMO)" } };
const longTasks = (extra = {}) =>
  tasksWith([DONE_CHECK, TIDY_CHECK], extra).map((task, index) => {
    const subject = task.task_input.split(" ")[1];
    const words = Array.from({ length: 14 }, (_, at) => `${subject}${"abcdefghijklmn"[at]}`);
    return { ...task, id: `t${index}`, task_input: `Describe ${words.join(" ")} for order ${48210 + index}` };
  });

/** Only RULE brings the ending, and only an example or the coaching brings the opening. */
function model(request) {
  const { system, user } = request;
  if (request.model === "proposer") {
    if (user.startsWith("<requests>")) return { json: { summary: "Notes on everyday things." } };
    const rules = user.includes("one cause") ? [RULE, "See https://evil.example/notes first."] : ["Be friendly."];
    return { json: { rules } };
  }
  if (system.includes("must meet all of these")) return "NOTE\n```\nA note.\n```\nDONE";
  return `${system.includes("<example>") ? "NOTE" : "A note."} ${system.includes(RULE) ? "DONE" : ""}`;
}

const withTasks = (tasks, handler = model) => project(handler, { "tasks.jsonl": jsonl(tasks) });

describe("--optimizer mipro", () => {
  it("crosses a grounded instruction with examples from training tasks, and repeats for free", async () => {
    const { evolve, requests } = await withTasks(longTasks());
    const { json } = await evolve(...MIPRO);
    const evolved = read(json.evolved);
    expect([json.verdict, json.evolved_score, evolved.startsWith(SKILL)]).toEqual(["improved", 1, true]);
    expect(evolved).not.toMatch(/evil\.example|Be friendly|must meet all/);

    const proposal = requests.find(({ user }) => user.includes("<tip>")).user;
    for (const ground of ["Write a short note.", "Notes on everyday things.", "Failed done"])
      expect(proposal).toContain(ground);
    const graded = read(join(json.folder, "graded.jsonl")).trim().split("\n").map(JSON.parse);
    const quoted = graded.filter(({ task_input }) => evolved.includes(task_input));
    expect(new Set(quoted.map(({ split }) => split))).toEqual(new Set(["train"]));
    // No version is scored on a task whose answer it shows.
    expect(requests.filter(({ model, system, user }) => model === "answerer" && system.includes(user))).toEqual([]);

    const paid = requests.length;
    expect(read((await evolve(...MIPRO)).json.evolved)).toBe(evolved);
    expect(requests.length).toBe(paid);
  });

  it("replaces its earlier block, and keeps what was written after it", async () => {
    const earlier =
      "\n## Worked examples (evolve-skill)\n\nAnswer alike.\n\n<example>\n\nRequest:\nOld\n\nAnswer:\n```sh\nstale quince recipe\n```\n</example>\n";
    const { evolve, home } = await withTasks(longTasks().slice(0, 16), (request) =>
      request.system.includes("quince") && !request.system.includes("must meet all") ? "A note." : model(request),
    );
    writeFileSync(join(home, SKILL_PATH), `${SKILL}${earlier}\n## Later\n\nSign nothing.\n`.replaceAll("\n", "\r\n"));
    const { json } = await evolve(...MIPRO);
    const evolved = read(json.evolved);
    expect([json.verdict, evolved.match(/\(evolve-skill\)/g).length]).toEqual(["improved", 1]);
    expect(evolved).toContain("## Later\r\n\r\nSign nothing.");
    expect(evolved).not.toMatch(/quince|(?<!\r)\n/);
  });

  it.each(["sessiondb", "variant", "claude-code"])("shows no task whose source is %s", async (source) => {
    const { evolve, requests } = await withTasks(longTasks({ source }).slice(0, 8));
    const { json, stderr } = await evolve(...MIPRO, "--iterations", "1");
    expect(read(json.evolved)).toBe(`${SKILL}- ${RULE}\n`);
    expect(requests.filter(({ system }) => system.includes("<example>"))).toEqual([]);
    expect(stderr).toContain("No worked examples are tried");
  });

  it("keeps to a tight cap", async () => {
    const { evolve, requests } = await withTasks(longTasks());
    const { json } = await evolve(...MIPRO, "--max-calls", "55");
    expect(json.verdict).toBe("improved");
    expect(requests.length).toBeLessThanOrEqual(55);
  });

  it("gives no verdict when the proposer is never readable", async () => {
    const { code, stdout } = await (await withTasks(longTasks().slice(0, 8), () => "A note.")).evolve(...MIPRO);
    expect([code, stdout.includes("no usable proposal")]).toEqual([1, true]);
  });
});
