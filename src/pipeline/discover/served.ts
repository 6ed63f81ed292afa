import { existsSync } from "node:fs";
import { shellWord } from "../../core/shell.ts";
import type { Workspace } from "../../core/workspace.ts";
import { decisionsIn, type KindWords, readKindWords } from "../../memory/discoveries.ts";
import type { DiscoveryEvent } from "../../memory/discovery-event.ts";
import type { JournalEvent } from "../../memory/journal-events.ts";
import type { KindReport } from "../../reports/discovery-record.ts";
import { comparableName } from "../../sessions/skill-signals.ts";
import type { Skill } from "../../skills/skill.ts";
import { knownAs } from "../everyday/memory.ts";
import { commonest, type Kind, timesOf } from "./kinds.ts";
import { idOf } from "./requests.ts";
import { isSameTopic, sharedWords, wordsOf } from "./topics.ts";

// What can be said of a kind of request for free: that a skill serves it, or that it was decided on before.

export type Answer = Pick<KindReport, "outcome" | "summary" | "skill" | "action" | "folder" | "error">;

/** An earlier decision on a kind of request. */
export interface Settled extends KindWords {
  event: DiscoveryEvent;
}

export interface Described {
  skill: Skill;
  words: string[];
}

/** The share of a kind's requests that one skill must have answered to be its skill. */
const ANSWERED = 1 / 4;
/** A skill's name and the start of its description say what it is for. */
const OPENING_WORDS = 8;

const SETTLED_AS: Partial<Record<DiscoveryEvent["action"], (skill: string) => string>> = {
  draft: (skill) => `${skill} was drafted for it`,
  merge: (skill) => `a section of ${skill} was drafted for it`,
  reuse: (skill) => `${skill} was found to serve it`,
  same: (skill) => `it was found to be the same as ${skill}`,
  decline: () => "it was found to call for no skill",
  fail: () => "its draft failed",
};

export const described = (library: Skill[]): Described[] =>
  library.map((skill) => ({ skill, words: wordsOf(`${skill.name} ${skill.description}`) }));

export function settledKinds(journal: JournalEvent[], workspace: Workspace): Settled[] {
  const words = readKindWords(workspace);
  return decisionsIn(journal).flatMap((event) =>
    event.kind ? { topic: [], description: "", ...words.get(event.kind.id), event } : [],
  );
}

export const reuse = (name: string): Answer => ({
  outcome: "reuse",
  skill: name,
  summary: `${name} already does this, and was not loaded. To have it picked, run evolve-skill --skill ${shellWord(name)} --goal triggering`,
});

/** Words recognise a kind whose conversations are gone, and ids one whose words have drifted or been deleted. */
export function earlierAnswer(kind: Kind, settled: Settled[], least: number): Answer | undefined {
  if (settled.length === 0) return undefined;
  const ids = new Set(kind.requests.map(idOf));
  const { event } =
    settled.find(
      ({ event, topic }) =>
        isSameTopic(topic, kind.topic) || (event.kind?.requests.filter((id) => ids.has(id)).length ?? 0) > 1,
    ) ?? {};
  if (!event) return undefined;
  const missed = kind.requests.filter(({ at, skills }) => skills.length === 0 && at > Date.parse(event.at));
  const isLive = event.action !== "merge" && event.path !== undefined && existsSync(event.path);
  if (isLive && timesOf(missed) >= least) return reuse(event.skill);
  const summary = `${SETTLED_AS[event.action]?.(event.skill)} on ${event.at.slice(0, 10)}`;
  return { outcome: "settled", skill: event.skill || undefined, summary };
}

/** The skill that often answers the kind, or that is described in its words. */
export function equalSkill({ topic, requests }: Kind, library: Described[]): Skill | undefined {
  const [name = "", uses = []] =
    commonest(
      requests.flatMap(({ skills }) => skills),
      comparableName,
    ) ?? [];
  const isUsual = uses.length >= ANSWERED * requests.length;
  const used = isUsual ? library.find(({ skill }) => knownAs(skill).includes(name)) : undefined;
  // A long description has any two words somewhere, and one word turns up in many names.
  const covers = ({ skill, words }: Described): boolean =>
    topic.length > 1
      ? sharedWords(topic, words.slice(0, OPENING_WORDS)) === topic.length
      : topic.length === 1 && wordsOf(skill.name).join() === topic.join();
  return (used ?? library.find(covers))?.skill;
}
