import { terms } from "../../core/similarity.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Search } from "../search.ts";
import { pointersFor } from "./pointers.ts";

/** One change that should save something. It stands or falls whole: a move is a removal and a new file. */
export interface Cut {
  /** The edit that a reader is shown. */
  edit: Edit;
  /** The reference that takes the removed text, and the edits that put it there. */
  moved?: { file: string; edits: Edit[] };
}

const DETAIL_FILE = "references/more-detail.md";
const POINTER_REASON = "It says where the passages that were taken out now are.";
const SPECIFICS = /`[^`\n]+`|https?:\/\/[!-~]+|\d+(?:[.,:]\d+)*/g;
const LIST_NUMBER = /^[\s#]*\d+[.)、]/gm;

/** Cuts that move text to one file share the line that names it. */
export function editsOf(cuts: Cut[]): Edit[] {
  const edits = cuts.flatMap(({ edit, moved }) => [edit, ...(moved?.edits ?? [])]);
  return [...new Map(edits.map((edit) => [edit.reason === POINTER_REASON ? POINTER_REASON : edit, edit])).values()];
}

export const tokensRemoved = ({ edit }: Cut): number => estimateTokens(edit.find) - estimateTokens(edit.replace);

/** Why these cuts do not make a valid skill; undefined when they do. */
export function whyUnusable(search: Search, cuts: Cut[]): string | undefined {
  const { text, files, failed } = applyEdits(search.skill, editsOf(cuts));
  return failed[0]?.why ?? search.faultsOf(text, files)[0]?.message;
}

/**
 * Tasks cover only some requests, so no score shows that a passage is unneeded. One that holds a number, a name or a
 * link found nowhere else, or that would go with nothing in its place, is moved to a reference instead of being lost.
 */
export function keepingDetail(search: Search, others: Cut[], cut: Cut): Cut | { why: string } {
  const { find, replace } = cut.edit;
  if (cut.moved || !find.trim()) return cut;
  const { text, files } = applyEdits(search.skill, editsOf([...others, cut]));
  const left = [text, ...Object.values(files)].join("\n");
  const specifics = new Set(left.match(SPECIFICS));
  const lost = find
    .replace(LIST_NUMBER, "")
    .match(SPECIFICS)
    ?.find((piece) => !specifics.has(piece));
  if (!search.skill.editable || cut.edit.file)
    return lost ? { why: `It would lose ${lost}, which stands nowhere else.` } : cut;

  const [words, wordsLeft] = [[...new Set(terms(find))], new Set(terms(left))];
  const isRepeated = words.filter((word) => wordsLeft.has(word)).length >= words.length * 0.75;
  if (!lost && (replace.trim() || isRepeated)) return cut;
  const passage = { ...cut.edit, file: DETAIL_FILE, find: "", replace: `\n${find.trim()}` };
  const pointer = {
    find: "",
    replace: `\n${pointersFor(search.skill).detail(DETAIL_FILE)}`,
    fixes: [],
    reason: POINTER_REASON,
  };
  return { ...cut, moved: { file: DETAIL_FILE, edits: [passage, pointer] } };
}
