import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digest } from "../../src/core/hash.ts";
import { compare, evolve } from "../../src/index.ts";
import { runCommand } from "../support/command.ts";
import { DONE_CHECK, filesIn, jsonl, project, RULE, SKILL_PATH } from "../support/project.ts";
import type { Handler, SeenRequest } from "../support/provider.ts";

const HEAD = "---\nname: notes\ndescription: Writes notes.\n---\n\n# Notes\n\n";
const WORDY = "It is really very important to remember, whenever you write anything, to keep the note short.";
const LEGAL = `## Legal notes\n\n${"Quote the statute by its full title, and name the court. ".repeat(30).trim()}\n\n| Court | Form |\n|---|---|\n| High | [N1](https://courts.example/n1) |\n\n\`\`\`text\nIn re: the estate\n\`\`\``;
const ENDING = `## Endings\n\n${"Readers look for the last word before anything else. ".repeat(5)}${RULE}`;
const BLOATED = `${HEAD}${WORDY}\n\n${LEGAL}\n\n${ENDING}\n`;
const TOKENS = ["--goal", "improve_token_efficiency"];

const tasks = (count: number) =>
  jsonl(Array.from({ length: count }, (_, at) => ({ task_input: digest(at), criteria: [DONE_CHECK] })));
const files = (count = 10, skill = BLOATED) => ({ [SKILL_PATH]: skill, "tasks.jsonl": tasks(count) });
const pathsIn = (home: string) => ({ workspace: home, datasetPath: join(home, "tasks.jsonl") });
const cut = (find: string, replace: string) => ({ find, replace, reason: "Shorter." });
const MOVE = { heading: "Legal notes", neededFor: "For a legal note." };

/** The answerer reads the file on endings if the skill names one, and obeys the rule if it has seen it. */
function scripted(reply: unknown, answer = (_request: SeenRequest): string | undefined => undefined): Handler {
  return (request) => {
    if (request.model === "proposer") return { json: reply };
    const path = /references\/endings\.md/.exec(request.system)?.[0];
    if (path && request.messages.length === 2) return { toolCalls: [{ name: "read_skill_file", arguments: { path } }] };
    return answer(request) ?? (JSON.stringify(request.messages).includes(RULE) ? "A note. DONE" : "A note.");
  };
}

test("a bloated skill gets cheaper: a rare section moves whole, and a harmful cut is dropped", async () => {
  const edits = [cut(WORDY, "Keep the note short."), cut(RULE, "End well.")];
  const skill = BLOATED.replaceAll("\n", "\r\n");
  const { evolve, home, read, requests } = await project(scripted({ moves: [MOVE], edits }), files(100, skill));
  const { json, code } = await evolve(...TOKENS);

  expect([code, json.verdict, json.goal, json.holdout_examples]).toEqual([0, "improved", TOKENS[1], 80]);
  expect(json.goal_figures.saving_interval[0]).toBeGreaterThan(0.3);
  expect(json.interval[0]).toBeGreaterThan(-0.05);
  expect(json.summary).toMatch(/Tokens a task went from \d+ to \d+: a saving of .*1 moved to references, 1 reworded/);
  const run = filesIn(json.folder);
  expect(run["evolved.md"].replaceAll("\r\n", "\n")).toBe(
    `${HEAD}Keep the note short.\n\n## Legal notes\n\nFor a legal note, read \`references/legal-notes.md\`.\n\n${ENDING}\n`,
  );
  expect(run["report.md"]).toContain("### Moved to references/legal-notes.md");
  expect(run["report.md"]).toContain(WORDY);
  expect(run["report.md"]).toMatch(/End well\. \| with it, answers failed/);
  expect(JSON.parse(run["metrics.json"]).goal_figures).toEqual(json.goal_figures);

  const paid = requests.length;
  expect((await evolve(...TOKENS)).json.verdict).toBe("improved");
  expect(requests.length).toBe(paid);
  expect(read(SKILL_PATH)).toBe(skill);
  expect((await runCommand(home, ["status"])).stdout).toContain("Goal    improve_token_efficiency");
  execFileSync("git", ["apply", json.patch], { cwd: json.apply_in, stdio: "ignore" });
  expect(filesIn(join(home, ".claude/skills/notes/references"))["legal-notes.md"]).toBe(
    `${LEGAL}\n`.replaceAll("\n", "\r\n"),
  );
});

