import { score, signed } from "../../src/reports/format.ts";
import { table } from "../../src/reports/markdown.ts";
import { type Interval, mean, pairedInterval } from "../../src/scoring/statistics.ts";
import type { Run } from "./race.ts";

export type NamedRun = Run & { name: string };

/** The runs on one skill. */
export interface Heat {
  title: string;
  runs: NamedRun[];
}

/** Only the product has a verdict. */
export const isRival = (run: Run): boolean => run.verdict === undefined;

export const difference = (scores: number[], others: number[]): Interval =>
  pairedInterval(scores.map((each, at) => each - others[at]));

const interval = ({ gain, low, high }: Interval): string => `${signed(gain)} (${signed(low)} to ${signed(high)})`;
const thousands = (tokens: number): string => `${(tokens / 1000).toFixed(1)}k`;

function runRows({ title, runs }: Heat): string[][] {
  return runs.map(({ name, scores, baseline, search, found, proposals }) => [
    title,
    name,
    `${score(mean(baseline))} to ${score(mean(scores))}`,
    interval(difference(scores, baseline)),
    thousands(search.tokens),
    found.calls > 0 ? thousands(found.tokens) : "Kept the original",
    search.seconds.toFixed(0),
    `${proposals.made} (${proposals.cutOff})`,
  ]);
}

/** A rival is charged only up to the moment that it found its result, and the product for its whole search. */
function targetRows({ title, runs }: Heat): string[][] {
  const [best] = runs
    .filter((run) => isRival(run) && mean(run.scores) > mean(run.baseline))
    .sort((a, b) => mean(b.scores) - mean(a.scores) || a.found.tokens - b.found.tokens);
  return runs
    .filter((run) => !isRival(run))
    .map(({ name, scores, baseline, search }) => {
      const lead = difference(scores, best?.scores ?? baseline);
      if (!best) return [title, name, "None gained", interval(lead), thousands(search.tokens), "", "Not tested"];
      const saving = best.found.tokens / search.tokens;
      const tokens = `${thousands(search.tokens)} / ${thousands(best.found.tokens)}`;
      const outcome = lead.gain >= 0 && saving >= 2 ? "Met" : "Missed";
      return [title, name, best.name, interval(lead), tokens, `${saving.toFixed(2)}x`, outcome];
    });
}

function holdoutRows({ title, runs }: Heat): string[][] {
  return runs
    .filter((run) => !isRival(run))
    .map(({ name, verdict, holdout }) => [title, name, verdict, thousands(holdout.tokens), holdout.seconds.toFixed(0)]);
}

export function tablesOf(heats: Heat[]): string {
  const target = [
    "Skill",
    "Ours",
    "Best rival",
    "Our score less its (95% interval)",
    "Tokens: ours / its",
    "Saving",
    "Target",
  ];
  const runs = [
    "Skill",
    "Optimizer",
    "Test score",
    "Gain (95% interval)",
    "Tokens",
    "Found at",
    "Model seconds",
    "Proposer calls (cut off)",
  ];
  const holdouts = ["Skill", "Optimizer", "Verdict", "Holdout tokens", "Model seconds"];
  return `${[
    table(target, heats.flatMap(targetRows)),
    table(runs, heats.flatMap(runRows)),
    table(holdouts, heats.flatMap(holdoutRows)),
  ].join("\n\n")}\n`;
}
