import type { Edit } from "../../skills/skill.ts";

const LIST_ITEM = /^[-*] .*$/gm;
const REASON = "This line came with others, and may do harm.";

/** A harmful line can arrive in one edit with good ones. Each of these takes one item out of a list that the edit adds. */
export function trimsOf({ file, find, replace }: Edit): Edit[] {
  const items = (replace.match(LIST_ITEM) ?? []).filter((item) => !find.includes(item));
  if (items.length < 2) return [];
  return items.map((item) => ({ ...(file && { file }), find: `${item}\n`, replace: "", fixes: [], reason: REASON }));
}
