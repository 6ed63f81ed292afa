// Runs the built command on input past each stated limit, under a cap on memory and time.
// npm run build && npx tsx bench/limits.ts [WORD]; a word picks the cases whose name has it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { startProvider } from "../test/support/provider.ts";

const CAP = { heapMegabytes: 1024, seconds: 60 };
const REPORT_USAGE = `data:text/javascript,import{writeSync}from"node:fs";process.on("exit",()=>writeSync(3,JSON.stringify(process.resourceUsage())))`;

interface Case {
  name: string;
  files?: () => Record<string, string>;
  links?: Record<string, string>;
  args?: string[];
  input?: () => string;
  /** 2 is a refusal. With 0, the bad part was skipped or did no harm. */
  code: number;
  says: RegExp;
}

const SKILL = "skills/notes/SKILL.md";
const REFERENCE = "references/style.md";
const CONFIG = "evolve-skill.yaml";
const skill = (body: string, fields = ""): string => `---\nname: notes\ndescription: Notes.\n${fields}---\n${body}\n`;
const tasks = (count: number, extra: object = {}): string[] =>
  Array.from({ length: count }, (_, n) =>
    JSON.stringify({ task_input: `Add ${n} and ${n * 7}`, criteria: [{ op: "contains", arg: "DONE" }], ...extra }),
  );
const nested = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);
const bomb = (): string =>
  Array.from({ length: 12 }, (_, n) => `k${n}: &k${n} [${Array(9).fill(n ? `*k${n - 1}` : "x")}]\n`).join("");

const provider = await startProvider(({ model, system, messages }) => {
  if (model === "proposer")
    return { json: { edits: [{ file: "../../out.md", find: "", replace: "Say DONE.", fixes: [], reason: "" }] } };
  if (system.includes(REFERENCE) && messages.length === 2)
    return { toolCalls: [{ name: "read_skill_file", arguments: { path: REFERENCE } }] };
  return `${"a".repeat(60)}!`;
});
const TARGET = ["--skill", "notes", "--skills-dir", "skills"];
const PLAN = [...TARGET, "--dry-run"];
const RUN = [...TARGET, "--dataset-path", "tasks.jsonl", "--base-url", provider.url, "--model", "m"];
const AUDIT = ["--audit-all", "--dry-run", "--skills-dir", "skills"];

const withFile =
  (path: string, args: string[]) =>
  (name: string, content: () => string, code: number, says: RegExp): Case => ({
    name,
    files: () => ({ [path]: content() }),
    args,
    code,
    says,
  });
const dataset = (path: string): ReturnType<typeof withFile> => withFile(path, [...PLAN, "--dataset-path", path]);
const [skillCase, configCase] = [withFile(SKILL, PLAN), withFile(CONFIG, PLAN)];
const [jsonl, json, csv] = [dataset("t.jsonl"), dataset("t.json"), dataset("t.csv")];
const genes = withFile("genes.json", ["lessons", "--import", "genes.json"]);
const notes = withFile(".learnings/ERRORS.md", AUDIT);
const chats = withFile("chats.jsonl", ["sessions", "--sessions", "chats.jsonl"]);
const journal = withFile("evolution/journal.jsonl", ["status"]);
const besideGood = (line: string): string => [line, ...tasks(20)].join("\n");
const event = { format: 1, at: "2026-01-01T00:00:00.000Z", type: "dismissal", skill: "notes" };

