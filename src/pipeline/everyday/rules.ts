import { topicOf } from "../../health/complaints.ts";
import { isOutageText } from "../../health/results.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import { byTopic, errorsIn } from "./alike.ts";
import { LEARNINGS } from "./from-learnings.ts";
import { ERRORS_FOR } from "./from-scan.ts";
import type { Memory } from "./memory.ts";

const CORRECTIONS_COMPARED = 400;

/** The errors and corrections that keep coming and belong to no skill, the most frequent first. */
export function rulesIn({ signals, outcomes, skillNames }: Memory, least: number, now: number): Signal[] {
  const isCurrent = ({ at }: { at: number }): boolean => now - at < ERRORS_FOR;
  // A name from a conversation is a skill's, even one that this audit does not list.
  const stray = signals.filter(({ subject, source, status }) => {
    const hasSkill = skillNames.has(subject) || (subject !== "" && source !== "record" && source !== LEARNINGS);
    return !hasSkill && status !== "closed";
  });
  const open = stray.filter((signal) => signal.text && (signal.source === LEARNINGS || isCurrent(signal)));
  const corrections = open.filter(({ kind, text }) => kind === "correction" && topicOf(text).size > 0);
  const failures = outcomes.filter((outcome) => isCurrent(outcome) && !skillNames.has(outcome.subject));
  return [...errorsIn(open, failures), ...byTopic(corrections.slice(-CORRECTIONS_COMPARED))]
    .filter(({ times, text }) => times >= least && !isOutageText(text))
    .sort((a, b) => b.times - a.times);
}
