// Writes invented but realistic conversation stores, for the benchmarks of the scan and of the audit.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";

export interface StoreOptions {
  skills: string[];
  /** Conversations are spread over this many days, ending now. */
  days: number;
  seed?: number;
}

interface Step {
  tool: string;
  input: Record<string, string>;
  result: string;
  failed: boolean;
}

interface Exchange {
  request: string;
  skill: string | undefined;
  steps: Step[];
  answer: string;
}

const WORDS = (
  "the order total cart price value request handler config module update check return error result user " +
  "report weekly summary build test cache index query table record field status review change branch"
).split(" ");
const CHINESE = [
  "請整理今天的新聞",
  "這份報告的重點如下",
  "資料庫已經更新完成",
  "请检查订单的金额",
  "晶片出貨量持續成長",
];
const CORRECTIONS = ["No, use bullet points instead.", "格式不對，請改成條列式。", "That's wrong, the dates are off."];
const POOL_LINES = 20_000;

/** A seeded source of conversations. Tool results are code, logs and pages, with the quotes and escapes that those have. */
class Inventor {
  private state: number;
  private readonly options: StoreOptions;
  private readonly pools: Record<"code" | "log" | "page", string[]>;

  constructor(options: StoreOptions) {
    this.options = options;
    this.state = options.seed ?? 1;
    const pool = (line: () => string) => Array.from({ length: POOL_LINES }, line);
    this.pools = {
      code: pool(() => this.codeLine()),
      log: pool(() => `${this.below(9999)} ms  src/${this.pick(WORDS)}/${this.pick(WORDS)}.ts: ${this.words(6)}`),
      page: pool(() => (this.random() < 0.3 ? `${this.pick(CHINESE)}，${this.pick(CHINESE)}。` : this.words(18))),
    };
  }

  random() {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return this.state / 2 ** 32;
  }

  below(limit: number) {
    return Math.floor(this.random() * limit);
  }

  uuid() {
    const hex = () =>
      this.below(2 ** 32)
        .toString(16)
        .padStart(8, "0");
    return `${hex()}${hex()}${hex()}${hex()}`.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }

  start() {
    return Date.now() - 3_600_000 - this.below(this.options.days * 86_400_000);
  }

  words(count: number) {
    return Array.from({ length: count }, () => this.pick(WORDS)).join(" ");
  }

  /** Turns with up to `steps` tool calls each, whose results have up to `lines` lines, and mostly far fewer. */
  conversation(steps: number, lines: number): Exchange[] {
    return Array.from({ length: 1 + this.below(12) }, (_, turn) => {
      const corrects = turn > 0 && this.random() < 0.08;
      const asked = this.random() < 0.3 ? `${this.pick(CHINESE)} ${this.words(3)}` : this.words(5 + this.below(40));
      return {
        request: corrects ? this.pick(CORRECTIONS) : asked,
        skill: !corrects && this.random() < 0.25 ? this.pick(this.options.skills) : undefined,
        steps: Array.from({ length: this.below(steps + 1) }, () => this.step(lines)),
        answer: this.lines("page", 1 + this.below(12)),
      };
    });
  }

  private pick<T>(items: T[]) {
    return items[this.below(items.length)];
  }

  private codeLine() {
    const [a, b, c] = this.words(3).split(" ");
    return this.pick([
      `import { ${a} } from "./${b}.ts";`,
      `  const ${a} = await ${b}.${c}(${a}, { limit: ${this.below(500)} });`,
      `    if (!${a}.${b}) throw new Error("${this.words(4)}");`,
      `  // ${this.words(9)}`,
      `export function ${a}(${b}: string, ${c}: number): void {`,
      `    return ${a}.map((${b}) => ${b}.${c});`,
      "  }",
    ]);
  }

  private lines(pool: keyof Inventor["pools"], count: number) {
    const from = this.below(POOL_LINES - count);
    return this.pools[pool].slice(from, from + count).join("\n");
  }

  private step(mostLines: number): Step {
    const size = Math.ceil(mostLines * this.random() ** 3);
    const kind = this.random();
    const failed = this.random() < 0.04;
    const name = this.pick(WORDS);
    const [tool, input, result]: [string, Step["input"], string] =
      kind < 0.5
        ? ["Read", { file_path: `/home/demo/shop/src/${name}.ts` }, this.lines("code", size)]
        : kind < 0.9
          ? ["Bash", { command: `npm test -- ${name}`, description: this.words(4) }, this.lines("log", size)]
          : ["WebFetch", { url: `https://${name}.example.com/${this.below(99)}` }, this.lines("page", size)];
    return { tool, input, failed, result: failed ? `Request failed with status code 503: ${this.words(5)}` : result };
  }
}

