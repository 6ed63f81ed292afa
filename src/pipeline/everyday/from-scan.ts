import { groupsOf } from "../../core/groups.ts";
import { digest } from "../../core/hash.ts";
import { DAY } from "../../core/time.ts";
import { signatureOf } from "../../health/triggers.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import type { ConversationSummary } from "../../sessions/conversation.ts";
import { LEARNINGS } from "./from-learnings.ts";
import { signalOf } from "./new-signal.ts";
import { remarkAt, subjectsOf } from "./remarks.ts";

const REMARKS_FOR = 180 * DAY;
/** How long an error counts towards being a repeated one. */
export const ERRORS_FOR: number = 30 * DAY;
/** How far apart a hook's clock and a transcript's can put one message. */
export const SAME_MOMENT_MS = 60_000;

const WISH =
  /\bi wish (?:you|it|this|the skill) (?:could|would|had)|\bit would be (?:nice|great|useful|handy) if (?:you|it|this)|\bfeature request\b|(?:要是|如果)你?(?:能|可以).{2,40}就好了|希望(?:你|它|以[后後])[也还還]?(?:能|可以)|能不能(?:增加|新增|支持|支援)/i;

export interface Remark {
  signal: Signal;
  /** The scan's own uses hold it already. */
  isInUses: boolean;
  /** When the turn that it began ended. */
  until: number;
}

/** The corrections and wishes in conversations. */
export function remarksIn(conversations: ConversationSummary[], now: number): Remark[] {
  return conversations.flatMap((conversation) =>
    conversation.turns.flatMap(({ at = 0, seconds = 0, copy, correction, number, request }, index) => {
      const before = conversation.turns[index - 1];
      if (copy || number === 0 || at < now - REMARKS_FOR || before?.failure?.kind === "provider") return [];
      if (!correction && !WISH.test(request)) return [];
      const isInUses = before !== undefined && !before.copy && before.skills.length > 0;
      const signals = remarkAt(conversation, index, correction ? "correction" : "request", at);
      return signals.map((signal) => ({ signal, isInUses, until: at + seconds * 1000 }));
    }),
  );
}

function isSame(earlier: Signal, { signal, until }: Remark): boolean {
  const isThen = earlier.at >= signal.at - SAME_MOMENT_MS && earlier.at <= until + SAME_MOMENT_MS;
  const isAlike = earlier.text === signal.text || earlier.subject === signal.subject || earlier.source === "record";
  return earlier.kind === signal.kind && earlier.source !== LEARNINGS && isThen && isAlike;
}

/**
 * Gives each remark the id of the signal that a hook or a record made of it, so that it is not counted twice. The ids
 * differ when the agent retold it, or the host gave the hook another name for the conversation.
 */
export function matchedWith(known: Signal[], remarks: Remark[]): Remark[] {
  const [knownById, remarksById] = [groupsOf(known, ({ id }) => id), groupsOf(remarks, ({ signal }) => signal.id)];
  const unmatched = new Map([...knownById].filter(([id]) => !remarksById.has(id)));
  return [...remarksById].flatMap(([id, group]) => {
    const isTwin = (earlier: Signal): boolean => group.some((remark) => isSame(earlier, remark));
    const twins = knownById.get(id) ?? [...unmatched.values()].find((signals) => signals.some(isTwin));
    const twin = twins?.findLast(({ subject }) => subject) ?? twins?.[0];
    if (!twin) return group;
    unmatched.delete(twin.id);
    // Whichever of the two knows the skill is right.
    return group.map(({ signal, ...rest }) => ({
      ...rest,
      signal: { ...signal, id: twin.id, subject: signal.subject || twin.subject },
    }));
  });
}

/** Errors that came up in enough turns. Those of a single conversation are one piece of debugging. */
export function repeatedErrorsIn(conversations: ConversationSummary[], least: number, now: number): Signal[] {
  const seen = conversations.flatMap((conversation) =>
    conversation.turns.flatMap(({ at = 0, copy, skills, tools }) => {
      if (copy || at < now - ERRORS_FOR) return [];
      const errors = groupsOf(
        tools.flatMap(({ error }) => error ?? []),
        signatureOf,
      );
      return [...errors].flatMap(([signature, [text = ""]]) =>
        subjectsOf(skills).map((subject) => ({ conversation, at, subject, text, signature })),
      );
    }),
  );
  return [...groupsOf(seen, ({ subject, signature }) => `${subject} ${signature}`)].flatMap(([key, group]) => {
    if (group.length < least || new Set(group.map(({ conversation }) => conversation)).size < 2) return [];
    const { conversation, at, subject, text } = group.reduce((latest, each) => (each.at > latest.at ? each : latest));
    const counts = { times: group.length, cause: "tool failure" as const };
    return signalOf({ at, subject, text, id: digest(key), kind: "error", source: conversation.host, ...counts });
  });
}
