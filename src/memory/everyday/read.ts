import type { Workspace } from "../../core/workspace.ts";
import { journalPath } from "../journal-file.ts";
import { bytesFrom } from "../line-file.ts";
import { everydayEventsIn, type Outcome, type SignalEvent, type TriggerEvent } from "./events.ts";
import { keyOf, type Signal, withWords } from "./signals.ts";

export interface Everyday {
  outcomes: Outcome[];
  /** Each as it stands now. */
  signals: Signal[];
  queue: TriggerEvent[];
}

/** Every subject's events, for an audit. Outcomes before `since` are left out. */
export function readEveryday(workspace: Workspace, since = 0): Everyday {
  const outcomes: Outcome[] = [];
  const signals = new Map<string, SignalEvent>();
  const triggers = new Map<string, TriggerEvent>();
  for (const event of everydayEventsIn(bytesFrom(journalPath(workspace), 0), workspace)) {
    if (event.type === "signal") signals.set(keyOf(event), event);
    else if (event.type === "trigger") triggers.set(`${event.subject} ${event.trigger}`, event);
    else if (event.type === "outcome" && event.at >= since) outcomes.push(event);
  }
  // A hook may not have seen which skill a correction was about, where the scan later did.
  const placed = new Set([...signals.values()].flatMap(({ subject, id }) => (subject ? id : [])));
  const current = [...signals.values()].filter(({ subject, id }) => subject || !placed.has(id));
  return {
    outcomes,
    signals: withWords(workspace, current),
    queue: [...triggers.values()].filter(({ queued }) => queued),
  };
}
