import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import { readMapping, settingsIn } from "../../src/cli/config-file.ts";
import { EvolveError } from "../../src/core/errors.ts";
import { fieldsOf, parseJson } from "../../src/core/json.ts";
import { SPLIT_NAMES } from "../../src/core/task.ts";
import { fingerprint } from "../../src/core/task-fingerprint.ts";
import { workspaceAt } from "../../src/core/workspace.ts";
import { jsonRows } from "../../src/datasets/json-rows.ts";
import { splitTasks } from "../../src/datasets/split.ts";
import { tableRows } from "../../src/datasets/table-rows.ts";
import { readTaskFiles } from "../../src/datasets/task-files.ts";
import { readJournal } from "../../src/memory/journal.ts";
import { parseLearnings } from "../../src/memory/learnings/parse.ts";
import { endpointAt, findKey } from "../../src/models/endpoint.ts";
import { ask } from "../../src/models/program.ts";
import { captureCorrection } from "../../src/pipeline/everyday/hook.ts";
import { importLessons } from "../../src/pipeline/lessons.ts";
import { scanSessions } from "../../src/sessions/scan.ts";
import { baselineFaults, candidateFaults } from "../../src/skills/constraints.ts";
import { isHiddenFromModel } from "../../src/skills/library.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { mentionsIn } from "../../src/skills/references.ts";
import { idsOf, numberedTasks } from "../datasets/support.ts";
import { tempFolder } from "../support/folders.ts";

// FUZZ_RUNS=5000 FUZZ_SEED=2 npx vitest run test/shakedown/fuzz.test.ts goes further.
const SETTINGS = { numRuns: Number(process.env.FUZZ_RUNS ?? 100), seed: Number(process.env.FUZZ_SEED ?? 1) };
const holds = (...parts) => fc.assert(fc.asyncProperty(...parts), SETTINGS);

const SIGNS = [
  ..."\n\r\t \"'`\\,:;|{}[]()<>#*&!-\uFEFF\0\u2028錯😀",
  "\r\n",
  "---\n",
  "```",
  "<!--",
  "&a ",
  "*a",
  "\\ud800",
];
const VALUES = [
  "null",
  "[]",
  "{}",
  "-1",
  "1e999",
  '""',
  "true",
  '{"toString":1}',
  '[{"toString":1}]',
  '{"__proto__":{"a":1}}',
  `${"[".repeat(6000)}${"]".repeat(6000)}`,
];
const piece = fc.oneof(
  fc.constantFrom(...SIGNS),
  fc.constantFrom(...SIGNS).map((sign) => sign.repeat(200)),
  fc.string({ unit: "binary", maxLength: 4 }),
);

/** A good file with stretches cut out, signs put in, or values of the wrong kind. */
function damaged(sample: string) {
  const values = [...sample.matchAll(/(?<=[:[,] ?)(?:"[^"]*"(?!:)|\d+|\{[^{}]*\}|\[[^[\]]*\])/g)];
  const retyped = fc.tuple(fc.nat(), fc.constantFrom(...VALUES)).map(([at, value]) => {
    const { index = 0, 0: old = "" } = values[at % values.length] ?? {};
    return sample.slice(0, index) + value + sample.slice(index + old.length);
  });
  const cut = fc
    .array(fc.tuple(fc.nat(sample.length), fc.nat(6), piece), { maxLength: 4 })
    .map((cuts) => cuts.reduce((text, [at, length, put]) => text.slice(0, at) + put + text.slice(at + length), sample));
  return fc.oneof(retyped, cut);
}

const TASK = JSON.stringify({
  id: "a",
  task_input: "Hello",
  expected_behavior: "Greets",
  criteria: ["Is it kind?", { op: "regex", arg: "^H" }],
  context: [{ role: "user", content: "Hi" }],
  tools: [{ name: "fetch", parameters: { type: "object" }, calls: [{ arguments: { url: "a" }, result: "b" }] }],
  files: [],
});
const readTasks = (path: string, root: string) => readTaskFiles([path], { skillFolder: root });
const EVENT = '{"format":1,"at":"2026-01-01T00:00:00.000Z","type":"dismissal","skill":"a","folder":"output/a"}';
const CHAT = JSON.stringify({
  id: "a",
  messages: [
    { role: "user", content: "News please" },
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "fetch", arguments: { url: "a" } } }] },
    { role: "tool", tool_call_id: "1", content: { text: "b" } },
    { role: "assistant", content: "Here" },
  ],
});

async function checkSkill(path: string) {
  const skill = await loadSkill(path);
  expect(Buffer.from(skill.text).equals(readFileSync(path))).toBe(true);
  const context = { taskTexts: ["a"], userTexts: [] };
  return [
    baselineFaults(skill),
    mentionsIn(skill.text),
    isHiddenFromModel(skill),
    candidateFaults(skill, `${skill.text}a\n`, context),
  ];
}

async function reply(path: string) {
  const model = async () => ({ text: readFileSync(path, "utf8"), toolCalls: [] });
  const output = z.object({ edits: z.array(z.object({ find: z.string(), fixes: z.array(z.string()).optional() })) });
  expect(output.safeParse(await ask(model, { instructions: "", input: {}, output, maxTokens: 9 })).success).toBe(true);
}

