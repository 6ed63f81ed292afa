import { InvalidArgumentError, Option } from "commander";
import { DAY } from "../core/time.ts";

const UNIT_MS: Record<string, number> = { h: DAY / 24, d: DAY, w: 7 * DAY };

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Reads `12h`, `30d` or `2w` as milliseconds. */
export function duration(value: string): number {
  const [, count, unit] = /^(\d+)\s*([hdw])$/i.exec(value.trim()) ?? [];
  const milliseconds = Number(count) * (UNIT_MS[unit?.toLowerCase() ?? ""] ?? Number.NaN);
  if (!(milliseconds > 0)) throw new InvalidArgumentError("Give hours, days or weeks, such as 12h, 30d or 2w.");
  return milliseconds;
}

export const workspaceFlag = (): Option =>
  new Option(
    "--workspace <dir>",
    "where datasets/, output/ and evolution/ live (default: $EVOLVE_SKILL_WORKSPACE, else the one from init, else here)",
  );

export const dryRunFlag = (): Option => new Option("--dry-run", "plan and estimate, with no network and no key");

export const jsonFlag = (): Option => new Option("--json", "print one JSON result; progress goes to stderr");

export const sessionsFlag = (): Option =>
  new Option("--sessions <path>", "read conversations here instead of the hosts' stores (repeatable)").argParser(
    repeatable,
  );

export const takesPath = ({ flags }: Option): boolean => /<(?:path|dir)>$/.test(flags);

/** The end of a command's help. */
export const examples = (...lines: string[]): string =>
  ["", "Examples:", ...lines.map((line) => `  evolve-skill ${line}`)].join("\n");