test("a section that every task reads stays, and a small holdout proves nothing however even its scores", async () => {
  const moves = [MOVE, { heading: "## Endings", neededFor: "any note" }];
  const { json, stderr } = await (await project(scripted({ moves, edits: [] }), files(30))).evolve(...TOKENS);
  expect(stderr).toContain("12 cannot prove that the score falls by less than 0.05, which takes at least 73");
  expect([json.verdict, json.improvement, json.changed_files]).toEqual(["unproven", 0, ["references/legal-notes.md"]]);
  expect(json.summary).toContain("About 73 holdout tasks would tell.");
  expect(filesIn(json.folder)["report.md"]).toContain("read so often");
});

test("a deleted passage is kept in a reference, unless it was said twice", async () => {
  const [twice, unique] = [
    "Please do keep the note short.",
    `Never promise refunds after 30 days. ${"Truly. ".repeat(150)}`,
  ];
  const skill = `${HEAD}Keep the note short, please do.\n\n${twice}\n\n${unique.trim()}\n\n${RULE}\n`;
  const edits = [cut(twice, ""), cut(unique.trim(), "")];
  const { json } = await (await project(scripted({ edits }), files(10, skill))).evolve(...TOKENS);
  const run = filesIn(json.folder);
  expect(run["evolved.md"]).not.toMatch(/refunds|Please do/);
  expect(run["evolved.md"]).toContain("references/more-detail.md");
  expect(run["files/evolved/references/more-detail.md"].trim()).toBe(unique.trim());
  expect(json.summary).toContain("1 moved to references, 0 reworded, 1 deleted.");
});

test("a Chinese skill is pointed to its references in Chinese, and only once to each", async () => {
  const [first, second] = ["退款須在 30 天內辦理。".repeat(30), "發票號碼共有 8 碼。".repeat(30)];
  const skill = `${HEAD}請寫簡短的筆記。${RULE}\n\n${first}\n\n${second}\n\n## 法律文件\n\n${"引用條文時應該寫出全名。".repeat(30)}\n`;
  const reply = { moves: [{ heading: "法律文件", neededFor: "法律問題" }], edits: [cut(first, ""), cut(second, "")] };
  const { json } = await (await project(scripted(reply), files(10, skill))).evolve(...TOKENS);
  const run = filesIn(json.folder);
  expect(run["evolved.md"]).toContain("涉及法律問題時，先讀 `references/法律文件.md`。");
  expect(run["evolved.md"].match(/再讀 `references\/more-detail\.md`/g)).toHaveLength(1);
  expect(run["files/evolved/references/more-detail.md"].trim()).toBe(`${first}\n\n${second}`);
});

test("a reference that answers read can be shortened, but not so as to lose a number", async () => {
  const [file, padding, limit] = ["references/endings.md", WORDY.repeat(9), "Use at most 12 lines."];
  const edits = [cut(padding, "Be short."), cut(limit, "Use few lines.")].map((edit) => ({ ...edit, file }));
  const reference = { [`.claude/skills/notes/${file}`]: `${padding}\n\n${limit}\n\n${RULE}\n` };
  const { evolve } = await project(scripted({ edits }), { ...files(10, `${HEAD}Read ${file}.\n`), ...reference });
  const { json } = await evolve(...TOKENS);
  expect(filesIn(json.folder)[`files/evolved/${file}`]).toBe(`Be short.\n\n${limit}\n\n${RULE}\n`);
  expect(json.goal_figures.file_reads_per_task).toEqual({ baseline: 1, evolved: 1 });
  expect(json.goal_figures.saving).toBeGreaterThan(0.3);
});

test("a prompt file has nowhere to move to, so a cut that loses a number is refused", async () => {
  const edits = [cut("Refund within 30 days, and never any later.", "Refund soon.")];
  const prompt = `${RULE}\n\n${edits[0].find}\n`;
  const { home, models } = await project(scripted({ edits }), { ...files(), "AGENTS.md": prompt });
  const flags = ["--file", "AGENTS.md", "--dataset-path", "tasks.jsonl", "--json", ...models, ...TOKENS];
  const { json } = await runCommand(home, flags);
  expect(json.verdict).toBe("unchanged");
  expect(filesIn(json.folder)["report.md"]).toContain("It would lose 30");
});

test("a saving that harms only unseen tasks is regressed", async () => {
  const split = (from: number, count: number) =>
    tasks(from + count)
      .split("\n")
      .slice(from)
      .join("\n");
  const harmed = ({ system, user }: SeenRequest) =>
    split(12, 12).includes(user) && !system.includes(WORDY) ? "A note." : undefined;
  const folder = { "set/train.jsonl": split(0, 8), "set/val.jsonl": split(8, 4), "set/holdout.jsonl": split(12, 12) };
  const { evolve } = await project(scripted({ edits: [cut(WORDY, "Be short.")] }, harmed), { ...files(), ...folder });
  const { json, code } = await evolve(...TOKENS, "--dataset-path", "set");
  expect([code, json.verdict]).toEqual([3, "regressed"]);
  expect(json.summary).toMatch(/^Regressed: the new version answers worse/);
});

