import { isVersionOf, sampleOf } from "../../core/phrases.ts";
import type { Task } from "../../core/task.ts";
import { fingerprint } from "../../core/task-fingerprint.ts";
import { type Scan, type ScanOptions, scanSessions } from "../../sessions/scan.ts";
import { listSkills, type SkillSearch } from "../../skills/find.ts";
import type { Skill } from "../../skills/skill.ts";
import { type Exchange, LEFT_OUT, readExchanges } from "./exchanges.ts";
import { searchRequests } from "./search.ts";
import { type Candidate, candidatesIn, isThisSkill, withoutInvocation } from "./turns.ts";

const MOST_SEARCHED = 40;

/** What the stores hold for a skill that its dataset has not seen. Finding it out is free. */
export interface Survey {
  scan: Scan;
  /** Other skills of its name, whose turns are theirs. */
  namesakes: Skill[];
  exchanges: Exchange[];
  /** A reason for each relevant turn that is not among the exchanges. */
  leftOut: string[];
  /** The ids of every relevant turn and complaint, taken or not. */
  relevant: string[];
}

/** Where the conversations are, and the skills that they may have used. */
export interface Where extends ScanOptions {
  search: SkillSearch;
}

/** What a saved dataset already has. */
export interface Known {
  seen: ReadonlySet<string>;
  tasks: Task[];
}

const idsOf = ({ id, complaints }: Candidate): string[] => [id, ...complaints];

/** Takes candidates in order, so long as no conversation, job or repeated prompt crowds out the others. */
function spread(skill: Skill, candidates: Candidate[], saved: Task[], size: number): Candidate[] {
  const mostRepeats = Math.max(2, Math.ceil(size / 20));
  const mostInGroup = Math.max(3, Math.ceil(size / 5));
  const counts = new Map<string, number>();
  const count = (key: string): number => counts.get(key) ?? 0;
  const promptOf = (request: string): string => fingerprint({ task_input: request.slice(0, 500) });
  const note = (keys: string[]): void => {
    for (const key of keys) counts.set(key, count(key) + 1);
  };
  for (const { id, task_input, group = id, source } of saved) {
    if (source === "sessiondb") note([id, group, promptOf(task_input)]);
  }

  return candidates.filter(({ id, group, turn, conversation, usedSkill }) => {
    // Its task is saved, and it is here for a complaint that came since.
    if (count(id) > 0) return true;
    const prompt = promptOf(withoutInvocation(skill, turn.request));
    const isFull = count("all") >= size || (!usedSkill && count("searched") >= MOST_SEARCHED);
    const isCrowded = count(prompt) >= mostRepeats || count(group) >= (conversation.job ? mostRepeats : mostInGroup);
    if (isFull || isCrowded) return false;
    note([prompt, group, "all", ...(usedSkill ? [] : ["searched"])]);
    return true;
  });
}

/** The installed skills that have its name and are no copies of it. One that is not installed is taken for their next version. */
async function namesakesOf(skill: Skill, search: SkillSearch): Promise<Skill[]> {
  const { skills } = await listSkills(search);
  if (!skills.some(({ path }) => path === skill.path)) return [];
  return skills.filter(({ name, text }) => isThisSkill(skill, name) && !isVersionOf(sampleOf(text), skill.text));
}

/** Turns that used the skill come first, corrected ones before the others, and then what the search finds. */
export async function surveySessions(skill: Skill, where: Where, known: Known, size: number): Promise<Survey> {
  const scan = await scanSessions(where);
  const namesakes = await namesakesOf(skill, where.search);
  const candidates = candidatesIn(scan.conversations, skill, namesakes);
  const worth = ({ complaints, turn }: Candidate): number =>
    complaints.length > 0 ? 2 : Number(turn.tools.length > 0);
  const relevant = [
    ...candidates.filter(({ usedSkill }) => usedSkill).sort((a, b) => worth(b) - worth(a)),
    ...searchRequests(
      skill,
      candidates.filter(({ usedSkill }) => !usedSkill),
    ),
  ];
  const saved = new Set(known.tasks.map(({ id }) => id));
  // A turn that was seen and has no task was turned down, or the user deleted it.
  const unseen = relevant.filter(({ id, complaints }) =>
    saved.has(id) ? complaints.some((complaint) => !known.seen.has(complaint)) : !known.seen.has(id),
  );
  const taken = spread(skill, unseen, known.tasks, size);
  const { exchanges, leftOut } = await readExchanges(skill, taken, known.tasks);
  return {
    scan,
    namesakes,
    exchanges: exchanges.map((exchange) => ({
      ...exchange,
      complaints: exchange.complaints.filter(({ id }) => !known.seen.has(id)),
    })),
    leftOut: [...leftOut, ...Array<string>(unseen.length - taken.length).fill(LEFT_OUT.surplus)],
    relevant: relevant.flatMap(idsOf),
  };
}
