import type { Token } from "marked";
import { excerpt } from "../../core/excerpt.ts";
import { missingReferences } from "../../skills/files.ts";
import { blocksOf } from "../../skills/lexer.ts";
import { withLf } from "../../skills/lines.ts";
import type { Skill } from "../../skills/skill.ts";

const MOST = 8;
/** A marker opens its line or a bracket, or has a colon. "The TODO list" is a subject, not a note. */
const UNFINISHED =
  /(?:^[\s>*+#\d.-]*|[([（【]|<!--\s*)(?:TODO|FIXME)\b(?! (?:[Ll]ists?|[Ii]tems?)\b)|\b(?:TODO|FIXME)\**\s*[:：]|\bTBD\b|待补充|待補充|待完善/;
const OUTDATED =
  /\b(?:deprecated|obsolete|outdated|out of date|no longer (?:used|works?|needed))\b|已[废廢][弃棄]|已[过過][时時]/i;
const DATED = /(?:\b(?:as of|last (?:updated|checked|verified))\b|截至|最[后後]更新)[^.。]{0,20}?(20\d\d)/i;

function flawOf(line: string, year: number): string | undefined {
  if (UNFINISHED.test(line)) return "unfinished";
  if (OUTDATED.test(line)) return "marked as outdated";
  return Number(DATED.exec(line)?.[1]) < year - 1 ? "dated" : undefined;
}

const isEmptySection = (block: Token, next: Token | undefined): boolean =>
  block.type === "heading" && (!next || (next.type === "heading" && next.depth <= block.depth));

/** The skill's TODOs and stale parts, each in a few words. Code is passed over: a TODO there is an example. */
export async function looseEnds(skill: Skill, now: number): Promise<string[]> {
  const blocks = blocksOf(withLf(skill.text.slice(skill.bodyStart))).filter(({ type }) => type !== "space");
  const year = new Date(now).getFullYear();
  const quoted = (line: string): string => JSON.stringify(excerpt(line.trim(), 120));
  const inText = blocks.flatMap((block, index) => {
    if (block.type === "code") return [];
    if (isEmptySection(block, blocks[index + 1])) return `an empty section: ${quoted(block.raw)}`;
    return block.raw.split("\n").flatMap((line) => {
      const flaw = flawOf(line.replace(/`[^`]*`/g, ""), year);
      return flaw ? `${flaw}: ${quoted(line)}` : [];
    });
  });
  const missing = (await missingReferences(skill)).map((file) => `a file that is not there: ${quoted(file)}`);
  return [...inText, ...missing].slice(0, MOST);
}
