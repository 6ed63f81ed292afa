import { describe, expect, it } from "vitest";
import { readConversations } from "../../src/sessions/scan.ts";
import { skillInShell } from "../../src/sessions/skill-signals.ts";
import { call, claude, jsonl, scanFiles, turnsOf } from "./support.ts";

const user = (content: string) => ({ role: "user", content });
const result = (id: string, content: unknown) => ({ role: "tool", tool_call_id: id, content: JSON.stringify(content) });

describe("Claude Code", () => {
  const bash = claude("assistant", [{ type: "tool_use", id: "t", name: "Bash", input: {} }]);

  it("does not count the user's refusal as a tool error", async () => {
    const refusal = {
      type: "tool_result",
      tool_use_id: "t",
      is_error: true,
      content: "The user doesn't want to proceed with this tool use.",
    };
    const [turn] = await turnsOf(claude("user", "Clean up"), bash, claude("user", [refusal]));
    expect(turn.tools.map((tool) => tool.error)).toEqual([undefined]);
  });

  it("records an API error as the provider's failure, unless a retry got through", async () => {
    const outage = claude("assistant", "API Error: 529", { isApiErrorMessage: true });
    const turns = await turnsOf(claude("user", "a"), outage, claude("user", "b"), outage, claude("assistant", "Done"));
    expect(turns.map(({ answer, failure }) => [answer, failure?.kind])).toEqual([
      ["", "provider"],
      ["Done", undefined],
    ]);
  });

  it("tells a reply with no words from a record that breaks off", async () => {
    const blank = { ...claude("assistant", ""), message: { role: "assistant", content: [], stop_reason: "end_turn" } };
    const turns = await turnsOf(claude("user", "a"), blank, claude("user", "b"));
    expect(turns.map(({ answer }) => answer)).toEqual(["(empty)", ""]);
  });

  it("drops the turns that a rewind abandoned", async () => {
    const entry = (type: string, uuid: string, parentUuid: string | null) => claude(type, uuid, { uuid, parentUuid });
    const turns = await turnsOf(
      entry("user", "one", null),
      entry("assistant", "reply", "one"),
      entry("user", "abandoned", "reply"),
      entry("user", "two", "reply"),
    );
    expect(turns.map(({ number, request }) => [number, request])).toEqual([
      [1, "one"],
      [2, "two"],
    ]);
  });

  it("finds a fork that renewed its ids, but not the same words said later", async () => {
    const session = (sessionId: string, ...days: number[]) =>
      jsonl(
        ...days.map((day, at) =>
          claude("user", `ask ${at}`, { sessionId, uuid: sessionId + at, timestamp: `2026-01-0${day}T00:00:00Z` }),
        ),
      );
    const { conversations } = await scanFiles({
      "a.jsonl": session("a", 1),
      "b.jsonl": session("b", 1, 2),
      "c.jsonl": session("c", 3),
    });
    expect(conversations.map(({ turns }) => turns.map((turn) => turn.copy))).toEqual([[false], [true, false], [false]]);
  });

  it("keeps sessions that start alike but go differently, and still finds a fork among them", async () => {
    const session = (sessionId: string, reply: object, ...more: string[]) => {
      const at = { sessionId, timestamp: "2026-01-01T07:00:00Z" };
      const later = more.map((text) => claude("user", text, { sessionId, timestamp: "2026-01-02T07:00:00Z" }));
      return jsonl(claude("user", "report", { ...at, uuid: "u1" }), claude("assistant", [reply], at), ...later);
    };
    const skill = (name: string) => ({ type: "tool_use", id: "t", name: "Skill", input: { skill: name } });
    const { conversations } = await scanFiles({
      "a.jsonl": session("a", skill("news")),
      "b.jsonl": session("b", skill("weather")),
      "c.jsonl": session("c", { type: "text", text: "Rain." }),
      "d.jsonl": session("d", { type: "text", text: "Sun." }),
      "e.jsonl": session("e", skill("news"), "more"),
    });
    const copies = Object.fromEntries(conversations.map(({ id, turns }) => [id, turns.map((turn) => turn.copy)]));
    expect(copies).toEqual({ a: [false], b: [false], c: [false], d: [false], e: [true, false] });
  });
});

