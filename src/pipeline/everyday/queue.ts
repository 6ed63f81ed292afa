import { DAY } from "../../core/time.ts";
import type { Named } from "../../health/attribution.ts";
import type { TriggerEvent } from "../../memory/everyday/events.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import { knownAs } from "./memory.ts";
import type { Gathered } from "./signals.ts";

/** How long a trigger outlasts the audits that could not get to its skill. */
const WAITS_FOR = 30 * DAY;

const keyOf = ({ subject, trigger }: TriggerEvent): string => `${subject} ${trigger}`;

/** What a skill's pending signals tripped. Once they are merged, only the queue remembers it. */
function trippedByPending(skill: Named, { memory, queued }: Gathered): TriggerEvent[] {
  const pending = [...memory.pending].filter(({ subject }) => knownAs(skill).includes(subject));
  const entry = (trigger: string, signal: Signal | undefined): TriggerEvent[] =>
    signal ? [{ type: "trigger", at: signal.at, subject: signal.subject, trigger, queued: true }] : [];
  return [
    ...entry(
      "urgent_correction",
      pending.find(({ urgent }) => urgent),
    ),
    ...(queued.get(skill.path) ?? []).flatMap(({ trigger }) => entry(trigger, pending.at(-1))),
  ];
}

/** The events that leave in the queue only the triggers of the skills that still wait for a run. */
export function queueChanges(signals: Gathered, waiting: Named[]): TriggerEvent[] {
  const { queue } = signals.memory;
  const { now } = signals.sources.period;
  const subjects = new Set(waiting.flatMap(knownAs));
  const stays = ({ subject, at }: TriggerEvent): boolean => subjects.has(subject) && now - at <= WAITS_FOR;
  const [known, over] = [new Set(queue.filter(stays).map(keyOf)), queue.filter((event) => !stays(event))];
  const added = waiting.flatMap((skill) => trippedByPending(skill, signals)).filter((each) => !known.has(keyOf(each)));
  return [...over.map((event) => ({ ...event, at: now, queued: false })), ...added];
}
