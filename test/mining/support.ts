import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { digest } from "../../src/core/hash.ts";
import { SPLIT_NAMES, type Task } from "../../src/core/task.ts";
import { fingerprint } from "../../src/core/task-fingerprint.ts";
import { workspaceAt } from "../../src/core/workspace.ts";
import { Budget } from "../../src/models/budget.ts";
import { connect } from "../../src/models/connect.ts";
import { type EvolveOptions, withDefaults } from "../../src/pipeline/options.ts";
import { planTasks } from "../../src/pipeline/task-source.ts";
import { loadSkill } from "../../src/skills/load.ts";
import { jsonl } from "../datasets/support.ts";
import { tempFolder } from "../support/folders.ts";
import { type SeenRequest, startProvider } from "../support/provider.ts";

export const SKILL = `---
name: daily-news
description: Summarises the news. Use it when the user wants news or headlines.
---
Fetch the headlines and summarise three.
`;
export const PURPOSE = ["Are there three items?", "Is each item right?", "Is it brief?", "Is each from the source?"];

export const SECRETS = {
  key: `sk-or-v1-${"4f9a1c7e".repeat(8)}`,
  token: `ghp_${"aB3dE6gH9".repeat(4)}`,
  password: "Tr0ub4dor-horse",
  email: "mei.lin@corp-mail.tw",
  home: "/Users/meilin",
};
export const PLANTED = `key ${SECRETS.key}, ${SECRETS.token}, password: ${SECRETS.password} for ${SECRETS.email} in ${SECRETS.home}/notes`;

/** Words that no other seed has, so that texts are not near-duplicates by accident. */
export const words = (...seed: unknown[]) =>
  [0, 1, 2, 3, 4, 5]
    .map((at) =>
      digest(seed, at)
        .slice(0, 7)
        .replace(/\d/g, (n) => "ghijklmnop"[+n]),
    )
    .join(" ");

export const call = (name: string, input: object, result: string) => [
  {
    role: "assistant",
    tool_calls: [{ id: digest(name, input), type: "function", function: { name, arguments: JSON.stringify(input) } }],
  },
  { role: "tool", tool_call_id: digest(name, input), content: result },
];
export const said = (request: string, answer = "PAST-ANSWER", calls: object[] = []) => [
  { role: "user", content: request },
  ...calls,
  { role: "assistant", content: answer },
];
export const withSkill = (request: string, result = words("result", request), answer = "PAST-ANSWER") =>
  said(request, answer, [
    ...call("skill_view", { name: "daily-news" }, SKILL),
    ...call("web_fetch", { url: `https://news.example.com/${digest(request).slice(0, 6)}` }, result),
  ]);

/** One use of the skill, with the complaint that followed it. */
export const chat = (id: string, complaint?: string) => ({
  id,
  messages: [...withSkill(`News on ${words(id)}`), ...(complaint ? said(complaint, "FIXED-ANSWER") : [])],
});

const part = (user: string, name: string) => new RegExp(`<${name}>\\n([\\s\\S]*?)\\n</${name}>`).exec(user)?.[1] ?? "";

function forEachMessage({ user }: SeenRequest, answer: (message: string) => unknown) {
  const lines = [...part(user, "messages").matchAll(/^(m\d+): (.*)$/gm)];
  return Object.fromEntries(lines.map(([, key, text]) => [key, answer(JSON.parse(text))]));
}

/** A capable writer. Each step can be replaced. */
const CAPABLE = {
  isRelevant: (message: string) => /^(?:Give me|Show me)/.test(message),
  isCorrection: (message: string) => !/Not bad|Thanks|不錯|謝謝|just kidding/.test(message),
  wording: (message: string) => ({
    question: `Does the answer ${/(?:I said|Wrong,) (.*?)\.?$/.exec(message)?.[1] ?? message}?`,
    general: message.includes("I said"),
  }),
  version: (message: string, index: number) => `${message} ${["now", "quickly", "friend", "again", "soon"][index]}`,
};

