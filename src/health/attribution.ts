import { basename, dirname } from "node:path";
import type { ConversationSummary } from "../sessions/conversation.ts";
import { comparableName } from "../sessions/skill-signals.ts";
import type { Skill } from "../skills/skill.ts";
import { type Use, useInTurn } from "./use.ts";

export type Named = Pick<Skill, "name" | "path" | "host" | "ownedByHost">;

export interface Clock {
  now: number;
  /** When a file was written, for the turns of an export that has no dates. */
  writtenAt(path: string): number;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.lastIndexOf("/", length - 1);
}

/** Of several skills with one name, the one that this host loaded: its own, the nearest to its store, the user's. */
export function loadedBy<T extends Named>({ host, path }: ConversationSummary, namesakes: T[]): T | undefined {
  if (namesakes.length < 2) return namesakes[0];
  const own = namesakes.filter((skill) => skill.host === host);
  const possible = own.length > 0 ? own : namesakes.filter((skill) => skill.host === "other");
  const nearness = (skill: T): number => (skill.ownedByHost ? 0 : 1 + sharedLength(skill.path, path));
  return possible.toSorted((a, b) => nearness(b) - nearness(a))[0];
}

/** Hosts record a skill by its folder or by the name in its frontmatter. */
function byName<T extends Named>(skills: T[]): Map<string, T[]> {
  const named = new Map<string, T[]>();
  for (const skill of skills) {
    for (const name of new Set([skill.name, basename(dirname(skill.path))].map(comparableName))) {
      named.set(name, [...(named.get(name) ?? []), skill]);
    }
  }
  return named;
}

/** Each skill's uses, oldest first, by its path. */
export function usesBySkill(conversations: ConversationSummary[], skills: Named[], clock: Clock): Map<string, Use[]> {
  const named = byName(skills);
  const uses = new Map(skills.map(({ path }): [string, Use[]] => [path, []]));
  for (const conversation of conversations) {
    for (const [index, turn] of conversation.turns.entries()) {
      if (turn.skills.length === 0) continue;
      const use = useInTurn(conversation, index, turn.at ?? clock.writtenAt(conversation.path), clock.now);
      const used = turn.skills.map((name) => loadedBy(conversation, named.get(comparableName(name)) ?? []));
      for (const skill of new Set(used)) if (skill && use) uses.get(skill.path)?.push(use);
    }
  }
  for (const list of uses.values()) list.sort((a, b) => a.at - b.at);
  return uses;
}

/** How far back the records that could show a use go, for the skills of each host. Infinity when there are none. */
export function recordsStart(conversations: ConversationSummary[]): (host: Skill["host"]) => number {
  const starts = new Map<string, number>();
  const startOf = (host: string): number => starts.get(host) ?? Number.POSITIVE_INFINITY;
  for (const { host, turns } of conversations) {
    // A prompt history has neither answers nor skills, so it cannot show that a skill went unused.
    const at = turns.find((turn) => turn.answer || turn.tools.length > 0 || turn.skills.length > 0)?.at;
    if (at !== undefined) starts.set(host, Math.min(at, startOf(host)));
  }
  return (host) => (host === "other" ? Math.min(...starts.values()) : startOf(host));
}
