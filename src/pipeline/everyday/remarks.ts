import { digest } from "../../core/hash.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import type { TurnSummary } from "../../sessions/conversation.ts";
import { comparableName } from "../../sessions/skill-signals.ts";
import { keptText, signalOf } from "./new-signal.ts";

export interface Talk {
  host: string;
  id: string;
  turns: Pick<TurnSummary, "at" | "request" | "skills" | "correction">[];
}

/** The skills behind a turn's answer. An agent that is corrected seldom loads its skill again. */
function skillsBehind(turns: Talk["turns"], index: number): string[] {
  const turn = turns.slice(0, index + 1).findLast(({ skills, correction }) => skills.length > 0 || !correction);
  return turn?.skills ?? [];
}

/** A signal for each of the skills, or one for no skill. */
export const subjectsOf = (skills: string[]): string[] =>
  skills.length > 0 ? [...new Set(skills.map(comparableName))] : [""];

/** What a turn says about the answer before it. A hook and a later scan give it the same id. */
export function remarkAt({ host, id, turns }: Talk, index: number, kind: Signal["kind"], at: number): Signal[] {
  const text = keptText(turns[index]?.request ?? "");
  const remark = { at, id: digest(id, turns[index - 1]?.at ?? index, text), kind, source: host, text };
  return subjectsOf(skillsBehind(turns, index - 1)).map((subject) => signalOf({ ...remark, subject }));
}
