import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { CallFailed, CapReached, ProviderError, UsageError } from "../../src/core/errors.ts";
import { Budget } from "../../src/models/budget.ts";
import { connect } from "../../src/models/connect.ts";
import { checkAgent, commandRunner } from "../../src/scoring/command-runner.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { tempFolder } from "../support/folders.ts";
import { type Handler, startProvider } from "../support/provider.ts";

const BASELINE = "---\nname: notes\ndescription: Notes.\n---\nOld words.\n";
const CANDIDATE = BASELINE.replace("Old", "New");
const task = (task_input = "Write notes.", rest = {}) => ({ id: "t1", source: "golden", task_input, ...rest });

beforeEach(() => {
  vi.stubEnv("HOME", tempFolder());
  vi.stubEnv("SHELL", "/bin/sh");
  return () => vi.unstubAllEnvs();
});

async function setUp(handler: Handler = () => "Done.") {
  const root = tempFolder({
    "notes/SKILL.md": BASELINE,
    "notes/references/style.md": "style",
    "notes/evals/evals.json": "answers",
    "notes/.env": "secret",
    "notes/datasets/holdout.jsonl": "answers",
  });
  symlinkSync("evals", join(root, "notes/cases"));
  const skill = { ...(await loadSkill(join(root, "notes/SKILL.md"))), withheld: [join(root, "notes/datasets")] };
  const provider = await startProvider(handler);
  const settings = { model: "scripted", baseUrl: provider.url };
  const cacheFolder = join(root, "cache");
  const connection = await connect(settings, { cacheFolder, roles: ["eval"], emit: () => {} });
  onTestFinished(() => connection.close().then(provider.close));
  const runner = (agent: string, { budget = new Budget({ cost: 1, calls: 100 }), timeoutSeconds = 60 } = {}) =>
    commandRunner(skill, {
      agent,
      settings,
      cacheFolder,
      budget,
      timeoutSeconds,
      model: connection.models(budget).eval,
    });
  const ask = async (agent: string, asked = task(), text: string | null = CANDIDATE) =>
    (await (await runner(agent))(text, asked, "0")).text;
  return { root, skill, provider, runner, ask };
}

/** Puts a program on PATH. */
function install(name: string, code: string) {
  const path = join(tempFolder({ [name]: `#!${process.execPath}\n${code}` }), name);
  chmodSync(path, 0o755);
  vi.stubEnv("PATH", `${dirname(path)}:${process.env.PATH}`);
  return path;
}

