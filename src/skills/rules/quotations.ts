import type { Fault } from "../skill.ts";
import { type Change, faultsFor, matchesOf } from "./change.ts";

const UNSPACED = String.raw`\u0E00-\u0E7F\u3040-\u30FF\u3400-\u9FFF`;
const UNIT = new RegExp(String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`, "gu");
const IS_CHARACTER = new RegExp(`^[${UNSPACED}]`);
/** A quotation is long at 12 words, or 20 Chinese characters. */
const WEIGHT = { word: 5, character: 3, quotation: 60, phrase: 18 };

const CODE = /(?<![\w#.,-])(?:#\d{4,}|[A-Z]{1,5}-?\d{3}\b|[A-Za-z]{1,8}[-_]?\d{4,}[\w-]*|\d{5,}[\w-]*)/g;
const NOT_A_CODE =
  /^(?:ISO|RFC|SHA|AES|HTTP|IEC|IEEE|CVE|GB|CP|windows)|^\d{1,3}0{3,}$|^(?:86400|65535|65536)$|^#0+$|^\D*(?:19|20)\d\d$/i;
const TITLED_NAME =
  /\b(?:Mrs?|Ms|Miss|Dr|Prof)\.? [A-Z][a-z]+|(?![某位的用或稱称呼和與与])\p{sc=Han}(?:先生|小姐|女士)/gu;
const FULL_NAME = /(?<=[a-z,] )[A-Z][a-z]{2,} [A-Z][a-z]{2,}\b/g;

/** Text copied from a task raises that task's score and no other's, and may be private. */
export function quotationFaults(change: Change): Fault[] {
  const { knownText, after, addedText, taskTexts, userTexts } = change;
  if (taskTexts.length === 0 || addedText === "") return [];
  const fromTasks = new Set(taskTexts);
  // What is left of the user's texts is the criteria and the goal, whose words an edit may use.
  const allowed = [knownText, ...userTexts.filter((text) => !fromTasks.has(text))];
  return [
    ...faultsFor(
      "quotation",
      longQuotations(addedText, allowed, taskTexts),
      after.text,
      (shown) => `${shown} is copied from a task: state the general rule in your own words.`,
    ),
    ...faultsFor(
      "task-detail",
      copiedIdentifiers(change, allowed),
      after.text,
      (shown) => `${shown} belongs to one task: state the general rule, with a stand-in such as <order number>.`,
    ),
  ];
}

function longQuotations(addedText: string, allowed: string[], taskTexts: string[]): string[] {
  const found = [...addedText.matchAll(UNIT)];
  const units = found.map(([unit]) => unit.toLowerCase());
  const quoted = covered(units, WEIGHT.quotation, taskTexts);
  if (quoted.size === 0) return [];
  // An answer often repeats the skill's own words, and these do not count towards a quotation.
  const own = covered(units, WEIGHT.phrase, allowed);

  const quotations: string[] = [];
  let start = 0;
  let weight = 0;
  for (const [index, match] of found.entries()) {
    if (!quoted.has(index)) continue;
    if (!quoted.has(index - 1)) [start, weight] = [match.index, 0];
    if (!own.has(index)) weight += weightOf(match[0]);
    const isLast = !quoted.has(index + 1);
    if (isLast && weight >= WEIGHT.quotation) quotations.push(addedText.slice(start, match.index + match[0].length));
  }
  return quotations;
}

/** The indexes of the units that lie in a run of this weight which one of the texts has too. */
function covered(units: string[], weight: number, texts: string[]): Set<number> {
  const runsByOpening = new Map<string, { start: number; run: string[] }[]>();
  for (const [start, first] of units.entries()) {
    const run = runFrom(units, start, weight);
    if (!run) continue;
    const runs = runsByOpening.get(first) ?? [];
    runs.push({ start, run });
    runsByOpening.set(first, runs);
  }
  const indexes = new Set<number>();
  if (runsByOpening.size === 0) return indexes;
  for (const text of texts) {
    const source = matchesOf(text.replace(/\\[nrt]/g, " ").toLowerCase(), UNIT);
    for (const [at, unit] of source.entries()) {
      for (const { start, run } of runsByOpening.get(unit) ?? []) {
        if (!run.every((wanted, offset) => source[at + offset] === wanted)) continue;
        for (const offset of run.keys()) indexes.add(start + offset);
      }
    }
  }
  return indexes;
}

function runFrom(units: string[], start: number, weight: number): string[] | undefined {
  let total = 0;
  for (let end = start; end < units.length; end++) {
    total += weightOf(units[end] ?? "");
    if (total >= weight) return units.slice(start, end + 1);
  }
  return undefined;
}

function weightOf(unit: string): number {
  return IS_CHARACTER.test(unit) ? WEIGHT.character : WEIGHT.word;
}

/** What several tasks share is the user's rule, and no longer a detail. */
function copiedIdentifiers({ addedText, taskTexts, userTexts }: Change, allowed: string[]): string[] {
  const requests = new Set(userTexts);
  const codes = matchesOf(addedText, CODE).filter((code) => !NOT_A_CODE.test(code));
  return [...codes, ...matchesOf(addedText, TITLED_NAME), ...matchesOf(addedText, FULL_NAME)].filter((identifier) => {
    const holds = (text: string): boolean => text.includes(identifier.replace(/^#/, ""));
    // One task can hold it twice: in its request, and in its tool results.
    const holders = taskTexts.filter(holds);
    const inRequests = holders.filter((text) => requests.has(text)).length;
    return Math.max(inRequests, holders.length - inRequests) === 1 && !allowed.some(holds);
  });
}
