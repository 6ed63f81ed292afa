import { messageOf } from "../../core/errors.ts";
import type { Workspace } from "../../core/workspace.ts";
import { THRESHOLDS } from "../../health/thresholds.ts";
import { journalPath, recordOn } from "../../memory/journal-file.ts";
import { bytesFrom, linesIn } from "../../memory/line-file.ts";
import { someOf } from "../../reports/audit-summary.ts";
import { counted } from "../../reports/format.ts";
import { type ScanOptions, scanSessions } from "../../sessions/scan.ts";
import type { SkillListing } from "../../skills/find.ts";
import { readFrontmatter } from "../../skills/frontmatter.ts";
import { lineEndOf } from "../../skills/lines.ts";
import { makePatch } from "../../skills/patch.ts";
import type { Skill } from "../../skills/skill.ts";
import { checkLibrary } from "../audit/library-checks.ts";
import type { Checkup, Problem } from "./checkup.ts";

export async function checkStores(options: ScanOptions): Promise<Checkup> {
  const { conversations, skipped } = await scanSessions(options);
  const remedy = "The rest is still read. If the host opens it well, report its name and version.";
  return {
    area: "stores",
    summary: counted(conversations.length, "conversation"),
    problems: skipped.map(({ path, reason }) => ({ where: path, message: reason, remedy })),
  };
}

export function checkJournal(workspace: Workspace): Checkup {
  const where = journalPath(workspace);
  const damaged: string[] = [];
  let [number, events] = [0, 0];
  try {
    for (const line of linesIn(bytesFrom(where, 0))) {
      number++;
      if (recordOn(line, where)) events++;
      else if (line.trim()) damaged.push(String(number));
    }
  } catch (error) {
    const problem = {
      where,
      message: messageOf(error),
      remedy: "Upgrade evolve-skill, or check the file's permissions.",
    };
    return { area: "journal", summary: "not readable", problems: [problem] };
  }
  const message = `${counted(damaged.length, "line")} cannot be read: ${someOf(damaged)}.`;
  const remedy = "A crash can tear a line. The other events are whole, so you may delete it.";
  return {
    area: "journal",
    summary: counted(events, "event"),
    problems: damaged.length > 0 ? [{ where, message, remedy }] : [],
  };
}

/** A skill with no frontmatter is described by its first sentence here, but not by its host. */
function withFrontmatter(skill: Skill): Problem["fix"] {
  const { text, bodyStart, name, description } = skill;
  if (bodyStart > 1 || readFrontmatter(text).problem || !description) return undefined;
  const head = ["---", `name: ${JSON.stringify(name)}`, `description: ${JSON.stringify(description)}`, "---", "", ""];
  return makePatch(skill, text.slice(0, bodyStart) + head.join(lineEndOf(text)) + text.slice(bodyStart));
}

export async function checkSkills({ skills, unreadable }: SkillListing, { cache }: Workspace): Promise<Checkup> {
  const problems: Problem[] = unreadable.map(({ path, reason }) => ({
    where: path,
    message: reason,
    remedy: "Save it as UTF-8 text that you can read, or move it out of the skills folder.",
  }));
  const checked = await checkLibrary(skills, THRESHOLDS.overlap, cache);
  for (const skill of skills) {
    const faults = checked.faults.get(skill.path) ?? [];
    const remedy = skill.ownedByHost ? `Report it to its author: ${skill.ownedByHost}.` : "Edit the skill.";
    if (faults.length > 0)
      problems.push({ where: skill.path, message: `${faults.join("; ")}.`, remedy, fix: withFrontmatter(skill) });
  }
  return { area: "skills", summary: counted(skills.length + unreadable.length, "skill"), problems };
}