export function writer(steps: Partial<typeof CAPABLE> = {}) {
  const { isRelevant, isCorrection, wording, version } = { ...CAPABLE, ...steps };
  let written = 0;
  return (request: SeenRequest) => {
    // biome-ignore lint/suspicious/noExplicitAny: a schema of any depth
    const fields: any = request.response_format?.json_schema.schema.properties;
    const times = (list: { minItems: number }, make) => Array.from({ length: list.minItems }, (_, at) => make(at));
    if (fields.m1?.properties) return { json: forEachMessage(request, wording) };
    if (fields.m1) return { json: forEachMessage(request, part(request.user, "skill") ? isRelevant : isCorrection) };
    if (fields.versions)
      return { json: { versions: times(fields.versions, (at) => version(part(request.user, "message"), at)) } };
    if (fields.messages) {
      const tool = /^\w+/.exec(part(request.user, "tools"))?.[0];
      const message = () => ({
        pasted_text: "",
        request: `Fresh ${words(++written)}`,
        tool_results: tool && [{ tool, argument: "", output: words("output", written) }],
        good_answer: "Three items.",
      });
      return { json: { messages: times(fields.messages, message) } };
    }
    const [complete, correct, format, faithful] = PURPOSE;
    return {
      json: {
        brief: "Users want the news.",
        input: "request only",
        criteria: { complete, correct, format, faithful, more: [] },
        request_kinds: ["world", "local", "sport", "money"],
        people: ["a nurse", "a cook", "a pilot", "a judge", "a clerk", "a farmer"],
        tools: [],
      },
    };
  };
}

export function filesUnder(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  return Object.fromEntries(
    paths.filter((path) => statSync(path).isFile()).map((path) => [path, readFileSync(path, "utf8")]),
  );
}

/** A skill, its conversations, an empty workspace and a scripted provider. */
export async function setUp(conversations: object[], handler: Parameters<typeof startProvider>[0] = writer()) {
  const home = tempFolder({ "daily-news/SKILL.md": SKILL, "chats.jsonl": jsonl(conversations) });
  const root = tempFolder();
  const provider = await startProvider(handler);
  onTestFinished(provider.close);
  const skill = await loadSkill(join(home, "daily-news/SKILL.md"));
  const workspace = workspaceAt(root);
  const pinned = new Map();
  const base = {
    evalSource: "sessiondb",
    sessions: [join(home, "chats.jsonl")],
    skillsDirs: [root],
    baseUrl: provider.url,
    model: "m",
    tasks: 30,
  };
  const plan = (options: EvolveOptions = {}) =>
    planTasks({ skill, workspace, pinned, settings: withDefaults({ ...base, ...options } as EvolveOptions) });

  async function build(options: EvolveOptions = {}) {
    const tasks = await plan(options);
    const notices = [...tasks.notices];
    const emit = (event) => event.type === "notice" && notices.push(event.message);
    let dataset = tasks;
    if ("build" in tasks) {
      const { signal } = new AbortController();
      const connection = await connect(base, { cacheFolder: workspace.cache, roles: ["writer"], signal, emit });
      const budget = new Budget({ cost: 1, calls: options.maxCalls ?? 1000 });
      dataset = await tasks.build(connection.models(budget).writer, emit).finally(() => connection.close());
    }
    const { splits, path } = dataset as { splits: Record<string, Task[]>; path: string };
    return { splits, path, all: Object.values(splits).flat(), notices: notices.join("\n") };
  }

  return {
    home,
    root,
    provider,
    plan,
    build,
    converse: (more: object[]) => writeFileSync(join(home, "chats.jsonl"), jsonl(more)),
    /** As a finished run leaves the journal. */
    use(splits: Record<string, Task[]>) {
      for (const name of SPLIT_NAMES) for (const task of splits[name]) pinned.set(fingerprint(task), name);
    },
  };
}

export const real = (tasks: Task[]) => tasks.filter(({ source }) => source === "sessiondb");
export const questions = (task: Task) => task.criteria?.map(({ text }) => text) ?? [];
export const chats = (count: number, complaint = (_: number): string | undefined => undefined) =>
  Array.from({ length: count }, (_, n) => chat(`c${n}`, complaint(n)));
