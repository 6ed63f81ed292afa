import { groupsOf } from "../../core/groups.ts";
import { digest } from "../../core/hash.ts";
import { sameTopic, type Topic, topicOf } from "../../health/complaints.ts";
import { signatureOf } from "../../health/triggers.ts";
import type { Outcome } from "../../memory/everyday/events.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import { signalOf } from "./new-signal.ts";

/** Several signals read as the latest of them, with the count of all, the id of the first and the latest fix. */
const asOne = (oldestFirst: Signal[]): Signal =>
  oldestFirst.reduce((sum, next) => ({ ...next, id: sum.id, times: sum.times + next.times, fix: next.fix ?? sum.fix }));

/** One signal for those, oldest first, that say much the same. */
export function byTopic(signals: Signal[]): Signal[] {
  const groups: { topic: Topic; members: Signal[] }[] = [];
  for (const signal of signals) {
    const topic = topicOf(signal.text);
    const group = groups.find((each) => sameTopic(each.topic, topic));
    if (group) group.members.push(signal);
    else groups.push({ topic, members: [signal] });
  }
  return groups.map(({ members }) => asOne(members));
}

/** One signal for each error that a subject's signals and recorded failures tell of. */
export function errorsIn(signals: Signal[], outcomes: Outcome[]): Signal[] {
  const failures = groupsOf(outcomes, ({ subject, result, note }) =>
    result === "failure" && note ? `${subject} ${signatureOf(note) ?? note}` : undefined,
  );
  const recorded = [...failures].map(([key, group]) => {
    const { at, subject, note = "", cause = "unknown" } = group.reduce((_, latest) => latest);
    return signalOf({
      at,
      subject,
      cause,
      id: digest(key),
      kind: "error",
      status: "merged",
      source: "record",
      text: note,
      times: group.length,
    });
  });
  const errors = [...signals.filter(({ kind }) => kind === "error"), ...recorded].sort((a, b) => a.at - b.at);
  return [...groupsOf(errors, ({ subject, text, id }) => `${subject} ${signatureOf(text) || id}`).values()].map(asOne);
}
