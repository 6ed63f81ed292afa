import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { claude, jsonl } from "../sessions/support.ts";
import { runCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { edit } from "../support/project.ts";
import { type Handler, startProvider } from "../support/provider.ts";
import { filesUnder, PLANTED, SECRETS, words, writer } from "./support.ts";

const SKILL =
  "---\nname: daily-news\ndescription: 整理當日新聞摘要。\n---\n\n# 每日新聞\n\n抓取頭條，挑出三則，寫成摘要。\n";
const RULE = "每則新聞都附上來源。";
const QUESTION = "每則新聞都有附來源嗎？";

function conversation(n: number, home: string) {
  const at = { sessionId: `s${n}`, timestamp: `2026-03-${10 + n}T08:00:00Z`, cwd: SECRETS.home };
  const used = (name: string, input: object, content: string) => [
    claude("assistant", [{ type: "tool_use", id: name, name, input }], at),
    claude("user", [{ type: "tool_result", tool_use_id: name, content }], at),
  ];
  return jsonl(
    claude("user", `今天的新聞 ${words(n)} ${n % 2 ? PLANTED : ""}`, at),
    ...used("Skill", { skill: "daily-news" }, "Launching skill: daily-news"),
    ...used("WebFetch", { url: `https://news.example.com/${n}` }, `頭條 ${words("page", n)} ${PLANTED} ${home}/a.md`),
    claude("assistant", `舊的回答 ${PLANTED}`, at),
    claude("user", `不對，每則新聞都要附來源。${PLANTED}`, at),
  );
}

/** The answerer guesses an address, tries the one that it is then told of, and repeats what it read. */
function models(): Handler {
  const write = writer({ wording: () => ({ question: QUESTION, general: true }) });
  return (request) => {
    const fields = Object.keys(request.response_format?.json_schema.schema.properties ?? {});
    if (fields.includes("edits"))
      return { json: { edits: [edit(RULE, "", request.user.match(/correction-\w+/) ?? [])] } };
    if (request.model === "grader") {
      const answer = /<answer>([\s\S]*)<\/answer>/.exec(request.user)?.[1] ?? "";
      const meets = (key: string) =>
        (request.user.includes(`${key}: ${QUESTION}`) ? /〔來源〕/ : /〔摘要〕|204/).test(answer);
      return {
        json: Object.fromEntries(fields.map((key) => [key, { reason: answer.slice(0, 400), met: meets(key) }])),
      };
    }
    if (fields.length > 0) return write(request);
    const last = request.messages.findLast(({ role }) => role === "tool")?.content;
    const url = last === undefined ? "https://guess.example.com" : /^Unavailable.*"(https:[^"]+)"/.exec(last)?.[1];
    if (url && request.tools) return { toolCalls: [{ name: "WebFetch", arguments: { url } }] };
    return `〔摘要〕${last}${request.system.includes(RULE) ? "〔來源〕" : ""}`;
  };
}

test("a Chinese skill with a tool goes from conversations to a verdict, privately, and repeats for free", async () => {
  const home = tempFolder({ ".claude/skills/daily-news/SKILL.md": SKILL, ".claude/projects/p/.keep": "" });
  for (let n = 0; n < 10; n++) writeFileSync(join(home, `.claude/projects/p/s${n}.jsonl`), conversation(n, home));
  const root = tempFolder();
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: root, encoding: "utf8", env: { PATH: process.env.PATH } });
  git("init", "-q", "--template=", "-b", "main");
  const { url, requests, close } = await startProvider(models());
  onTestFinished(close);
  const flags = `--skill daily-news --eval-source sessiondb --tasks 30 --json --base-url ${url} --model m --judge-model grader`;
  const evolve = () => runCommand(home, [...flags.split(" "), "--workspace", root]);

  const first = await evolve();
  expect(first.code, first.stderr).toBe(0);
  expect(first.json.verdict).toBe("improved");
  expect(readFileSync(first.json.evolved, "utf8")).toContain(RULE);
  const report = readFileSync(join(dirname(first.json.evolved), "report.md"), "utf8");
  expect([first.json.real.tasks_compared, first.json.synthetic.tasks_compared]).toEqual([5, 7]);
  expect(report).toMatch(/\| Real \| 5 \|.*\n\| Synthetic \| 7 \|/);
  expect(report).toMatch(/Tools: [1-9]\d* of \d+ calls had no recorded result/);
  const sent = JSON.stringify(requests);
  expect(sent).toContain(`頭條 ${words("page", 0)}`);
  expect(sent).not.toContain("舊的回答");

  const paid = requests.length;
  const again = await evolve();
  expect([again.json.verdict, requests.length]).toEqual(["improved", paid]);

  const files = Object.entries(filesUnder(root)).filter(([path]) => !path.includes("/.git/"));
  expect(files.some(([path]) => path.endsWith(".index"))).toBe(true);
  const texts = [...files, ["requests", sent], ["terminal", first.stdout + first.stderr + again.stderr]];
  const holding = (secret: string) => texts.filter(([, text]) => text.includes(secret)).map(([name]) => name);
  expect([...Object.values(SECRETS), `${home}/a.md`].flatMap(holding)).toEqual([]);
  expect(holding(home).filter((path) => path.includes("journal"))).toEqual([]);
  expect(sent).not.toContain(home);

  // The journal and its log may be committed, so they hold nothing that was said.
  const shareable = /evolution\/(?:journal\.jsonl|evolution_log\.md)$/;
  const unignored = git("ls-files", "--others", "--exclude-standard").trim().split("\n");
  expect(unignored.filter((path) => path && !shareable.test(path))).toEqual([]);
  expect(["今天的新聞", "頭條 ", QUESTION].flatMap(holding).filter((path) => shareable.test(path))).toEqual([]);
  const isClosed = (path: string) => path !== root && ((statSync(path).mode & 0o077) === 0 || isClosed(dirname(path)));
  expect(files.map(([path]) => path).filter((path) => !isClosed(path) && !shareable.test(path))).toEqual([]);
}, 60_000);
