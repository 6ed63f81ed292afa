import { basename, relative } from "node:path";
import { EvolveError, UsageError } from "../../core/errors.ts";
import type { Workspace } from "../../core/workspace.ts";
import { discoveryProposals } from "../../memory/discoveries.ts";
import { appendEvent, readJournal } from "../../memory/journal.ts";
import { stampAt } from "../../memory/journal-format.ts";
import { offersChange, proposalsFor } from "../../memory/proposals.ts";
import type { ProposalReport } from "../../reports/audit-record.ts";
import { listSkills, type SkillSearch } from "../../skills/find.ts";
import { loadPromptFile } from "../../skills/load.ts";
import { expandPath, withSlashes } from "../../skills/paths.ts";
import type { Skill } from "../../skills/skill.ts";

async function liveCopy(path: string, name: string): Promise<Skill | undefined> {
  try {
    return { ...(await loadPromptFile(path)), name };
  } catch (error) {
    if (error instanceof EvolveError) return undefined;
    throw error;
  }
}

/** Every proposal that nobody has merged or dismissed, oldest first. It writes nothing. */
export async function waitingProposals(workspace: Workspace, search: SkillSearch): Promise<ProposalReport[]> {
  const journal = await readJournal(workspace);
  const named = new Map(
    journal.flatMap((event) => (event.type === "run" && offersChange(event) ? [[event.path, event.skill]] : [])),
  );
  const skills = new Map<string, Skill>();
  const moved = new Set<string>();
  for (const [path, name] of named) {
    const skill = await liveCopy(path, name);
    if (skill) skills.set(path, skill);
    else moved.add(name);
  }
  if (moved.size > 0) {
    for (const skill of (await listSkills(search)).skills) if (moved.has(skill.name)) skills.set(skill.path, skill);
  }
  const now = Date.now();
  const found = await Promise.all(
    [...skills.values()].map((skill) => proposalsFor(skill, { workspace, journal, now })),
  );
  return [...found.flatMap(({ open }) => open), ...discoveryProposals(journal, workspace)].sort(
    (a, b) => Date.parse(a.proposed_at) - Date.parse(b.proposed_at),
  );
}

/** Records that the user does not want the proposals of a skill, or the one in a run folder. The folders stay. */
export async function dismiss(wanted: string, open: ProposalReport[], workspace: Workspace): Promise<ProposalReport[]> {
  const matches = open.filter(
    ({ name, folder }) => name === wanted || basename(folder) === wanted || folder === expandPath(wanted),
  );
  if (matches.length === 0) {
    throw new UsageError(`No proposal waits for "${wanted}".`, { hint: "evolve-skill status lists those that do." });
  }
  if (new Set(matches.map(({ path }) => path)).size > 1) {
    throw new UsageError(`"${wanted}" matches proposals for several skills.`, {
      hint: `Pass one of the folders:${matches.map(({ folder }) => `\n  ${folder}`).join("")}`,
    });
  }
  for (const proposal of matches) {
    const folder = withSlashes(relative(workspace.root, proposal.folder));
    await appendEvent(workspace, { ...stampAt(Date.now()), type: "dismissal", skill: proposal.name, folder });
  }
  return matches;
}
