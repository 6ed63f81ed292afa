import { basename, dirname } from "node:path";
import { Command } from "commander";
import { UsageError } from "../core/errors.ts";
import { workspaceAt } from "../core/workspace.ts";
import { counted } from "../reports/format.ts";
import type { ConversationSummary, SessionHost } from "../sessions/conversation.ts";
import type { Scan } from "../sessions/scan.ts";
import { sameSkill } from "../sessions/skill-signals.ts";
import { duration, examples, jsonFlag, sessionsFlag, workspaceFlag } from "./flags.ts";
import { printJson, printLines } from "./terminal.ts";

interface Flags {
  skill?: string;
  since?: number;
  sessions?: string[];
  workspace?: string;
  json?: boolean;
}

interface Row {
  host: SessionHost;
  id: string;
  human_turns: number;
  skills: string[];
  corrections: number;
  tool_errors: number;
}

const SKIPS_SHOWN = 10;

function rowOf({ host, id, turns: all }: ConversationSummary): Row {
  const turns = all.filter((turn) => !turn.copy);
  return {
    host,
    id,
    human_turns: turns.filter((turn) => turn.number > 0).length,
    skills: [...new Set(turns.flatMap((turn) => turn.skills))],
    corrections: turns.filter((turn) => turn.correction).length,
    tool_errors: turns.flatMap((turn) => turn.tools).filter((tool) => tool.error).length,
  };
}

/** Hosts record a skill by its folder or by the name in its frontmatter, and the two can differ. */
async function spellingsOf(nameOrPath: string): Promise<string[]> {
  const { findSkill } = await import("../skills/find.ts");
  try {
    const skill = await findSkill(nameOrPath, {});
    return [nameOrPath, skill.name, basename(dirname(skill.path))];
  } catch (error) {
    // Conversations may name a skill that is not installed here, or is installed twice.
    if (error instanceof UsageError) return [nameOrPath];
    throw error;
  }
}

/** The skills come last, so that wide characters in their names cannot shift a column. */
function table(rows: Row[]): string[] {
  const cells = [
    ["HOST", "ID", "TURNS", "CORRECTIONS", "TOOL ERRORS", "SKILLS"],
    ...rows.map((row) =>
      [row.host, row.id, row.human_turns, row.corrections, row.tool_errors, row.skills.join(", ")].map((cell) =>
        String(cell).replace(/\s+/g, " "),
      ),
    ),
  ];
  const widths = cells.reduce<number[]>((most, row) => row.map((cell, at) => Math.max(cell.length, most[at] ?? 0)), []);
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

function totals(rows: Row[]): string {
  const sum = (column: "human_turns" | "corrections" | "tool_errors"): number =>
    rows.reduce((total, row) => total + row[column], 0);
  const parts = [
    counted(sum("human_turns"), "human turn"),
    counted(sum("corrections"), "correction"),
    counted(sum("tool_errors"), "tool error"),
  ];
  return `${counted(rows.length, "conversation")}: ${parts.join(", ")}.`;
}

function nothingFound({ conversations }: Scan, { skill, since }: Flags): string {
  const period = since ? " in that period" : "";
  return skill && conversations.length > 0
    ? `No conversation used ${skill}, among the ${conversations.length} found${period}.`
    : `No conversations were found${period}. To read another file or folder, give it with --sessions.`;
}

function skipLines({ skipped }: Scan): string[] {
  if (skipped.length === 0) return [];
  const shown = skipped.slice(0, SKIPS_SHOWN).map(({ path, reason }) => `  ${path}: ${reason}`);
  const rest =
    skipped.length > SKIPS_SHOWN ? [`  and ${skipped.length - SKIPS_SHOWN} more; --json lists them all`] : [];
  return ["", `Skipped ${skipped.length}:`, ...shown, ...rest];
}

async function showSessions(flags: Flags): Promise<void> {
  const { scanSessions } = await import("../sessions/scan.ts");
  const scan = await scanSessions({
    paths: flags.sessions,
    since: flags.since && Date.now() - flags.since,
    cacheFolder: workspaceAt(flags.workspace).cache,
  });
  const spellings = flags.skill ? await spellingsOf(flags.skill) : undefined;
  const rows = scan.conversations
    .map(rowOf)
    .filter(({ skills }) => !spellings || skills.some((used) => spellings.some((name) => sameSkill(name, used))));
  if (flags.json) {
    printJson({ conversations: rows, skipped: scan.skipped });
    return;
  }
  printLines([
    ...(rows.length > 0 ? [...table(rows), "", totals(rows)] : [nothingFound(scan, flags)]),
    ...skipLines(scan),
    "",
    "Looked in:",
    ...scan.searched.map((path) => `  ${path}`),
  ]);
}

export function sessionsCommand(): Command {
  return new Command("sessions")
    .description("show the conversations found on this machine; no model is called")
    .addHelpText("after", examples("sessions --skill daily-news --since 30d"))
    .option("--skill <name>", "only conversations that used this skill")
    .option("--since <age>", "only conversations active in this period, such as 30d", duration)
    .addOption(sessionsFlag())
    .addOption(workspaceFlag())
    .addOption(jsonFlag())
    .action(showSessions);
}
