import { terms } from "../../core/similarity.ts";
import type { Fault } from "../skill.ts";
import { type Change, faultsFor, surplus, type Version } from "./change.ts";
import { templateVariables } from "./host-syntax.ts";

/** A code block, a table row or a link. */
interface Part {
  text: string;
  /** What a request would call it: a block's heading, a row's first cell, a link's label. */
  title: string;
}

const KEEP_BLOCK = /<!--\s*evolve:keep\s*-->[\s\S]*?(?:(<!--\s*\/evolve:keep\s*-->)|$)/g;
/** With this share of its terms left, a part was edited rather than dropped. */
const SURVIVING_SHARE = 0.5;
const COMMON_WORDS = new Set(
  `the and for with from that this you your are not all any can how what use using when into then get has have will
  http https www com org net html example examples usage here link docs see 範例 示例 使用 用法`.split(/\s+/),
);

const textOf = ({ text }: Part): string => text;

export function keptBlocks(body: string): { text: string; closed: boolean }[] {
  return [...body.matchAll(KEEP_BLOCK)].map(([text, closing]) => ({ text, closed: Boolean(closing) }));
}

/** Kept text and variables stay in their own file: a reference is not always read, and no host fills it in. */
export function lossFaults(change: Change): Fault[] {
  const { skill, file, before, after } = change;
  const kept = keptBlocks(before.body).map(({ text }) => text);
  const variables = file === undefined ? templateVariables(skill, before.body) : [];
  const variablesLeft = new Set(templateVariables(skill, after.body));
  return [
    ...faultsFor(
      "keep",
      kept.filter((text) => after.body.split(text).length < before.body.split(text).length),
      "",
      (shown) => `Text between the evolve:keep markers changed: ${shown}`,
    ),
    ...faultsFor(
      "template-variable",
      variables.filter((variable) => !variablesLeft.has(variable)),
      "",
      (shown) => `The template variable ${shown} is gone; it has to stay.`,
    ),
    ...droppedParts(change),
  ];
}

/** Scores cannot show the harm of losing what no task needs, so such a part has to stay. */
function droppedParts({ isCode, before, after, pool, userTexts }: Change): Fault[] {
  if (isCode) return [];
  const blocksOf = ({ outline }: Version): Part[] =>
    outline.codeBlocks.map(({ text, heading }) => ({ text, title: heading }));
  const rowsOf = ({ outline }: Version): Part[] =>
    outline.tableRows.map((cells) => ({ text: cells.join(" | "), title: cells[0] ?? "" }));
  const gone = (partsOf: (version: Version) => Part[]): Part[] => {
    const movedOut = pool.flatMap((other) =>
      other.after === after ? [] : surplus(partsOf(other.after), partsOf(other.before), textOf),
    );
    return withoutSuccessor(partsOf(before), [...partsOf(after), ...movedOut]);
  };
  const linksLeft = new Set(pool.flatMap((each) => each.after.outline.links));
  const links = before.outline.links
    .filter((link) => !linksLeft.has(link))
    .map((link) => ({ text: link, title: labelOf(link, before.body) }));

  const lost: [rule: string, noun: string, parts: Part[]][] = [
    ["dropped-code", "code block", gone(blocksOf)],
    ["dropped-table", "table row", gone(rowsOf)],
    ["dropped-link", "link", links],
  ];
  if (lost.every(([, , parts]) => parts.length === 0)) return [];
  const isExercised = exerciseCheck(userTexts, after.body);
  return lost.flatMap(([rule, noun, parts]) =>
    faultsFor(
      rule,
      parts.filter((part) => !isExercised(part)).map(({ text }) => text),
      "",
      (shown) => `The ${noun} ${shown} was dropped, and no task shows whether it is needed: keep it.`,
    ),
  );
}

/** The old parts that are neither still there nor edited into one of the new ones. */
function withoutSuccessor(was: Part[], now: Part[]): Part[] {
  const arrivals = surplus(now, was, textOf).map(({ text }) => ({ text, words: new Set(terms(text)) }));
  return surplus(was, now, textOf).filter(({ text }) => {
    const words = [...new Set(terms(text))];
    const successor = arrivals.findIndex(
      (arrival) => words.filter((word) => arrival.words.has(word)).length >= words.length * SURVIVING_SHARE,
    );
    if (successor >= 0) arrivals.splice(successor, 1);
    return successor < 0;
  });
}

/** A task exercises a part when it names the part's title, or has half the terms that would be lost with it. */
function exerciseCheck(userTexts: string[], remainingBody: string): (part: Part) => boolean {
  const requests = userTexts.map((text) => new Set(terms(text)));
  const remaining = new Set(terms(remainingBody));
  return ({ text, title }) => {
    const named = tellingTerms(title);
    const lost = tellingTerms(text).filter((term) => !remaining.has(term));
    // A title that the rest of the skill shares, such as the skill's own, is in most requests and singles out nothing.
    const titleTells = named.some((term) => !remaining.has(term));
    return (
      userTexts.some((request) => request.includes(text)) ||
      requests.some(
        (request) =>
          (titleTells && named.every((term) => request.has(term))) ||
          (lost.length > 0 && lost.filter((term) => request.has(term)).length * 2 >= lost.length),
      )
    );
  };
}

export function tellingTerms(text: string): string[] {
  return [...new Set(terms(text))].filter((term) => !COMMON_WORDS.has(term) && !/^[a-z0-9]{1,2}$/.test(term));
}

function labelOf(link: string, body: string): string {
  const end = body.indexOf(`](${link}`);
  return end < 0 ? "" : body.slice(body.lastIndexOf("[", end) + 1, end);
}
