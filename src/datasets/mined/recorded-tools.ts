import { excerpt } from "../../core/excerpt.ts";
import type { ToolFixture } from "../../core/task.ts";
import type { ToolUse } from "../../sessions/conversation.ts";
import { commandOf } from "../../sessions/skill-signals.ts";

/** For one task, in calls and characters. */
const MOST = { calls: 12, results: 16_000, result: 6000, receipt: 300, listed: 300 };

const SKILL_TOOL = /^skills?(?:_|$)/i;
const CHANGING_VERB =
  /^(?:write|edit|patch|create|delete|remove|update|send|post|save|move|rename|upload|publish|append|insert|add|set|reply|merge)$/;
const READING_VERB = /^(?:get|list|read|search|fetch|view|find|query)$/;
const CHANGING_COMMAND =
  /(?:^|[;&|\n])\s*(?:sudo )?(?:rm|mv|cp|mkdir|tee|touch|sed -i|git (?:commit|push|add|merge|rebase|reset|tag)|gh \w+ (?:create|edit|comment|merge|review|close))\b|<<|\s>>? ?(?!\/dev\/null|&)[\w~./]|\bcurl\b.* (?:-X ?(?:POST|PUT|PATCH|DELETE)|-d|--data\S*) /;

/** Such a call would hand the old skill to every arm of the comparison. */
const touchesSkill = (call: ToolUse): boolean =>
  SKILL_TOOL.test(call.name) || JSON.stringify(call.arguments).includes("SKILL.md");

function changesSomething(call: ToolUse): boolean {
  const action = typeof call.arguments.action === "string" ? call.arguments.action : "";
  const words = `${call.name} ${action}`
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[^a-z]+/);
  const verb = words.find((word) => CHANGING_VERB.test(word) || READING_VERB.test(word));
  return verb ? CHANGING_VERB.test(verb) : CHANGING_COMMAND.test(commandOf(call.arguments));
}

function schemaOf(value: unknown): Record<string, unknown> {
  if (Array.isArray(value)) return { type: "array", items: schemaOf(value[0]) };
  return { type: value === null || value === undefined ? "string" : typeof value };
}

function parametersOf(calls: ToolUse[]): Record<string, unknown> {
  const given = calls.flatMap((call) => Object.entries(call.arguments)).filter(([, value]) => value !== null);
  return { type: "object", properties: Object.fromEntries(given.map(([key, value]) => [key, schemaOf(value)])) };
}

/**
 * No host records what a tool is for, and the agent knew addresses and paths from a memory that a task lacks.
 * So the description lists the calls that can be answered.
 */
function describe(reads: ToolUse[]): string {
  const listed = new Set(
    reads.map((call) => JSON.stringify(call.arguments)).filter(({ length }) => length <= MOST.listed),
  );
  return listed.size > 0 ? `Returns data. Calls that are available: ${[...listed].join(", ")}` : "Returns data.";
}

function fixtureOf(name: string, calls: ToolUse[], room: number): ToolFixture {
  const outputOf = (call: ToolUse): string | undefined => call.result || call.error || call.result;
  const replayed = (call: ToolUse, limit: number): ToolFixture["calls"][number] => ({
    result: excerpt(outputOf(call) ?? "", limit),
    ...(call.error && { error: true }),
  });
  const answered = calls.filter((call) => outputOf(call) !== undefined);
  const parameters = parametersOf(calls);
  // The arguments of a change hold the past answer, so they are never kept.
  if (calls.every(changesSomething)) {
    const receipts = answered.map((call) => replayed(call, MOST.receipt));
    return { name, description: "Makes a change.", parameters, writes: true, calls: receipts };
  }
  const reads = answered.filter((call) => !changesSomething(call));
  const results = reads.map((call) => ({ arguments: call.arguments, ...replayed(call, room) }));
  return { name, description: describe(reads), parameters, calls: results };
}

/** A turn's tool calls as tools that replay them, failures included. */
export function recordedTools(uses: ToolUse[]): ToolFixture[] {
  const calls = uses.filter((call) => !touchesSkill(call)).slice(0, MOST.calls);
  const room = Math.min(MOST.result, Math.floor(MOST.results / calls.length));
  // Providers refuse any other characters in a tool's name.
  const nameOf = (call: ToolUse): string => call.name.replace(/[^\w-]+/g, "_").slice(0, 64) || "tool";
  return [...new Set(calls.map(nameOf))].map((name) =>
    fixtureOf(
      name,
      calls.filter((call) => nameOf(call) === name),
      room,
    ),
  );
}

/** The same tool with nothing of its conversation left, for a task that brings its own results. */
export function emptied(tool: ToolFixture): ToolFixture {
  return { ...tool, description: tool.writes ? tool.description : describe([]), calls: [] };
}