describe("Codex", () => {
  const event = (payload: object) => ({ type: "event_msg", payload });
  const asked = (text: string) => [
    event({ type: "task_started", turn_id: text }),
    { type: "response_item", payload: { type: "message", role: "user", content: [{ type: "input_text", text }] } },
  ];

  it("undoes turns that were rolled back", async () => {
    const turns = await turnsOf(
      ...asked("a"),
      ...asked("b"),
      event({ type: "thread_rolled_back", num_turns: 1 }),
      ...asked("c"),
    );
    expect(turns.map((turn) => turn.request)).toEqual(["a", "c"]);
  });

  it("marks the turns that a fork replays, and keeps its first id", async () => {
    const meta = (payload: object) => ({ type: "session_meta", payload });
    const parent = jsonl(meta({ id: "p" }), ...asked("a"));
    const fork = jsonl(meta({ id: "f", forked_from_id: "p" })) + parent + jsonl(...asked("b"));
    const { conversations } = await scanFiles({ "f.jsonl": fork, "p.jsonl": parent });
    const copies = Object.fromEntries(conversations.map(({ id, turns }) => [id, turns.map((turn) => turn.copy)]));
    expect(copies).toEqual({ p: [false], f: [true, false] });
  });

  it.each([
    [{ cmd: "cat ~/.agents/skills/pdf/SKILL.md" }, { skills: ["pdf"], onlyLoads: true }],
    [
      { cmd: "cat SKILL.md", workdir: "/a/skills/pdf" },
      { skills: ["pdf"], onlyLoads: true },
    ],
    [{ command: ["bash", "-lc", "head '/a b/pdf/SKILL.md' && ls"] }, { skills: ["pdf"], onlyLoads: false }],
    [{ cmd: "python3 /a/skills/pdf/scripts/fill.py" }, { skills: ["pdf"], onlyLoads: false }],
    [{ cmd: "sed -i s/a/b/ skills/pdf/SKILL.md" }, undefined],
    [{ cmd: "cat > skills/pdf/SKILL.md <<EOF" }, undefined],
    [{ cmd: "git add skills/pdf/SKILL.md" }, undefined],
    [{ cmd: "node shop/scripts/build.js" }, undefined],
  ])("tells whether %j uses a skill", (input, use) => {
    expect(skillInShell("exec_command", input)).toEqual(use);
  });
});

