import { createContext, Script } from "node:vm";
import { UsageError } from "../core/errors.ts";
import { fieldsOf, parseJson } from "../core/json.ts";
import type { Check } from "../core/task.ts";
import { compileCheckPattern } from "../core/task-schema.ts";
import type { Answer } from "./runner.ts";

const PATTERN_LIMIT_MS = 2000;
// Only a script can be stopped in mid-match, which a runaway pattern needs.
const matchScript = new Script("pattern.test(text)");
const matchContext = createContext();

function matches(source: string, text: string): boolean {
  Object.assign(matchContext, { pattern: compileCheckPattern(source), text });
  try {
    return matchScript.runInContext(matchContext, { timeout: PATTERN_LIMIT_MS }) === true;
  } catch (cause) {
    throw new UsageError(`The regex check /${source}/ ran for over ${PATTERN_LIMIT_MS / 1000} seconds on one answer.`, {
      hint: "Remove nested repeats such as (a+)+ from the pattern.",
      cause,
    });
  }
}

function isJson(text: string, keys: string[] = []): boolean {
  const value = parseJson(text);
  return value !== undefined && keys.every((key) => Object.hasOwn(fieldsOf(value), key));
}

const caseless = (text: string): string => text.normalize().toLowerCase();

export function passesCheck(check: Check, answer: Answer): boolean {
  const text = answer.text.trim();
  switch (check.op) {
    case "contains":
      return caseless(text).includes(caseless(check.arg));
    case "not_contains":
      return !caseless(text).includes(caseless(check.arg));
    case "regex":
      return matches(check.arg, text);
    case "equals":
      return text.normalize() === check.arg.trim().normalize();
    case "min_chars":
      return [...text].length >= check.arg;
    case "max_chars":
      return [...text].length <= check.arg;
    case "json":
      return isJson(text, check.arg);
    case "tool_called":
      return answer.steps.some((step) => step.name === check.arg);
  }
}

/** What the check asks for, in words that a proposer or a reader can act on. */
export function describeCheck(check: Check): string {
  switch (check.op) {
    case "contains":
      return `The answer must contain "${check.arg}"`;
    case "not_contains":
      return `The answer must not contain "${check.arg}"`;
    case "regex":
      return `The answer must match /${check.arg}/`;
    case "equals":
      return `The answer must be exactly "${check.arg}"`;
    case "min_chars":
      return `The answer must have at least ${check.arg} characters`;
    case "max_chars":
      return `The answer must have at most ${check.arg} characters`;
    case "json":
      return `The answer must be bare JSON${check.arg?.length ? ` with the keys ${check.arg.join(", ")}` : ""}`;
    case "tool_called":
      return `The tool ${check.arg} must be called`;
  }
}
