import { appendEveryday } from "../../memory/everyday/events.ts";
import { saveSignals } from "../../memory/everyday/signals.ts";
import { namesOf } from "./memory.ts";
import { writePages } from "./pages.ts";
import { proposeRules } from "./rule-proposal.ts";
import { rulesIn } from "./rules.ts";
import type { Signals } from "./signals.ts";

/** Merges what was pending, empties the queue, and writes the pages and any proposal. Returns notices for the report. */
export async function mergeSignals(
  { sources, memory }: Signals,
  inShard: (name: string) => boolean,
): Promise<string[]> {
  const { workspace, skills, thresholds, period } = sources;
  const shardNames = new Map(skills.flatMap((skill) => namesOf(skill).map((name) => [name, skill.name] as const)));
  const isOwn = ({ subject }: { subject: string }): boolean => inShard(shardNames.get(subject) ?? subject);
  await saveSignals(workspace, memory.changed.filter(isOwn));
  appendEveryday(
    workspace,
    memory.queue.filter(isOwn).map((event) => ({ ...event, at: period.now, queued: false })),
  );
  await writePages(workspace);
  return inShard("")
    ? proposeRules(rulesIn(memory, thresholds.repeated_error, period.now), memory.folders, workspace)
    : [];
}
