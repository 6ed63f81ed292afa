import { DAY } from "../../core/time.ts";
import { topicOf } from "../../health/complaints.ts";
import type { Seen } from "../../memory/everyday/tally.ts";

const HOT_DAYS = 30;
/** What has been confirmed this often stays hot three times as long. */
const OFTEN = 5;
const WARM_DAYS = 180;
/** In each list, the most hot items, and the most warm ones. */
const MOST_GIVEN = 5;

export interface Item extends Seen {
  text: string;
}

export interface Wanted {
  /** The task at hand. Warm advice is given when it shares a word with this. */
  for?: string;
  /** Give the cold advice too, and all the warm. */
  all?: boolean;
}

/** The items to give, the most used and most recent first. Those that find no room among the hot are warm. */
export function itemsToGive<T extends Item>(items: T[], wanted: Wanted, now: number): T[] {
  const days = ({ at }: T): number => Math.max(0, now - at) / DAY;
  const heat = (item: T): number => item.times / (1 + days(item) / 7);
  const ranked = items.toSorted((a, b) => heat(b) - heat(a) || b.at - a.at);
  if (wanted.all) return ranked;
  const hot = ranked.filter((item) => days(item) <= HOT_DAYS * (item.times >= OFTEN ? 3 : 1)).slice(0, MOST_GIVEN);
  if (!wanted.for) return hot;
  const task = topicOf(wanted.for);
  const isRelevant = ({ text }: T): boolean => [...topicOf(text)].some((term) => task.has(term));
  const warm = ranked.filter((item) => !hot.includes(item) && days(item) <= WARM_DAYS && isRelevant(item));
  return [...hot, ...warm.slice(0, MOST_GIVEN)];
}
