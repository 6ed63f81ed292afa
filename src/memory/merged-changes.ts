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

type Count = { merged: number; proposed: number };

/** How many of a run's changes the live files hold. With the run's folder gone, the journal's edits still tell. */
export async function mergedChanges(
  run: RunEvent,
  folder: string,
  live: string,
  others: { path: string; text: string }[] = [],
): Promise<Count> {
  const saved = (...path: string[]): Promise<string | undefined> =>
    readFile(join(folder, ...path), "utf8").catch(() => undefined);
  const inOthers = others.map(async ({ path, text }) => {
    const [baseline, evolved] = [await saved("files/baseline", path), await saved("files/evolved", path)];
    const kept = run.kept.filter(({ file }) => file?.endsWith(path));
    return mergedInto(
      text,
      evolved === undefined ? kept : await hunksBetween(baseline ?? "", evolved),
      baseline,
      evolved,
    );
  });
  const [baseline, evolved] = await Promise.all([saved("baseline.md"), saved("evolved.md")]);
  const kept = run.kept.filter(({ file }) => !others.some(({ path }) => file?.endsWith(path)));
  const changes = kept.length === 0 && baseline && evolved ? await hunksBetween(baseline, evolved) : kept;
  return [mergedInto(live, changes, baseline, evolved), ...(await Promise.all(inOthers))].reduce((sum, count) => ({
    merged: sum.merged + count.merged,
    proposed: sum.proposed + count.proposed,
  }));
}

function mergedInto(live: string, changes: Change[], baseline?: string, evolved?: string): Count {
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
