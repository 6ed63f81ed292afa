import { excerpt } from "../../core/excerpt.ts";
import type { ToolFixture } from "../../core/task.ts";
import { changesSomething, UNAVAILABLE } from "../../scoring/fixtures.ts";
import type { ToolUse } from "../../sessions/conversation.ts";

/** For one task, in calls and characters. */
const MOST = { calls: 12, results: 16_000, result: 6000, receipt: 300, listed: 300 };

const SKILL_TOOL = /^skills?(?:_|$)/i;

/** Such a call would hand the old skill to every arm of the comparison. */
const touchesSkill = (call: ToolUse): boolean =>
  SKILL_TOOL.test(call.name) || JSON.stringify(call.arguments).includes("SKILL.md");

function schemaOf(value: unknown): Record<string, unknown> {
  if (Array.isArray(value)) return { type: "array", items: schemaOf(value[0]) };
  return { type: value === null || value === undefined ? "string" : typeof value };
}

function parametersOf(calls: ToolUse[]): Record<string, unknown> {
  const given = calls.flatMap((call) => Object.entries(call.arguments)).filter(([, value]) => value !== null);
  return { type: "object", properties: Object.fromEntries(given.map(([key, value]) => [key, schemaOf(value)])) };
}

/**
 * The agent knew addresses and paths from a memory that a task lacks, so the reply to any other call names the recorded
 * ones. In the tool's description they would make the first choice for the model, whatever the skill says.
 */
function anyOtherCall(reads: ToolUse[]): ToolFixture["calls"] {
  const listed = new Set(
    reads.map((call) => JSON.stringify(call.arguments)).filter(({ length }) => length <= MOST.listed),
  );
  return listed.size > 0 ? [{ result: `${UNAVAILABLE} These calls have a result: ${[...listed].join(", ")}` }] : [];
}

function fixtureOf(name: string, calls: ToolUse[], room: number): ToolFixture {
  const outputOf = (call: ToolUse): string | undefined => call.result || call.error || call.result;
  const replayed = (call: ToolUse, limit: number): ToolFixture["calls"][number] => ({
    result: excerpt(outputOf(call) ?? "", limit),
    ...(call.error && { error: true }),
  });
  const changes = (call: ToolUse): boolean => changesSomething(name, call.arguments);
  const answered = calls.filter((call) => outputOf(call) !== undefined);
  const parameters = parametersOf(calls);
  // The arguments of a change hold the past answer, so they are never kept.
  if (changesSomething(name, {})) {
    const receipts = answered.map((call) => replayed(call, MOST.receipt));
    return { name, description: "Makes a change.", parameters, writes: true, calls: receipts };
  }
  const reads = answered.filter((call) => !changes(call));
  const results = reads.map((call) => ({ arguments: call.arguments, ...replayed(call, room) }));
  const description = calls.some(changes) ? "Returns data, or makes a change." : "Returns data.";
  return { name, description, parameters, calls: [...results, ...anyOtherCall(reads)] };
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
  return { ...tool, calls: [] };
}
