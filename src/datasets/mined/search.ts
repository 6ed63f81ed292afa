import MiniSearch from "minisearch";
import { terms } from "../../core/similarity.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Candidate } from "./turns.ts";

/** The newest requests that are searched, and how much of each: what it asks for comes before what it pastes. */
const SEARCHED = { turns: 5000, characters: 300 };
/** Stands in for the description of a file that has none. */
const OPENING_CHARACTERS = 600;

/** Words that any request or description has. */
const COMMON = new Set(
  `a about all also an and any are as ask at be by can do doe for from get give has have help how i if in into is it
  make me md my need not of on one or please should skill so some that the their them then there they thi this to use
  used user using want was we what when which will with you your
  使用 用者 用戶 用户 技能 幫我 帮我 可以 需要 什麼 什么 這個 这个 一個 一个 一下 我的 如果 時候 时候 或者 今天 天的`.split(
    /\s+/,
  ),
);

export function keywords(text: string): string[] {
  return terms(text)
    .map((term) => term.replace(/(?<=[a-z]{2}[a-rt-z])s$/, ""))
    .filter((term) => term.length > 1 && !COMMON.has(term));
}

/** The requests that share two words with the skill's name and description, or one word that it repeats. Best first. */
export function searchRequests(skill: Skill, candidates: Candidate[]): Candidate[] {
  const purpose = skill.description || skill.text.slice(skill.bodyStart, skill.bodyStart + OPENING_CHARACTERS);
  const wanted = keywords(`${skill.name} ${purpose}`);
  const repeated = new Set(wanted.filter((term, index) => wanted.indexOf(term) < index));
  const query = new Set(wanted);
  const index = new MiniSearch<{ id: number; text: string }>({
    fields: ["text"],
    tokenize: keywords,
    processTerm: (term) => (query.has(term) ? term : null),
  });
  index.addAll(
    candidates
      .slice(0, SEARCHED.turns)
      .map(({ turn }, id) => ({ id, text: turn.request.slice(0, SEARCHED.characters) })),
  );
  return index
    .search(`${skill.name} ${purpose}`)
    .filter(({ queryTerms }) => queryTerms.length > 1 || queryTerms.some((term) => repeated.has(term)))
    .sort((a, b) => b.score - a.score || a.id - b.id)
    .flatMap(({ id }) => candidates[id] ?? []);
}
