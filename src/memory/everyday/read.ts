import type { Workspace } from "../../core/workspace.ts";
import { journalPath } from "../journal-file.ts";
import { bytesFrom } from "../line-file.ts";
import { everydayEventsIn, type Outcome, type SignalEvent, type TriggerEvent } from "./events.ts";
import { keyOf, type Signal, withWords } from "./signals.ts";
import { tallyOf } from "./tally-index.ts";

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
  return {
    outcomes,
    signals: withWords(workspace, [...signals.values()]),
    queue: [...triggers.values()].filter(({ queued }) => queued),
  };
}

/** The same for a few subjects, from their indexes, and so with only their latest outcomes. */
export async function readSubjects(workspace: Workspace, subjects: string[]): Promise<Everyday> {
  const tallies = await Promise.all(subjects.map((subject) => tallyOf(workspace, subject)));
  return {
    outcomes: tallies.flatMap(({ recent }) => recent),
    signals: tallies.flatMap(({ signals }, index) => withWords(workspace, [...signals.values()], subjects[index])),
    queue: tallies.flatMap(({ queue }) => [...queue.values()]),
  };
}