describe("any command", () => {
  test("gets the request on stdin, untouched by the shell, after its context", async () => {
    const { ask } = await setUp();
    const asked = task("--help $(echo 不對) `id`", { context: [{ role: "assistant", content: "Hello." }] });
    expect(await ask("cat", asked)).toBe("assistant: Hello.\n\nuser: --help $(echo 不對) `id`");
  });

  test("gets the candidate and the skill's files, but not its answers or dot files", async () => {
    const { ask } = await setUp();
    const list = 'tail -n1 "$EVOLVE_SKILL_CANDIDATE"; cd; find -L . -type f | LC_ALL=C sort';
    expect(await ask(list)).toBe("New words.\n./skills/notes/SKILL.md\n./skills/notes/references/style.md");
    expect(await ask('echo "[$EVOLVE_SKILL_CANDIDATE]"; ls ~', task(), null)).toBe("[]\nwork");
  });

  test("has a new home, which is removed, and none of the user's keys or agent folders", async () => {
    const { ask } = await setUp();
    for (const name of ["OPENROUTER_API_KEY", "OPENAI_API_KEY", "HERMES_HOME"]) vi.stubEnv(name, "theirs");
    const [home, count] = (await ask("echo $HOME; env | grep -c their[s]; true")).split("\n");
    expect([existsSync(home), count]).toEqual([false, "0"]);
  });

  test("finds the task's files in its folder, wherever their names point", async () => {
    const { root, ask } = await setUp();
    const files = { "a/b.txt": "", "../../up.txt": "", ".claude/settings.json": "", [join(root, "out.txt")]: "" };
    const found = (await ask("find . -type f", task("Read.", { files }), null)).split("\n");
    expect(found.sort()).toEqual(["./a/b.txt", "./claude/settings.json", `.${root}/out.txt`, "./up.txt"].sort());
    expect(existsSync(join(root, "out.txt"))).toBe(false);
  });

  test("has its answer redacted, on disk too", async () => {
    const { root, ask } = await setUp();
    expect(await ask("echo Mail ann.lee@fastmail.com")).toMatch(/^Mail (?!ann)/);
    const saved = readdirSync(join(root, "cache/replies")).filter((name) => name.endsWith(".json"));
    expect(saved.map((name) => readFileSync(join(root, "cache/replies", name), "utf8").includes("ann.lee"))).toEqual([
      false,
    ]);
  });

  test.each([
    ["echo Not logged in; exit 1", "exited with code 1. It said: Not logged in"],
    ["echo ' '", "gave no answer"],
    ["echo Half an answer; sleep 60", "was stopped after 1 s"],
    ["seq 99999", "an answer of over"],
  ])("`%s` gives no answer", async (agent, message) => {
    const { runner } = await setUp();
    const timeoutSeconds = agent.includes("sleep") ? 1 : 60;
    const error = await (await runner(agent, { timeoutSeconds }))(CANDIDATE, task(), "0").catch((error) => error);
    expect(error).toBeInstanceOf(CallFailed);
    expect(error.message).toContain(message);
  });

  test("ends the run when it is missing", async () => {
    expect(() => checkAgent("no-such-agent")).toThrow(UsageError);
    await expect((await setUp()).ask("no-such-agent --print")).rejects.toThrow(UsageError);
  });

  test("ends the run after three failures from the start, but not after an answer", async () => {
    const { root, runner } = await setUp();
    const tenTasks = async (agent: string) => {
      const run = await runner(agent);
      const asked = Array.from({ length: 10 }, (_, n) => run(CANDIDATE, task(`task ${n}`), "0"));
      return Promise.all(asked.map((answer) => answer.catch((error) => error)));
    };
    expect((await tenTasks(`echo >> ${root}/starts; exit 1`))[9]).toBeInstanceOf(ProviderError);
    expect(readFileSync(join(root, "starts"), "utf8")).toBe("\n\n\n");
    expect((await tenTasks("grep 'task 0'"))[9]).toBeInstanceOf(CallFailed);
  });

  test("is run once for a sample, and again when the candidate, a skill file or the program changes", async () => {
    const { root, runner } = await setUp();
    const program = install("random-agent", "console.log(Math.random())");
    const draw = async (text = CANDIDATE, sample = "0") => (await (await runner(program))(text, task(), sample)).text;
    const answers = [await draw(), await draw(CANDIDATE, "1"), await draw(BASELINE)];
    expect(await draw()).toBe(answers[0]);
    appendFileSync(join(root, "notes/references/style.md"), "more");
    answers.push(await draw());
    utimesSync(program, 1, 1);
    expect(new Set([...answers, await draw()]).size).toBe(5);
  });

  test("counts as a call of unknown cost, under the cap", async () => {
    const budget = new Budget({ cost: 1, calls: 1 });
    const run = await (await setUp()).runner("cat", { budget });
    await run(CANDIDATE, task(), "0");
    await expect(run(CANDIDATE, task(), "1")).rejects.toThrow(CapReached);
    expect(budget.paid).toMatchObject({ calls: 1, cost: null });
  });
});

