import { terms } from "../core/similarity.ts";

/** Words that any complaint may have, whatever it is about. */
const FRAMING = new Set(
  terms(`no not nope wrong incorrect again still please the a an that this it its is are was be i me you your we s t re
  don doesn didn do did said told asked want wanted meant should use to of in on for and but with too instead forgot
  missing missed make 不對 不对 錯了 错了 不是 不要 這樣 这样 我說 我说 說過 说过 還是 还是 應該 应该 改成 請改 请改 請用 请用
  重新 重寫 重写 怎麼 怎么 沒有 没有 忘了 你又`),
);
const OPENING_CHARACTERS = 300;
/** The share of the shorter complaint's terms that the other must have. */
const ALIKE = 0.5;

export type Topic = ReadonlySet<string>;

/** What a correction is about. */
export function topicOf(correction: string): Topic {
  const words = terms(correction.slice(0, OPENING_CHARACTERS)).filter((term) => !FRAMING.has(term));
  return new Set(words.map((word) => word.replace(/(?<=...)s$/, "")));
}

/** Two complaints that name nothing, such as "wrong again", are alike too. */
export function sameTopic(a: Topic, b: Topic): boolean {
  const fewest = Math.min(a.size, b.size);
  if (fewest === 0) return a.size === b.size;
  return [...a].filter((term) => b.has(term)).length >= ALIKE * fewest;
}
