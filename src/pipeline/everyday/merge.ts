import type { Named } from "../../health/attribution.ts";
import { appendEveryday } from "../../memory/everyday/events.ts";
import { saveSignals } from "../../memory/everyday/signals.ts";
import { knownAs } from "./memory.ts";
import { writePages } from "./pages.ts";
import { queueChanges } from "./queue.ts";
import { proposeRules } from "./rule-proposal.ts";
import { rulesIn } from "./rules.ts";
import type { Gathered } from "./signals.ts";

/**
 * Merges what was pending, clears the queue of all but the `waiting` skills, and writes the pages and any proposal.
 * Returns notices for the report.
 */
export async function mergeSignals(
  signals: Gathered,
  waiting: Named[],
  inShard: (name: string) => boolean,
): Promise<string[]> {
  const { sources, memory } = signals;
  const { workspace, skills, thresholds, period } = sources;
  const shardNames = new Map(skills.flatMap((skill) => knownAs(skill).map((name) => [name, skill.name] as const)));
  const isOwn = ({ subject }: { subject: string }): boolean => inShard(shardNames.get(subject) ?? subject);
  await saveSignals(workspace, memory.changed.filter(isOwn));
  appendEveryday(workspace, queueChanges(signals, waiting).filter(isOwn));
  await writePages(workspace);
  return inShard("")
    ? proposeRules(rulesIn(memory, thresholds.repeated_error, period.now), memory.folders, workspace)
    : [];
}