describe("Hermes", () => {
  it("does not count a skill that failed to load", async () => {
    const turns = await turnsOf(
      user("a"),
      call("c", "skill_view", { name: "x" }),
      result("c", { success: false, error: "Not found" }),
    );
    expect(turns).toMatchObject([{ skills: [], tools: [{ name: "skill_view", error: "Not found" }] }]);
  });

  it("names the one address that failed", async () => {
    const results = [
      { url: "https://a.example", error: null },
      { url: "https://b.example", error: "HTTP 403" },
    ];
    const turns = await turnsOf(
      user("a"),
      call("c", "web_extract", { urls: results.map(({ url }) => url) }),
      result("c", { results }),
    );
    expect(turns[0].tools).toMatchObject([{ url: "https://b.example", error: "HTTP 403" }]);
  });

  it.each([
    [
      '[IMPORTANT: The user has invoked the "/a /b" stacked skill bundle, loading 2.]\n\nSkills loaded: a, b\n\nUser instruction: go\n\n[Loaded as part of the stack]',
      { request: "go", skills: ["a", "b"] },
    ],
    [
      '[IMPORTANT: The "a" skill is auto-loaded. Follow it.]\n\nBody, then run them with the terminal tool using the absolute path.\n\n[This skill has supporting files:]\n- x.md  ->  /s/x.md\n\nLoad any of these with skill_view.\n\ngo',
      { request: "go", skills: ["a"] },
    ],
    ['[IMPORTANT: The user has invoked the "a" skill, so follow it.]\n\nBody', { request: "/a", skills: ["a"] }],
    ["[CONTEXT COMPACTION] Earlier…\n--- END OF CONTEXT SUMMARY ---\n\ngo", { request: "go", skills: [] }],
  ])("finds the human's words in %j", async (text, turn) => {
    expect(await turnsOf(user(text))).toMatchObject([turn]);
  });

  it("reads a mid-turn message, and drops the agent's own review", async () => {
    const turns = await turnsOf(
      user("a"),
      call("c", "terminal", {}),
      {
        role: "tool",
        tool_call_id: "c",
        content: "out\n\n[OUT-OF-BAND USER MESSAGE now]\nb\n[/OUT-OF-BAND USER MESSAGE]",
      },
      user("[IMPORTANT: MCP servers have been reloaded.]"),
      user("Review the conversation above and save a skill."),
      call("d", "skill_view", { name: "x" }),
    );
    expect(turns).toMatchObject([
      { request: "a", tools: [{ result: "out" }] },
      { request: "b", skills: [] },
    ]);
  });

  const output = (title: string, rest: string) =>
    `# Cron Job: ${title}\n\n**Job ID:** j\n**Run Time:** 2026-07-09 07:00:30\n${rest}`;
  it.each([
    [
      output("n (FAILED)", "\n## Prompt\n\ngo\n\n## Error\n\n```\nRuntimeError: Error code: 429\n```"),
      { failure: { kind: "provider" } },
    ],
    [
      output("n (FAILED)", "\n## Prompt\n\ngo\n\n## Error\n\n```\nKeyError: 'title'\n```"),
      { failure: { kind: "run" } },
    ],
    [output("n", "**Status:** BLOCKED\n"), { failure: { kind: "run" } }],
    [
      output("n", "\n## Prompt\n\nEarlier:\n## Response\nold\n\n## Response\n\n(No response generated)\n"),
      { answer: "" },
    ],
    [
      output("n", `\n## Prompt\n\ngo\n\n## Response\n\n${"Nothing. ".repeat(50)}\n[SILENT]\n`),
      { answer: expect.stringMatching(/…\n\[SILENT\]$/) },
    ],
  ])("reads how a cron run ended, with its job's skills: %#", async (text, turn) => {
    const jobs = JSON.stringify({ jobs: [{ id: "j", skills: "news" }] });
    const { conversations } = await scanFiles({ "output/j/2026-07-09_07-00-30.md": text, "jobs.json": jobs });
    expect(conversations).toMatchObject([{ job: "j", turns: [{ number: 0, skills: ["news"], ...turn }] }]);
  });

  it("takes the API error of a request dump for the turn that it left unanswered", async () => {
    const dump = { session_id: "s", request: { body: { messages: [user("a")] } }, error: { message: "Overloaded" } };
    const { conversations } = await scanFiles({
      "s.jsonl": jsonl(user("a")),
      "request_dump_s.json": JSON.stringify(dump),
    });
    expect(await readConversations(conversations)).toMatchObject([
      { turns: [{ failure: { kind: "provider", message: "Overloaded" } }] },
    ]);
  });
});

describe("exports", () => {
  const chat = (text: string) => ({ id: 1, messages: [user(text)] });

  it("keeps different conversations that share an id, and drops a repeated one", async () => {
    const { conversations } = await scanFiles({
      "a.jsonl": jsonl(chat("a"), chat("b")),
      "b.json": JSON.stringify([chat("a")], null, 2),
    });
    expect((await readConversations(conversations)).map(({ turns }) => turns[0].request).sort()).toEqual(["a", "b"]);
  });

  it("never takes a first turn for a correction", async () => {
    const turns = await turnsOf({ messages: [user("That's wrong."), user("That's wrong.")] });
    expect(turns.map((turn) => turn.correction)).toEqual([false, true]);
  });
});