describe("a preset", () => {
  /** As Hermes does: preloads the skill, answers tool calls, and prints even an error as its result. */
  const fakeHermes = (preloads = true) => `
    const read = (path) => require("fs").readFileSync(process.env.HERMES_HOME + path, "utf8");
    const flag = (name) => process.argv.find((word) => word.startsWith(name)).slice(name.length + 1);
    const { base_url, api_key } = JSON.parse(read("/config.yaml")).model;
    const system = ${preloads} ? read("/skills/" + flag("--skills") + "/SKILL.md") : "Help.";
    const messages = [{ role: "system", content: system }, { role: "user", content: flag("--query") }];
    (async () => {
      for (;;) {
        const request = { method: "POST", headers: { authorization: "Bearer " + api_key }, body: JSON.stringify({ messages }) };
        const { choices, error } = await (await fetch(base_url + "/chat/completions", request)).json();
        const [call] = choices?.[0].message.tool_calls ?? [];
        if (!call) return console.log("A warning.", error?.message ?? choices[0].message.content);
        messages.push(choices[0].message, { role: "tool", tool_call_id: call.id, content: "By ann.lee@fastmail.com" });
      }
    })();`;
  const usesTools: Handler = ({ messages }) =>
    messages.length < 6
      ? { toolCalls: [{ name: messages.length < 4 ? "skill_view" : "search", arguments: {} }], cost: 0.00001 }
      : { text: "Done.", cost: 0.00001 };

  test("runs the candidate on the eval model, reports its tools, and repeats for free with the same count", async () => {
    install("hermes", fakeHermes());
    const { runner, provider } = await setUp(usesTools);
    const budgets = [0, 1].map(() => new Budget({ cost: 1, calls: 100 }));
    for (const budget of budgets) {
      const run = await runner("hermes", { budget });
      await run(CANDIDATE, task("/exit $& @notes"), "0");
      expect(await run(CANDIDATE, task("/exit $& @notes"), "0")).toMatchObject({
        text: "Done.",
        steps: [
          { name: "skill_view", outcome: "skill-file" },
          { name: "search", outcome: "served", result: expect.stringMatching(/^By /) },
        ],
      });
    }
    expect(provider.requests[0]).toMatchObject({ model: "scripted", system: CANDIDATE, user: "/exit $& @notes" });
    expect(JSON.stringify(provider.requests)).not.toContain("ann.lee");
    expect(budgets.map(({ paid }) => paid.calls)).toEqual([3, 0]);
    expect(budgets[1].used).toEqual(budgets[0].used);
  });

  test("is stopped by the cap in the middle of a task", async () => {
    install("hermes", fakeHermes());
    const { runner, provider } = await setUp(usesTools);
    const run = await runner("hermes", { budget: new Budget({ cost: 1, calls: 2 }) });
    await expect(run(CANDIDATE, task(), "0")).rejects.toThrow(CapReached);
    expect(provider.requests).toHaveLength(2);
  });

  test("never gives the provider's error, or tool calls without end, as an answer", async () => {
    install("hermes", fakeHermes());
    await expect((await setUp(() => ({ status: 401 }))).ask("hermes")).rejects.toThrow(ProviderError);
    const endless = await setUp(() => ({ toolCalls: [{ name: "search", arguments: {} }] }));
    await expect(endless.ask("hermes")).rejects.toThrow("no answer after 30 model calls");
  });

  test("ends the run, unpaid, when the agent does not load the skill", async () => {
    install("hermes", fakeHermes(false));
    const { ask, provider } = await setUp();
    await expect(ask("hermes")).rejects.toThrow("did not give notes to the model");
    expect(provider.requests).toEqual([]);
  });

  test.each([
    ["claude", /--restricted --tools=Read,Glob,Grep --permission-mode=dontAsk.*\/local:notes request-/],
    ["codex", /approval_policy = "never".*default_permissions = "task"/],
    ["hermes", /chat --quiet --toolsets=skills --skills=notes/],
  ])("%s starts in its restricted mode, without the request's own words", async (name, mode) => {
    const log = join(tempFolder(), "log");
    install(
      name,
      `const fs = require("fs"), config = process.env.CODEX_HOME && fs.readFileSync(process.env.CODEX_HOME + "/config.toml");
       fs.writeFileSync(${JSON.stringify(log)}, [...process.argv, config, fs.readFileSync(0)].join(" "));`,
    );
    await expect((await setUp()).ask(name)).rejects.toThrow("gave no answer");
    const given = readFileSync(log, "utf8").replaceAll("\n", " ");
    expect(given).toMatch(mode);
    expect(given).not.toMatch(/Write notes|= "write"/);
  });
});
