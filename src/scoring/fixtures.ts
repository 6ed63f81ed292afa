import { terms } from "../core/similarity.ts";
import type { ToolFixture } from "../core/task.ts";
import { commandOf } from "../sessions/skill-signals.ts";
import type { ToolStep } from "./runner.ts";

export const UNAVAILABLE = "Unavailable: there is no result for this call. Say so, and do not make one up.";

/** Arguments that change how a call is made, not what it asks for. */
const INCIDENTAL = /^(description|timeout(_ms)?|limit|count|max_\w+|num_results|workdir|cwd|yield_time_ms|prompt)$/i;
/** No two runs word a search alike. */
const SEARCH_TEXT = /^(q|query|queries|search|search_query|keywords?)$/i;

const CHANGING_VERB =
  /^(?:write|edit|patch|create|delete|remove|update|send|post|save|move|rename|upload|publish|append|insert|add|set|reply|merge)$/;
const READING_VERB = /^(?:get|list|read|search|fetch|view|find|query)$/;
const CHANGING_COMMAND =
  /(?:^|[;&|\n])\s*(?:sudo )?(?:rm|mv|cp|mkdir|tee|touch|sed -i|git (?:commit|push|add|merge|rebase|reset|tag)|gh \w+ (?:create|edit|comment|merge|review|close))\b|<<|\s>>? ?(?!\/dev\/null|&)[\w~./]|\bcurl\b.* (?:-X ?(?:POST|PUT|PATCH|DELETE)|-d|--data\S*) /;

/** Goes by the first verb in the tool's name or its action, or else by its shell command. */
export function changesSomething(name: string, input: Record<string, unknown>): boolean {
  const words = `${name} ${typeof input.action === "string" ? input.action : ""}`
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .split(/[^a-z]+/);
  const verb = words.find((word) => CHANGING_VERB.test(word) || READING_VERB.test(word));
  return verb ? CHANGING_VERB.test(verb) : CHANGING_COMMAND.test(commandOf(input));
}

function canonical(value: unknown): string {
  if (Array.isArray(value)) return value.map(canonical).sort().join("\n");
  if (typeof value === "object" && value !== null)
    return canonical(Object.entries(value).map(([k, v]) => `${k}=${canonical(v)}`));
  return String(value)
    .trim()
    .replace(/\s+/g, " ")
    .replace(/(?<=.)\/$/, "");
}

function sharedTerms(a: string, b: string): number {
  const [first, second] = [new Set(terms(a)), new Set(terms(b))];
  return [...first].filter((term) => second.has(term)).length / Math.max(1, Math.min(first.size, second.size));
}

/** From 0, another call, to 1, the same call. A result for another URL, path or command is never served. */
function likeness(recorded: Record<string, unknown>, asked: Record<string, unknown>): number {
  const scores = Object.keys(recorded)
    .filter((key) => !INCIDENTAL.test(key))
    .map((key) => {
      const [was, is] = [canonical(recorded[key]), canonical(asked[key])];
      if (was === is) return 1;
      const shared = SEARCH_TEXT.test(key) ? sharedTerms(was, is) : 0;
      return shared > 0.5 ? shared * 0.99 : 0;
    });
  return Math.min(1, ...scores);
}

/**
 * Answers a call from a task's fixtures; nothing is executed.
 * `earlier` lets a call that was recorded twice, say a failure and then a success, replay in that order.
 */
export function serveCall(
  tool: ToolFixture | undefined,
  asked: Record<string, unknown>,
  earlier: ToolStep[],
): Pick<ToolStep, "result" | "outcome"> {
  if (!tool) return { result: UNAVAILABLE, outcome: "unavailable" };
  const scored = tool.calls.map((call) => ({ call, score: call.arguments ? likeness(call.arguments, asked) : 0.1 }));
  const best = Math.max(0, ...scored.map(({ score }) => score));
  const fitting = scored.filter(({ score }) => score > 0 && score === best).map(({ call }) => call);
  const call = fitting.find(({ result }) => !earlier.some((step) => step.result.endsWith(result))) ?? fitting.at(-1);
  const result = call && (call.error ? `Error: ${call.result}` : call.result);
  if (tool.writes) return { result: result || "Done.", outcome: "captured" };
  if (result !== undefined && !result.startsWith(UNAVAILABLE)) return { result, outcome: "served" };
  // A tool that both reads and writes, such as a shell, is judged call by call.
  if (changesSomething("", asked)) return { result: "Done.", outcome: "captured" };
  return { result: result ?? UNAVAILABLE, outcome: "unavailable" };
}
