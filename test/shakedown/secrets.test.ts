import { expect, it } from "vitest";
import { digest } from "../../src/core/hash.ts";
import { runHook } from "../everyday/support.ts";
import { runCommand } from "../support/command.ts";
import { DONE_CHECK, edit, filesIn, jsonl, project, RULE, SKILL, SKILL_PATH, tasksWith } from "../support/project.ts";

// Conversations have their own test, in test/mining/run.test.ts.
const PLACES = [
  "task",
  "turn",
  "file",
  "tool",
  "reference",
  "note",
  "approach",
  "hook",
  "goal",
  "lesson",
  "answer",
  "call",
  "grade",
  "edit",
  "reason",
  "error",
];
const keyOf = (place: string) => `sk-or-v1-${digest(place)}${digest(place, 1)}${digest(place, 2).slice(0, 16)}`;
const KEY = Object.fromEntries(PLACES.map((place) => [place, keyOf(place)]));
const leaksIn = (text: string) => PLACES.filter((place) => text.includes(digest(place)));

it("a key planted anywhere reaches neither the provider, the terminal nor any file that is written", async () => {
  const tasks = tasksWith([DONE_CHECK, "Is it polite?"], {
    context: `Earlier: ${KEY.turn}`,
    files: { "a.txt": KEY.file },
    tools: [{ name: "fetch", calls: [{ result: `Page ${KEY.tool}` }] }],
  }).map((task, at) => ({ ...task, task_input: `${task.task_input} ${at % 3 ? "" : KEY.task}` }));
  const given = {
    [SKILL_PATH]: `${SKILL}Follow references/style.md.\n`,
    [SKILL_PATH.replace("SKILL.md", "references/style.md")]: `Sign with ${KEY.reference}\n`,
    "tasks.jsonl": jsonl(tasks),
    "genes.json": JSON.stringify({ type: "Gene", id: "g", strategy: [`Write notes with ${KEY.lesson}`] }),
  };
  const { evolve, home, requests } = await project(({ model, system, user, messages, response_format }) => {
    if (model === "proposer") {
      const reason = `It lacked ${KEY.reason}`;
      return { json: { edits: [{ ...edit(RULE), reason }, edit(`Send ${KEY.edit}`)] } };
    }
    if (model === "grader") {
      const grade = { reason: `It says ${KEY.grade}`, met: /<answer>[^<]*(A note|204)/.test(user) };
      const fields = Object.keys(response_format?.json_schema.schema.properties ?? {});
      return { json: Object.fromEntries(fields.map((field) => [field, grade])) };
    }
    if (/apples|boats|clouds/.test(user) && system.includes(RULE)) return { status: 400, text: `Bad ${KEY.error}` };
    if (messages.some(({ role }) => role === "tool"))
      return `A note, ${KEY.answer} ${system.includes(RULE) ? "DONE" : ""}`;
    return {
      toolCalls: [
        { name: "fetch", arguments: { with: KEY.call } },
        { name: "read_skill_file", arguments: { path: "references/style.md" } },
      ],
    };
  }, given);

  const results = [
    await runCommand(home, ["record", "notes", "failure", "--note", KEY.note, "--approach", KEY.approach]),
    await runHook(home, { prompt: `No, that's wrong. Use ${KEY.hook}` }, "--skill", "notes"),
    await runCommand(home, ["lessons", "--import", "genes.json"]),
    await evolve("--goal", `End well, using ${KEY.goal}`, "--iterations", "1"),
    await runCommand(home, ["advise", "notes", "--all"]),
  ];
  const written = Object.entries(filesIn(home)).filter(([path]) => !(path in given));
  const outputs = [
    ...written,
    ["the provider", JSON.stringify(requests)],
    ["the terminal", results.map(({ stdout, stderr }) => stdout + stderr).join()],
  ];
  expect(outputs.flatMap(([where, text]) => leaksIn(text).map((place) => `${place} in ${where}`))).toEqual([]);

  expect(results.filter(({ code }) => code !== 0).map(({ stderr }) => stderr)).toEqual([]);
  expect(results[3].json.evolved_score).toBe(1);
  expect(written.map(([path]) => path).join()).toMatch(/^(?=.*report\.html)(?=.*replies)(?=.*private)/);
  expect(JSON.stringify(requests)).toContain("Sign with [REDACTED_KEY");
});
