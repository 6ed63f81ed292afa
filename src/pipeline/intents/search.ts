import { type Optimizer, OUT_OF_ROOM, type Search, type SearchResult } from "../../optimizers/search.ts";
import { NOT_REPRODUCED, type Reproduction } from "../../reports/intent-record.ts";
import type { Intent } from "./intent.ts";
import { reproduce } from "./reproduce.ts";

const RETHINK =
  "Small patches are not enough here. Try another approach: reorder, rewrite or remove the steps that lead to the failures.";
const ADD = "The skill lacks a capability. Add the steps for it, and keep what the skill already does.";

function briefOf({ name, looseEnds = [] }: Intent): string[] {
  if (name === "innovate") return [ADD];
  if (name !== "explore") return [];
  return [RETHINK, ...looseEnds.map((end) => `Finish, update or remove this if it bears on a failure. It is ${end}`)];
}

/** The search as its intent wants it. A repair whose failure does not recur never reaches the optimizer. */
export async function searchWith(
  intent: Intent,
  search: Search,
  optimize: Optimizer,
): Promise<SearchResult & { reproduction: Reproduction | null }> {
  const reproduction = intent.name === "repair" ? await reproduce(search, intent.targets) : null;
  if (reproduction?.failures.length === 0) {
    const stopped = search.room() === 0 ? OUT_OF_ROOM : NOT_REPRODUCED;
    return { finalists: [], rejected: [], rounds: 0, stopped, reproduction };
  }
  return { ...(await optimize({ ...search, insights: [...briefOf(intent), ...search.insights] })), reproduction };
}