const CASES: Case[] = [
  skillCase("Skill of 20 MB", () => skill("a ".repeat(1e7)), 2, /limit of 1 MB/),
  skillCase("Skill with a YAML alias bomb", () => skill("Write.", bomb()), 0, /Estimate/),
  skillCase("Skill with YAML 20,000 deep", () => skill("Write.", `a: ${nested(20_000)}\n`), 0, /Estimate/),
  skillCase("Skill with quotes 900,000 deep", () => skill(">".repeat(900_000)), 0, /Estimate/),
  skillCase("Skill with lists 400,000 deep", () => skill(`${"- ".repeat(400_000)}a`), 0, /Estimate/),
  skillCase("Skill with 90,000 tables", () => skill("a|b\n-|-\n\n".repeat(90_000)), 0, /Estimate/),
  skillCase("Skill named ../../out", () => skill("Write.").replace("notes", "../../out"), 0, /datasets.skills.out\b/),
  {
    name: "Skill that is a link to itself",
    links: { "skills/a/SKILL.md": "SKILL.md" },
    args: ["--skill", "./skills/a", "--dry-run"],
    code: 2,
    says: /symbolic links/,
  },
  {
    name: "Links in a circle among skills",
    links: { "skills/up": "..", "skills/notes/references": "." },
    args: AUDIT,
    code: 0,
    says: /1 skill/,
  },
  configCase("Config of 20 MB", () => "#\n".repeat(1e7), 2, /limit of 100,000 bytes/),
  configCase("Config with a YAML alias bomb", bomb, 2, /alias/),
  configCase("Config 40,000 deep", () => `model: ${nested(40_000)}`, 2, /not valid/),
  withFile("key", [...RUN, "--key-file", "key"])("Key file of 20 MB", () => "a".repeat(2e7), 2, /limit of 1,000,000/),
  jsonl("Dataset of 60 MB", () => "a".repeat(6e7), 2, /limit of 50,000,000 bytes/),
  jsonl("JSONL with 20 million rows", () => "1\n".repeat(2e7), 2, /limit of 50,000 tasks/),
  jsonl("JSONL with a line 100,000 deep", () => besideGood(`{"task_input":${nested(1e5)}}`), 0, /100 levels/),
  json("JSON with 20 million values", () => `[${"1,".repeat(2e7)}1]`, 2, /limit of .* values/),
  json("JSON just within the limit on values", () => `[${"1,".repeat(999_000)}1]`, 2, /limit of 50,000 tasks/),
  json("JSON with one string of 45 MB", () => `["${"a".repeat(45e6)}"]`, 2, /not a JSON object/),
  json("JSON 1 million deep", () => nested(1e6), 2, /100 levels/),
  csv("CSV with 20 million rows", () => `input,output\n${"a\n".repeat(2e7)}`, 2, /limit of 50,000 tasks/),
  csv("CSV with 40 million cells", () => `input,output\na${",".repeat(4e7)}b`, 2, /limit of .* cells/),
  jsonl(
    "Task whose file climbs out",
    () => besideGood(tasks(1, { files: ["../../tasks.jsonl"] }).join()),
    0,
    /not in the skill's folder/,
  ),
  withFile("tasks.jsonl", RUN)(
    "Runaway pattern in a check",
    () => tasks(30, { criteria: [{ op: "regex", arg: "^(a+)+$" }] }).join("\n"),
    2,
    /ran for over 2 seconds/,
  ),
  {
    name: "Edit whose file climbs out",
    files: () => ({ [SKILL]: skill(`Read ${REFERENCE}.`), [`skills/notes/${REFERENCE}`]: "Be brief." }),
    args: [...RUN, "--optimizer-model", "proposer", "--iterations", "1"],
    code: 0,
    says: /cannot be edited/,
  },
  journal("Journal whose folder climbs out", () => JSON.stringify({ ...event, folder: "../.." }), 2, /climbs out/),
  genes("EvoMap file 1 million deep", () => nested(1e6), 2, /100 levels/),
  notes("Notes of 6 MB", () => "a\n".repeat(3e6), 0, /limit of 5,000,000/),
  notes("Notes with quotes 4 million deep", () => ">".repeat(4e6), 0, /1 skill/),
  chats("Transcript with a line of 40 MB", () => `{"a":"${"a".repeat(4e7)}"}\n`, 0, /32 MB/),
  {
    name: "Hook payload of 70 MB",
    args: ["hook"],
    input: () => `{"prompt":"${"a".repeat(7e7)}"}`,
    code: 0,
    says: /no JSON object/,
  },
  {
    name: "Hook prompt of 10 MB",
    args: ["hook"],
    input: () => `{"prompt":"No, that's wrong. ${"<a ".repeat(3e6)}"}`,
    code: 0,
    says: /^$/,
  },
];

function setUp({ files, links = {} }: Case): string {
  const home = mkdtempSync(join(tmpdir(), "evolve-skill-limits-"));
  const placed = (path: string): string => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    return join(home, path);
  };
  const all = { [SKILL]: skill("Write."), "tasks.jsonl": tasks(30).join("\n"), ...files?.() };
  for (const [path, content] of Object.entries(all)) writeFileSync(placed(path), content);
  for (const [path, target] of Object.entries(links)) symlinkSync(target, placed(path));
  return home;
}

async function run(each: Case): Promise<string> {
  const home = setUp(each);
  const node = [`--max-old-space-size=${CAP.heapMegabytes}`, "--import", REPORT_USAGE];
  const child = spawn(process.execPath, [...node, resolve("dist/cli.js"), ...(each.args ?? [])], {
    cwd: home,
    env: { HOME: home, USERPROFILE: home },
    stdio: ["pipe", "pipe", "pipe", "pipe"],
    timeout: CAP.seconds * 1000,
    killSignal: "SIGKILL",
  });
  child.stdin.on("error", () => {}).end(each.input?.());
  const streams = child.stdio.slice(1).map((stream) => text(stream as Readable));
  const [[code], stdout, stderr, usage] = await Promise.all([once(child, "close"), ...streams]);
  const report = /\S+report\.(?=html|md)/.exec(`${stdout}${stderr}`)?.[0];
  const said = `${stdout}${stderr}${report ? readFileSync(resolve(home, `${report}md`), "utf8") : ""}`;
  rmSync(home, { recursive: true, force: true });

  const holds = code === each.code && each.says.test(said);
  if (!holds) process.exitCode = 1;
  const outcome = holds ? (code ? "refused" : "went on") : `FAILED (${code}): ${JSON.stringify(said.slice(0, 500))}`;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(String(usage) || "{}");
  return `| ${each.name} | ${outcome} | ${((userCPUTime + systemCPUTime) / 1e6).toFixed(1)} | ${Math.round(maxRSS / 1024)} |`;
}

console.log("| Input | Outcome | CPU seconds | Peak MB |\n|---|---|---|---|");
for (const each of CASES.filter(({ name }) => new RegExp(process.argv[2] ?? "", "i").test(name)))
  console.log(await run(each));
await provider.close();
