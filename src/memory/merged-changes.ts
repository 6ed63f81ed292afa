import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { terms } from "../core/similarity.ts";
import type { RunEvent } from "./journal-events.ts";

/** A change that the user reworded a little is still that change. */
const ENOUGH = 0.7;

interface Change {
  find: string;
  replace: string;
}

/** Pairs of terms, which no line end, wrapping or indentation alters. */
function wordingOf(text: string): Set<string> {
  const words = terms(text);
  return new Set(words.flatMap((word, at) => (at > 0 ? `${words[at - 1]} ${word}` : [])));
}

const squashed = (text: string): string => text.replace(/\s+/g, " ").trim();

async function hunksBetween(baseline: string, evolved: string): Promise<Change[]> {
  const { structuredPatch } = await import("diff");
  return structuredPatch("", "", baseline, evolved, "", "", { context: 0 }).hunks.map(({ lines }) => {
    const side = (sign: string): string => lines.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join("\n");
    return { find: side("-"), replace: side("+") };
  });
}

/** How many of a run's changes the live text holds. With the run's folder gone, the journal's edits still tell. */
export async function mergedChanges(
  run: RunEvent,
  folder: string,
  live: string,
): Promise<{ merged: number; proposed: number }> {
  const saved = (name: string): Promise<string | undefined> =>
    readFile(join(folder, name), "utf8").catch(() => undefined);
  const [baseline, evolved] = await Promise.all([saved("baseline.md"), saved("evolved.md")]);
  const changes = run.kept.length === 0 && baseline && evolved ? await hunksBetween(baseline, evolved) : run.kept;
  const [before, after, now] = [baseline && wordingOf(baseline), evolved && wordingOf(evolved), wordingOf(live)];

  const isMerged = ({ find, replace }: Change): boolean => {
    const [old, next] = [wordingOf(find), wordingOf(replace)];
    const added = [...next].filter((pair) => !(before || old).has(pair));
    if (added.length > 0) return added.filter((pair) => now.has(pair)).length >= ENOUGH * added.length;
    const removed = [...old].filter((pair) => !(after || next).has(pair));
    const inPlace = squashed(live).includes(squashed(replace));
    if (removed.length > 0)
      return inPlace && removed.filter((pair) => !now.has(pair)).length >= ENOUGH * removed.length;
    // One word, or only punctuation: the exact text decides.
    const times = (text: string, part: string): number => squashed(text).split(squashed(part)).length;
    if (baseline && replace.trim()) return times(live, replace) > times(baseline, replace);
    return inPlace && !squashed(live).includes(squashed(find));
  };
  return { merged: changes.filter(isMerged).length, proposed: changes.length };
}
