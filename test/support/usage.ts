import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const DAY = 86_400_000;

export function writeFile(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export interface Exchange {
  skill: string;
  at: number;
  request?: string;
  /** Each is a fetch, which fails if it has an error. */
  tools?: { url?: string; error?: string }[];
  answer?: string;
  seconds?: number;
  correction?: string;
  /** The model's provider failed with this message instead of an answer. */
  apiError?: string;
}

/** Writes one Claude Code conversation that uses a skill. */
export function writeChat(home: string, exchange: Exchange) {
  const { skill, at, request = `Do the usual ${skill}.`, tools = [], answer = "Here it is.", seconds = 20 } = exchange;
  const sessionId = randomUUID();
  const lines: string[] = [];
  let parentUuid: string | null = null;
  const add = (type: string, content: unknown, second: number, extra = {}) => {
    const [uuid, timestamp] = [randomUUID(), new Date(at + second * 1000).toISOString()];
    lines.push(
      JSON.stringify({ parentUuid, type, message: { role: type, content }, uuid, sessionId, timestamp, ...extra }),
    );
    parentUuid = uuid;
  };
  const call = (name: string, input: object, error?: string) => {
    const id = randomUUID();
    add("assistant", [{ type: "tool_use", id, name, input }], 1);
    add("user", [{ type: "tool_result", tool_use_id: id, content: error ?? "ok", is_error: error !== undefined }], 1);
  };
  add("user", request, 0);
  call("Skill", { skill });
  for (const { url, error } of tools) call("WebFetch", { url }, error);
  add(
    "assistant",
    [{ type: "text", text: exchange.apiError ?? answer }],
    seconds,
    exchange.apiError ? { isApiErrorMessage: true } : {},
  );
  if (exchange.correction) {
    add("user", exchange.correction, seconds + 10);
    add("assistant", [{ type: "text", text: "Sorry. Here it is again." }], seconds + 20);
  }
  writeFile(join(home, ".claude/projects/-demo", `${sessionId}.jsonl`), `${lines.join("\n")}\n`);
}

/** Writes the output file of one run of a Hermes job. */
export function writeCronRun(home: string, run: { skill: string; at: number; response?: string; error?: string }) {
  const job = Buffer.from(run.skill).toString("hex").slice(-24);
  const time = new Date(run.at).toLocaleString("sv-SE");
  const text = [
    `# Cron Job: ${run.skill}${run.error ? " (FAILED)" : ""}`,
    `**Job ID:** ${job}\n**Run Time:** ${time}`,
    "## Prompt",
    `[IMPORTANT: The user has invoked the "${run.skill}" skill, indicating they want you to follow its instructions. The full skill content is loaded below.]`,
    'The user has provided the following instruction alongside the skill invocation: [IMPORTANT: You are running as a scheduled cron job. With nothing new, answer "[SILENT]" alone.]',
    "Do the daily run.",
    ...(run.error ? ["## Error", `\`\`\`\n${run.error}\n\`\`\``] : ["## Response", run.response ?? "Today's items."]),
  ];
  const name = `${time.replace(" ", "_").replaceAll(":", "-")}.md`;
  writeFile(join(home, ".hermes/cron/output", job, name), `${text.join("\n\n")}\n`);
}