const READERS: [file: string, sample: string, read: (path: string, root: string) => Promise<unknown>][] = [
  [
    "SKILL.md",
    '---\nname: "a"\ndescription: "b"\narguments: ["c"]\ndisable-model-invocation: "no"\n---\n# A\n\n> - [b](references/c.md)\n\n```sh\nd\n```\n\n| e | f |\n|---|---|\n| g | h |\n',
    checkSkill,
  ],
  ["tasks.jsonl", `${TASK}\n`, readTasks],
  ["tasks.json", `{"evals": [\n${TASK}\n]}`, readTasks],
  ["tasks.csv", 'input,output,criteria\n"a, b",c,d\ne,"f\ng",h\n', readTasks],
  [
    "evolve-skill.yaml",
    'model: "a"\nsessions: ["b"]\nthresholds:\n  slow: 3\n',
    async (path) => settingsIn(await readMapping(path), ["model", "sessions", "thresholds"], path),
  ],
  ["key.env", '# Key\nexport OPENROUTER_API_KEY="sk-or-abc"\n', (path) => findKey(endpointAt(undefined), path)],
  ["evolution/journal.jsonl", `${EVENT}\n`, (_, root) => readJournal(workspaceAt(root))],
  [
    "genes.json",
    '{"genes":[{"type":"Gene","id":"g","strategy":["Be brief."],"signals_match":["long"]},{"type":"Capsule","id":"c","gene":"g","summary":"Short.","outcome":{"status":"success"}}]}',
    (path, root) => importLessons(workspaceAt(root), path),
  ],
  [
    "LEARNINGS.md",
    "## [LRN-20260301-001] correction\n**Priority**: high\n### Summary\nUse tabs\n\n| time | mistake | fix |\n|---|---|---|\n| 2026-03-01 | a | b |\n",
    async (path) => parseLearnings(readFileSync(path, "utf8"), "correction"),
  ],
  ["chats.jsonl", `${CHAT}\n`, (path) => scanSessions({ paths: [path] })],
  [
    "payload.json",
    `{"session_id":"s","prompt":"No, that is wrong.","transcript_path":"absent.jsonl","extra":{"user_message":"No, that is wrong.","conversation_history":${JSON.stringify(JSON.parse(CHAT).messages)}}}`,
    (path, workspace) => captureCorrection(fieldsOf(parseJson(readFileSync(path, "utf8"))), { workspace, skill: "a" }),
  ],
  ["reply.txt", '```json\n{"edits":[{"find":"a","fixes":["b"]}]}\n```', reply],
];

it.each(READERS)("a damaged %s gives a result or an explained error", async (file, sample, read) => {
  const root = tempFolder({ [file]: sample });
  const path = join(root, file);
  await read(path, root);
  await holds(damaged(sample), async (text) => {
    writeFileSync(path, text);
    await read(path, root).catch((error) => {
      if (!(error instanceof EvolveError)) throw error;
    });
  });
});

it("a damaged line of JSONL is reported, and costs no other line", () =>
  holds(damaged(TASK), async (text) => {
    const line = `x${text.replace(/[\r\n]/g, "")}`;
    const rows = await jsonRows("a", [TASK, line, line.slice(1), TASK].join("\n"));
    expect(rows.slice(0, 2)).toMatchObject([
      { line: 1, fields: { id: "a" } },
      { line: 2, problem: expect.any(String) },
    ]);
    expect(rows.at(-1)).toMatchObject({ line: 4, fields: { id: "a" } });
  }));

it("a table gives back every cell that was quoted", () =>
  holds(
    fc.array(fc.tuple(piece, piece), { maxLength: 5 }),
    fc.constantFrom(",", ";", "\t"),
    async (pairs, delimiter) => {
      const rows = pairs.map((pair) => pair.map((cell) => `a${cell.replace(/[\r\0]/g, "")}z`));
      const quoted = rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`));
      const text = [["input", "output"], ...quoted].map((row) => row.join(delimiter)).join("\r\n");
      expect(tableRows("a", text, {}).map(({ fields }) => [fields.input, fields.output])).toEqual(rows);
    },
  ));

it("under any sizes, a split is a partition that keeps groups, twins and pins, in any order", () =>
  holds(fc.nat(40), fc.nat(), fc.nat(10), fc.constantFrom(...SPLIT_NAMES), async (count, seed, tenths, pin) => {
    const own = numberedTasks(count, (n) => (n % 3 ? {} : { group: `g${n % (1 + (seed % 7))}` }));
    const twins = own
      .slice(0, 3)
      .map((task) => ({ ...task, id: `${task.id}+`, task_input: `Please, ${task.task_input}` }));
    const tasks = [...own, ...twins];
    const pinned = new Map(own.slice(-2).map((task) => [fingerprint(task), pin]));
    const sizesFor = (all: number) => {
      const holdout = Math.round((all * tenths) / 10);
      const val = Math.round((all - holdout) / 3);
      return { train: all - holdout - val, val, holdout };
    };
    const splits = splitTasks(tasks, { seed, pinned, sizesFor });
    const homeOf = (task) => SPLIT_NAMES.find((name) => splits[name].includes(task));
    expect(idsOf(Object.values(splits).flat()).sort()).toEqual(idsOf(tasks).sort());
    expect(splitTasks(tasks.toReversed(), { seed, pinned, sizesFor })).toEqual(splits);
    expect(twins.map(homeOf)).toEqual(own.slice(0, 3).map(homeOf));
    expect(own.slice(-2).filter((task) => homeOf(task) !== pin)).toEqual([]);
    const grouped = tasks.filter(({ group }) => group);
    expect(grouped.map(homeOf)).toEqual(
      grouped.map(({ group }) => homeOf(grouped.find((task) => task.group === group))),
    );
  }));