function claudeSession(inventor: Inventor, resultLines: number) {
  const sessionId = inventor.uuid();
  const lines: string[] = [];
  let time = inventor.start();
  let parentUuid: string | null = null;
  const add = (type: string, message: object, extra: object = {}) => {
    const uuid = inventor.uuid();
    time += 500 + inventor.below(8000);
    const where = { userType: "external", cwd: "/home/demo/shop", sessionId, version: "2.1.100", gitBranch: "main" };
    const timestamp = new Date(time).toISOString();
    lines.push(JSON.stringify({ parentUuid, isSidechain: false, type, message, ...extra, uuid, timestamp, ...where }));
    parentUuid = uuid;
  };
  const reply = (block: object) => {
    const usage = { input_tokens: 12, cache_read_input_tokens: inventor.below(99_999), output_tokens: 240 };
    const about = { id: `msg_${inventor.uuid()}`, type: "message", role: "assistant", model: "demo-model" };
    add("assistant", { ...about, content: [block], stop_reason: null, usage });
  };
  const call = ({ tool, input, result, failed }: Step) => {
    const id = `toolu_${inventor.uuid()}`;
    reply({ type: "tool_use", id, name: tool, input });
    const content = [{ tool_use_id: id, type: "tool_result", content: result, is_error: failed }];
    add("user", { role: "user", content }, { toolUseResult: { stdout: result, stderr: "", interrupted: false } });
  };
  const exchanges = inventor.conversation(12, resultLines);
  for (const { request, skill, steps, answer } of exchanges) {
    add("user", { role: "user", content: request });
    if (skill) call({ tool: "Skill", input: { skill }, result: `Launching skill: ${skill}`, failed: false });
    for (const step of steps) call(step);
    reply({ type: "text", text: answer });
  }
  return { sessionId, lines, turns: exchanges.length };
}

/** Claude Code transcripts under `home`. With the default `resultLines`, about 91% of the bytes are tool results. */
export function writeTranscripts(home: string, options: StoreOptions & { megabytes: number; resultLines?: number }) {
  const inventor = new Inventor(options);
  const written = { conversations: 0, turns: 0, bytes: 0, resultBytes: 0 };
  while (written.bytes < options.megabytes * 1e6) {
    const { sessionId, lines, turns } = claudeSession(inventor, options.resultLines ?? 300);
    const folder = join(home, ".claude/projects", `-home-demo-project-${written.conversations % 20}`);
    const bytes = Buffer.from(`${lines.join("\n")}\n`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${sessionId}.jsonl`), bytes);
    written.conversations++;
    written.turns += turns;
    written.bytes += bytes.length;
    for (const line of lines) if (line.includes('"tool_result"')) written.resultBytes += Buffer.byteLength(line);
  }
  return written;
}

const HERMES_SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = OFF;
  CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT NOT NULL, system_prompt TEXT, started_at REAL NOT NULL);
  CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL, role TEXT NOT NULL, content TEXT,
    tool_call_id TEXT, tool_calls TEXT, timestamp REAL NOT NULL,
    active INTEGER NOT NULL DEFAULT 1, compacted INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX idx_messages_session ON messages(session_id, timestamp);`;

/** A Hermes `state.db` under `home`. */
export function writeHermesDatabase(home: string, options: StoreOptions & { messages: number }) {
  const inventor = new Inventor(options);
  const written = { path: join(home, ".hermes/state.db"), conversations: 0, turns: 0, messages: 0 };
  mkdirSync(join(home, ".hermes"), { recursive: true });
  const database = new DatabaseSync(written.path);
  database.exec(`${HERMES_SCHEMA} BEGIN;`);
  const addSession = database.prepare("INSERT INTO sessions VALUES (?, 'cli', ?, ?)");
  const addMessage = database.prepare("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, 1, 0)");
  while (written.messages < options.messages) {
    let time = inventor.start() / 1000;
    const clock = new Date(time * 1000).toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "_");
    const session = `${clock}_${inventor.uuid().slice(0, 8)}`;
    const add = (role: string, content: string, callId: string | null = null, calls: string | null = null) => {
      time += 0.5 + inventor.random() * 8;
      addMessage.run(session, role, content, callId, calls, time);
      written.messages++;
    };
    const call = (name: string, input: object, result: object) => {
      const id = `call_${written.messages}`;
      add("assistant", "", null, JSON.stringify([{ id, function: { name, arguments: JSON.stringify(input) } }]));
      add("tool", JSON.stringify(result), id);
    };
    addSession.run(session, inventor.words(600), time);
    for (const { request, skill, steps, answer } of inventor.conversation(8, 100)) {
      add("user", request);
      if (skill) call("skill_view", { name: skill }, { success: true, name: skill, content: inventor.words(300) });
      for (const { tool, input, result, failed } of steps) {
        call(tool, input, { output: result, exit_code: Number(failed), error: null });
      }
      add("assistant", answer);
      written.turns++;
    }
    written.conversations++;
  }
  database.exec("COMMIT");
  database.close();
  return written;
}
