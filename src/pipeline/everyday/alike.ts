import { sameTopic, type Topic, topicOf } from "../../health/complaints.ts";
import type { Signal } from "../../memory/everyday/signals.ts";

/** Signals that say much the same. It reads as the latest of them, with the count of all. */
export function gathered(oldestFirst: Signal[]): Signal[] {
  const groups: { topic: Topic; signal: Signal }[] = [];
  for (const signal of oldestFirst.toReversed()) {
    const topic = topicOf(signal.text);
    const group = groups.find((each) => sameTopic(each.topic, topic));
    if (!group) groups.push({ topic, signal: { ...signal } });
    else group.signal.times += signal.times;
  }
  return groups.map(({ signal }) => signal);
}
