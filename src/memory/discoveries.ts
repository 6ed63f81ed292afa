import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../core/hash.ts";
import { fieldsOf, parseJson } from "../core/json.ts";
import { makePrivateFolder } from "../core/storage.ts";
import type { Workspace } from "../core/workspace.ts";
import type { ProposalReport } from "../reports/audit-record.ts";
import { isFailed } from "../reports/run-record.ts";
import type { DiscoveryEvent } from "./discovery-event.ts";
import { appendEvent } from "./journal.ts";
import type { JournalEvent } from "./journal-events.ts";
import { stampAt } from "./journal-format.ts";
import { appendLines, bytesFrom, linesIn } from "./line-file.ts";
import { privateFolder } from "./private-files.ts";
import { isDigestOf } from "./proposals.ts";

/** What recognises a kind of request once its conversations are gone. It is the user's own, so it is kept privately. */
export interface KindWords {
  topic: string[];
  /** In a model's words; empty when none gave any. */
  description: string;
}

export type Decision = Omit<DiscoveryEvent, "format" | "at" | "type">;

type Proposed = DiscoveryEvent & Required<Pick<DiscoveryEvent, "path" | "proposal">> & Pick<ProposalReport, "action">;

const wordsPath = (workspace: Workspace): string => join(privateFolder(workspace), "kinds.jsonl");

export const decisionsIn = (journal: JournalEvent[]): DiscoveryEvent[] =>
  journal.filter((event) => event.type === "discovery");

export async function saveDecision(
  workspace: Workspace,
  decision: Decision,
  words?: KindWords,
): Promise<DiscoveryEvent> {
  if (decision.kind) {
    await makePrivateFolder(privateFolder(workspace));
    appendLines(wordsPath(workspace), [{ id: decision.kind.id, ...words }]);
  }
  const event: DiscoveryEvent = { ...stampAt(Date.now()), type: "discovery", ...decision };
  await appendEvent(workspace, event);
  return event;
}

/** By the kind's id. */
export function readKindWords(workspace: Workspace): Map<unknown, KindWords> {
  const lines = [...linesIn(bytesFrom(wordsPath(workspace), 0))].map((line) => fieldsOf(parseJson(line)));
  return new Map(
    lines.map(({ id, topic, description = "" }) => [
      id,
      { topic: Array.isArray(topic) ? topic.map(String) : [], description: String(description) },
    ]),
  );
}

/** The proposals that the journal has no merge or dismissal of. */
function undecided(journal: JournalEvent[]): Proposed[] {
  const decided = new Set(journal.flatMap((event) => ("folder" in event ? event.folder : [])));
  return decisionsIn(journal).filter(
    (event): event is Proposed =>
      event.proposal !== undefined && !isFailed(event.proposal.verdict) && !decided.has(event.proposal.folder),
  );
}

const liveText = (path: string): string | undefined => (existsSync(path) ? readFileSync(path, "utf8") : undefined);

function isCarriedOut({ action, path, proposal: { adds } }: Proposed): boolean {
  const text = liveText(path);
  if (action === "draft") return text !== undefined;
  return adds && text ? text.split("\n").some((line) => digest(line.trim()) === adds) : text === undefined;
}

/** Notes the proposals that the user has carried out, so that undoing one later does not bring it back. */
export async function noticeMerges(journal: JournalEvent[], workspace: Workspace): Promise<void> {
  for (const { skill, proposal } of undecided(journal).filter(isCarriedOut)) {
    const stamp = stampAt(Date.now());
    const merge = { skill, folder: proposal.folder, mergedAt: stamp.at, merged: 1, proposed: 1 };
    await appendEvent(workspace, { ...stamp, type: "merge", ...merge });
  }
}

/** The drafts, merges and retirements that nobody has carried out or dismissed. */
export function discoveryProposals(journal: JournalEvent[], workspace: Workspace): ProposalReport[] {
  return undecided(journal).flatMap((event) => {
    const { action, skill: name, path, at, proposal } = event;
    const folder = join(workspace.root, proposal.folder);
    if (isCarriedOut(event) || !existsSync(join(folder, "diff.patch"))) return [];
    const isStale = proposal.baseline !== undefined && !isDigestOf(liveText(path) ?? "")(proposal.baseline);
    return {
      name,
      path,
      action,
      state: isStale ? "stale" : "waiting",
      verdict: proposal.verdict,
      proposed_at: at,
      baseline_score: proposal.baselineScore,
      evolved_score: proposal.evolvedScore,
      folder,
    };
  });
}
