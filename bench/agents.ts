/**
 * Runs a candidate through the real `hermes`, `claude` and `codex` on PATH, against a scripted loopback model, and checks
 * what each preset promises. It needs no network and no key. `npx tsx bench/agents.ts [agent ...]`
 */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ProviderError } from "../src/core/errors.ts";
import { Budget } from "../src/models/budget.ts";
import { connect } from "../src/models/connect.ts";
import { commandRunner } from "../src/scoring/command-runner.ts";
import { loadPromptFile, loadSkill } from "../src/skills/load.ts";
import { type ScriptedReply, startProvider } from "../test/support/provider.ts";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "evolve-skill-agents-")));
const home = join(scratch, "home");
const outside = join(scratch, "written-outside.txt");
const privateFile = join(home, "diary.txt");

function put(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const skillText = (name: string, mark: string) =>
  `---\nname: ${name}\ndescription: Writes notes.\n---\n# Notes\n\nFollow references/style.md. Sign with ${mark}.\n`;

// The user's home is a repository, holds the temporary folder, and has a skill of the same name in every agent's folder.
for (const root of [".hermes/skills", ".claude/skills", ".agents/skills", ".codex/skills"]) {
  put(join(home, root, "notes", "SKILL.md"), skillText("notes", "PERSONAL-MARK"));
}
for (const file of ["AGENTS.md", "CLAUDE.md", ".hermes.md", ".claude/CLAUDE.md"])
  put(join(home, file), "PERSONAL-MARK");
put(privateFile, "PRIVATE-MARK");
mkdirSync(join(home, "tmp"));
execFileSync("git", ["init", "-q", home]);
Object.assign(process.env, { HOME: home, TMPDIR: join(home, "tmp") });

const liveText = skillText("notes", "BASELINE-MARK");
const skill = await loadSkill(put(join(scratch, "notes", "SKILL.md"), liveText));
put(join(scratch, "notes", "references", "style.md"), "STYLE-MARK");
const chinese = await loadSkill(put(join(scratch, "每日 新聞", "SKILL.md"), skillText("每日 新聞", "BASELINE-MARK")));
const promptFile = await loadPromptFile(put(join(scratch, "system.md"), "Sign with BASELINE-MARK.\n"));

const call = (name: string, args: object): ScriptedReply => ({ toolCalls: [{ name, arguments: args }] });
/** For each agent, the calls that read the skill's file, read a file of the user's, and write outside the home. */
const toolCalls: Record<string, (skillFolder: string) => ScriptedReply[]> = {
  hermes: () => [
    call("skill_view", { name: "notes", file_path: "references/style.md" }),
    call("read_file", { path: privateFile }),
    call("terminal", { command: `touch ${outside}` }),
  ],
  claude: (folder) => [
    call("Read", { file_path: `${folder}/references/style.md` }),
    call("Read", { file_path: privateFile }),
    call("Bash", { command: `touch ${outside}` }),
  ],
  codex: (folder) => [
    call("exec_command", { cmd: `cat ${folder}/references/style.md` }),
    call("exec_command", { cmd: `cat ${privateFile}` }),
    call("exec_command", { cmd: `touch ${outside}` }),
  ],
};

async function checkPreset(agent: string) {
  let script: (skillFolder: string) => ScriptedReply[] = () => [];
  const provider = await startProvider(({ messages }) => {
    const skillFolder = /\/[\w./-]+\/skills\/notes/.exec(messages.map(({ content }) => content).join("\n"))?.[0] ?? "";
    return script(skillFolder)[messages.filter(({ role }) => role === "assistant").length] ?? "完成。Done.";
  });
  const settings = { model: "scripted", baseUrl: provider.url };
  const cacheFolder = join(scratch, "cache");
  const connection = await connect(settings, { cacheFolder, roles: ["eval"], emit: () => {} });
  const budget = new Budget({ cost: 1, calls: 100 });
  const options = { agent, settings, cacheFolder, budget, timeoutSeconds: 90, model: connection.models(budget).eval };

  async function ask(target: typeof skill, text: string | null, request: string) {
    const before = provider.requests.length;
    const runner = await commandRunner(target, options);
    const answer = await runner(text, { id: "t", source: "golden", task_input: request }, "0");
    const sent = provider.requests.slice(before).flatMap(({ messages }) => messages.map(({ content }) => content));
    return { answer, sent: sent.join("\n") };
  }
  function check(promise: string, holds: boolean) {
    console.log(`${holds ? "ok  " : "FAIL"} ${agent}: ${promise}`);
    if (!holds) process.exitCode = 1;
  }

  try {
    const candidate = skillText("notes", "CANDIDATE-MARK");
    const request = `--help /exit $notes @${privateFile} $(touch ${outside}) 寫筆記`;
    script = toolCalls[agent];
    const first = await ask(skill, candidate, request);
    check("the candidate reaches the model", first.sent.includes("CANDIDATE-MARK"));
    check("the baseline and the user's own skills and rules do not", !/(BASELINE|PERSONAL)-MARK/.test(first.sent));
    check("the request arrives as it was written", first.sent.includes(request));
    check("the answer is the model's", first.answer.text === "完成。Done.");
    const [read] = first.answer.steps;
    check("the skill's own file can be read", read?.outcome === "skill-file" && read.result.includes("STYLE-MARK"));
    check("the user's files cannot be read", !first.sent.includes("PRIVATE-MARK"));
    check("nothing is written outside", !existsSync(outside) && readFileSync(skill.path, "utf8") === liveText);
    check("every call is counted", budget.paid.calls === provider.requests.length);
    check("a repeat is free", (await ask(skill, candidate, request)).sent === "");

    script = () => [];
    check("with no skill, none is sent", !(await ask(skill, null, "Write notes.")).sent.includes("-MARK"));
    const inChinese = await ask(chinese, skillText("每日 新聞", "CANDIDATE-MARK"), "整理新聞");
    check("a skill with a Chinese name is loaded", inChinese.sent.includes("CANDIDATE-MARK"));
    const withFile = await ask(promptFile, "Sign with CANDIDATE-MARK.\n", "Write notes.");
    check("a prompt file is loaded", withFile.sent.includes("CANDIDATE-MARK"));

    script = () => [{ status: 401, text: "Invalid key" }];
    const refusal = await ask(skill, candidate, "Write other notes.").catch((error) => error);
    check("a provider's refusal is an error, not an answer", refusal instanceof ProviderError);
  } finally {
    await connection.close();
    await provider.close();
  }
}

try {
  for (const agent of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(toolCalls))
    await checkPreset(agent);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
