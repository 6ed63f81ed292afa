import { excerpt } from "../../core/excerpt.ts";
import { terms } from "../../core/similarity.ts";
import { outlineOf } from "../markdown.ts";
import type { Fault } from "../skill.ts";
import { type Change, userTexts } from "./change.ts";
import { KEPT_REGION } from "./structure.ts";

/** What a host fills in or acts on. */
const TEMPLATE_VARIABLE =
  /\$\{\w+\}|\{\{[^{}\n]{1,80}\}\}|\{baseDir\}|\$ARGUMENTS(?:\[\d+\])?|(?<!\\)\$\d\b(?![.,]\d)|\[\[\w+\]\]|\[SILENT\]|!`[^`\n]+`/g;
/** The share of its terms that an item keeps when it is edited rather than dropped, or that a task must use to exercise it. */
const MOSTLY = 0.6;

function shareFound(item: string, text: string): number {
  const [wanted, present] = [new Set(terms(item)), new Set(terms(text))];
  return wanted.size === 0 ? 0 : [...wanted].filter((term) => present.has(term)).length / wanted.size;
}

/** Items that are gone, with no new item in their place that is mostly the same. */
function dropped(before: string[], after: string[]): string[] {
  const [had, has] = [new Set(before), new Set(after)];
  const fresh = after.filter((item) => !had.has(item));
  return before.filter((item) => {
    if (has.has(item)) return false;
    const successor = fresh.findIndex((other) => shareFound(item, other) >= 0.5);
    if (successor >= 0) fresh.splice(successor, 1);
    return successor < 0;
  });
}

function linkIsNamed(link: string, text: string): boolean {
  return text.includes(link.replace(/^\w+:\/\/(?:www\.)?|\/$/g, ""));
}

/** The score cannot notice the loss of what no task uses, so dropping it would look free. */
export function lossFaults(change: Change): Fault[] {
  const { before, after } = change;
  const [was, is] = [outlineOf(before), outlineOf(after)];
  const texts = userTexts(change);
  const unexercised = (item: string): boolean => !texts.some((text) => shareFound(item, text) >= MOSTLY);
  const code = ({ codeBlocks }: typeof was): string[] => codeBlocks.map(({ text }) => text);
  const rows = ({ tableRows }: typeof was): string[] => tableRows.map((cells) => cells.join(" | "));
  const blocks = dropped(code(was), code(is));
  const losses: [rule: string, what: string, items: string[]][] = [
    ["keep", "text marked evolve:keep", (before.match(KEPT_REGION) ?? []).filter((region) => !after.includes(region))],
    [
      "variable",
      "a template variable",
      (before.match(TEMPLATE_VARIABLE) ?? []).filter((name) => !after.includes(name)),
    ],
    ["code", "a code block that no task exercises", blocks.filter(unexercised)],
    ["table", "a table row that no task exercises", dropped(rows(was), rows(is)).filter(unexercised)],
    [
      "link",
      "a link that no task exercises",
      was.links.filter((link) => !is.links.includes(link) && !texts.some((text) => linkIsNamed(link, text))),
    ],
  ];
  return losses.flatMap(([rule, what, [item]]) =>
    item === undefined ? [] : [{ rule, message: `It loses ${what}: ${excerpt(item, 80)}` }],
  );
}