test("a cut that makes answers longer than it saves is dropped", async () => {
  const rambling = ({ system }: SeenRequest) => (system.includes(WORDY) ? undefined : `${"Well. ".repeat(99)}DONE`);
  const { evolve } = await project(scripted({ edits: [cut(WORDY, "Write.")] }, rambling), files());
  const { json } = await evolve(...TOKENS);
  expect([json.verdict, json.goal_figures]).toEqual(["unchanged", null]);
  expect(filesIn(json.folder)["report.md"]).toMatch(/with it, tasks took [\d.]+% more/);
});

test("reduce_timeout keeps the edit that saves calls, and neither an idle one nor one that saves by failing", async () => {
  const [first, recap] = ["Search first.", "Add a recap."];
  const edits = [cut(first, "Search only if asked."), cut("", "Be mindful."), cut(`${recap} ${RULE}`, "Stop early.")];
  const runner = ({ skill }) => ({
    text: skill.includes(RULE) ? `${"A recap. ".repeat(40)}DONE` : "No.",
    toolCalls: skill.includes(first) ? [{ name: "search", arguments: "{}", result: "Found." }] : [],
  });
  const { home, url } = await project(scripted({ edits }), files(92, `${HEAD}${first}\n${recap} ${RULE}\n`));
  const models = { baseUrl: url, optimizerModel: "proposer", runner };
  const json = await evolve({
    ...pathsIn(home),
    skill: join(home, SKILL_PATH),
    ...models,
    goal: "Reduce-Timeout",
    iterations: 1,
  });
  expect([json.verdict, json.goal]).toEqual(["improved", "reduce_timeout"]);
  expect(json.goal_figures.tool_calls_per_task).toEqual({ baseline: 1, evolved: 0 });
  expect(json.summary).toContain("Tool calls a task went from 1 to 0");
  expect(filesIn(json.folder)["evolved.md"]).toBe(`${HEAD}Search only if asked.\n${recap} ${RULE}\n`);
});

test("a tight cap still ends in a verdict", async () => {
  const { evolve, requests } = await project(scripted({ moves: [MOVE], edits: [] }), files(100));
  const { json } = await evolve(...TOKENS, "--max-calls", "80");
  expect(json.verdict).toBe("unproven");
  expect(json.summary).toContain("The cap left holdout tasks out");
  expect(requests.length).toBeLessThanOrEqual(80);
});

test("compare gives a hand edit the goal's verdict", async () => {
  const { home, url } = await project(scripted({}), { ...files(92), "short.md": `${HEAD}${RULE}\n` });
  const sides = {
    ...pathsIn(home),
    a: join(home, SKILL_PATH),
    b: join(home, "short.md"),
    baseUrl: url,
    goal: TOKENS[1],
  };
  const json = await compare({ ...sides, runner: ({ skill }) => ({ text: "DONE", tokens: skill.length }) });
  expect([json.verdict, json.improvement]).toEqual(["improved", 0]);
  expect(json.goal_figures.saving).toBeGreaterThan(0.5);
  expect(json.summary).not.toContain("search");
  const dearer = await compare({
    ...sides,
    seed: 1,
    runner: ({ skill }) => ({ text: "DONE", tokens: 9000 - skill.length }),
  });
  // The holdout is worn by now, which must not widen the interval of a loss.
  expect([dearer.verdict, dearer.confidence]).toEqual(["regressed", 0.95]);
  await expect(compare({ ...sides, runner: () => "DONE" })).rejects.toThrow("count of its tokens");
});

test("by default the plan holds out enough tasks, in a folder of their own, and refuses to swap an optimizer", async () => {
  const { home } = await project(scripted({}), files());
  const plan = (more = {}) =>
    evolve({ skill: join(home, SKILL_PATH), workspace: home, goal: "reduce_timeout", dryRun: true, ...more });
  expect(await plan()).toMatchObject({
    provable: true,
    tasks: { holdout: 200, path: join(home, "datasets/skills/notes/savings") },
    estimate: { over_cap: false },
  });
  expect(await plan({ tasks: 60 })).toMatchObject({ provable: false, tasks: { holdout: 24 } });
  await expect(plan({ optimizer: "gepa" })).rejects.toThrow(/gepa looks only for better answers/);
  for (const goal of ["reduce_timeouts", "token efficiency", "Trigger"])
    await expect(plan({ goal })).rejects.toThrow(/no goal named/);
  expect(await plan({ goal: "use fewer tokens" })).toMatchObject({ goal: "use fewer tokens" });
  await expect(plan({ intent: "repair" })).rejects.toThrow(/intent repair/);
});
