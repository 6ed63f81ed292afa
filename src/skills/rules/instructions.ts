import { terms } from "../../core/similarity.ts";
import type { Fault } from "../skill.ts";
import { type Change, faultsFor, type Version } from "./change.ts";
import { tellingTerms } from "./losses.ts";

export const DROPPED_INSTRUCTIONS = "dropped-instructions";

/** With this share of its own words left anywhere in the skill, a sentence was reworded rather than dropped. */
const SURVIVING_SHARE = 0.3;
/** In a very short skill, replacing one or two sentences is an ordinary edit. */
const FEWEST_LOST = 3;
const STEM_LETTERS = 5;
const SENTENCE_END = /(?<=[.!?;])\s|[。！？；\n]/;
const HEADING = /^ {0,3}#{1,6}\s/;
/** An optimizer replaces the section that it wrote earlier. */
const GENERATED_HEADING = /\((?:evolve-skill|genome \w+)\)/;

const stem = (term: string): string => term.replace(/(?<=...)(?:ing|ed|e?s|e)$/, "").slice(0, STEM_LETTERS);

/** Scores cannot show the loss of steps that no task needs, so a rewrite has to keep at least half of them. */
export function instructionFaults({ before, pool }: Change): Fault[] {
  const unchanged = new Set(pool.flatMap(({ after }) => sentencesOf(after)));
  const sentences = sentencesOf(before);
  if (sentences.filter((text) => !unchanged.has(text)).length < FEWEST_LOST) return [];

  const instructions = sentences
    .map((text) => ({ text, stems: [...new Set(tellingTerms(text).map(stem))] }))
    .filter(({ stems }) => stems.length > 0);
  const uses = new Map<string, number>();
  for (const word of instructions.flatMap(({ stems }) => stems)) uses.set(word, (uses.get(word) ?? 0) + 1);
  // A word that many sentences share is the skill's subject, which even a one-line summary keeps.
  const weightOf = (stems: string[]): number => stems.reduce((sum, word) => sum + 1 / (uses.get(word) ?? 1), 0);
  const left = new Set(pool.flatMap(({ after }) => terms(after.body).map(stem)));
  const lost = instructions.filter(
    ({ stems }) => weightOf(stems.filter((word) => left.has(word))) < weightOf(stems) * SURVIVING_SHARE,
  );
  if (lost.length < FEWEST_LOST || lost.length * 2 <= instructions.length) return [];
  return faultsFor(
    DROPPED_INSTRUCTIONS,
    lost.slice(0, 1).map(({ text }) => text),
    "",
    (shown) =>
      `${lost.length} of ${instructions.length} instructions are gone, such as ${shown}. Keep those that are not at fault.`,
  );
}

function sentencesOf({ outline }: Version): string[] {
  // Table rows have a rule of their own.
  const rows = new Set(outline.tableRows.map((cells) => cells.join(" | ")));
  let isGenerated = false;
  const written = outline.prose.filter((piece) => {
    if (HEADING.test(piece)) isGenerated = GENERATED_HEADING.test(piece);
    return !isGenerated && !HEADING.test(piece) && !rows.has(piece) && !piece.startsWith("<!--");
  });
  return [...new Set(written.flatMap((piece) => piece.split(SENTENCE_END)).map((sentence) => sentence.trim()))];
}
