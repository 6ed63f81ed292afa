import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../core/hash.ts";
import { isVersionOf, sampleOf } from "../core/phrases.ts";
import { DAY } from "../core/time.ts";
import type { Workspace } from "../core/workspace.ts";
import type { ProposalReport } from "../reports/audit-record.ts";
import { withLf } from "../skills/lines.ts";
import { readHostFile } from "../skills/paths.ts";
import type { Skill } from "../skills/skill.ts";
import type { JournalEvent, MergeEvent, RunEvent } from "./journal-events.ts";
import { stampAt } from "./journal-format.ts";
import { mergedChanges } from "./merged-changes.ts";
import { holdsCandidate, liveFiles } from "./proposed-files.ts";

/** A proposal that is unproven or stale is let go after this long. A proven one waits until the user decides. */
const LAPSES_AFTER = 28 * DAY;
/** How long a proposal that was let go is still looked for in the skill. */
const WATCHED_FOR = 180 * DAY;

/** What became of one skill's proposals. */
export interface Proposals {
  open: ProposalReport[];
  /** Oldest first. `noticed` is not in the journal yet. */
  merges: { run: RunEvent; event: MergeEvent; noticed: boolean }[];
}

/** Whether a digest in the journal is of this text, with either kind of line end. */
export function isDigestOf(text: string): (recorded: string) => boolean {
  const digests = [text, withLf(text), withLf(text).replaceAll("\n", "\r\n")].map((each) => digest(each));
  return (recorded) => digests.includes(recorded);
}

const digestChecks = new WeakMap<Skill, (recorded: string) => boolean>();

/** The same for a skill's text, which is hashed once however many events ask. */
export function isTextOf(skill: Skill, recorded: string): boolean {
  const check = digestChecks.get(skill) ?? isDigestOf(skill.text);
  digestChecks.set(skill, check);
  return check(recorded);
}

/** Whether the skill, with the other files that a run changed, is as that run found it. */
export const isBaselineOf = (run: RunEvent, skill: Skill): boolean =>
  isTextOf(skill, run.baseline) && !liveFiles(skill, run.files).some(({ changed }) => changed);

/** Whether it is as that run would have it. */
export const isCandidateOf = (run: RunEvent, skill: Skill): boolean =>
  isTextOf(skill, run.evolved) || holdsCandidate(skill, run);

/** Events go by path, since two hosts can each have a skill of one name; and by name once the skill has moved. */
export const isAbout = (event: { skill: string; path: string }, skill: Skill): boolean =>
  event.path === skill.path || (event.skill === skill.name && !existsSync(event.path));

export const offersChange = ({ verdict }: RunEvent): boolean => verdict === "improved" || verdict === "unproven";

export const ownRuns = (journal: JournalEvent[], skill: Skill): RunEvent[] =>
  journal.filter((event): event is RunEvent => event.type === "run" && isAbout(event, skill));

/** A run whose skill is no longer where it was may have been another skill's of this name. */
function isNamesakes(folder: string, { text }: Skill): boolean {
  const isLike = (own: string): boolean => isVersionOf(sampleOf(own), text) || isVersionOf(sampleOf(text), own);
  return ["baseline.md", "evolved.md"].every((name) => readHostFile(join(folder, name), isLike) === false);
}

async function noticeMerge(run: RunEvent, folder: string, skill: Skill, now: number): Promise<MergeEvent | undefined> {
  const others = liveFiles(skill, run.files);
  const changes = await mergedChanges(run, folder, skill.text, others);
  if (changes.merged === 0) return undefined;
  const written = [statSync(skill.path).mtimeMs, ...others.map(({ modifiedAt }) => modifiedAt)];
  const mergedAt = new Date(Math.min(now, Math.max(Date.parse(run.at), ...written))).toISOString();
  return { ...stampAt(now), type: "merge", skill: run.skill, folder: run.folder, mergedAt, ...changes };
}

export async function proposalsFor(
  skill: Skill,
  { workspace, journal, now }: { workspace: Workspace; journal: JournalEvent[]; now: number },
): Promise<Proposals> {
  const proposals: Proposals = { open: [], merges: [] };
  // A repeated run offers the same change again, which is one proposal.
  const runs = new Map(
    ownRuns(journal, skill).flatMap((run) => (offersChange(run) ? [[run.baseline + run.evolved, run]] : [])),
  );
  for (const run of runs.values()) {
    const folder = join(workspace.root, run.folder);
    if (run.path !== skill.path && isNamesakes(folder, skill)) continue;
    const age = now - Date.parse(run.at);
    const decisions = journal.filter((event) => "folder" in event && event.folder === run.folder);
    const declined = decisions.some(({ type }) => type === "dismissal") || !existsSync(join(folder, "evolved.md"));
    const recorded = decisions.find((event) => event.type === "merge");
    const changed = !isBaselineOf(run, skill);
    const watched = changed && (age < WATCHED_FOR || (!declined && run.verdict === "improved"));
    const event = recorded ?? (watched ? await noticeMerge(run, folder, skill, now) : undefined);
    if (event) proposals.merges.push({ run, event, noticed: !recorded });
    if (event || declined || (age > LAPSES_AFTER && (changed || run.verdict === "unproven"))) continue;
    proposals.open.push({
      name: skill.name,
      path: skill.path,
      state: changed ? "stale" : "waiting",
      goal: run.goal,
      verdict: run.verdict,
      proposed_at: run.at,
      baseline_score: run.baselineScore,
      evolved_score: run.evolvedScore,
      folder,
    });
  }
  return proposals;
}
