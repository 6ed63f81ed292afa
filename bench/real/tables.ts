import { score, signed } from "../../src/reports/format.ts";
import { table } from "../../src/reports/markdown.ts";
import { mean } from "../../src/scoring/statistics.ts";
import { OURS, type Run } from "./race.ts";

export type NamedRun = Run & { name: string; seed: number };

/** The runs on one skill, in the order of their seeds. */
export interface Heat {
  title: string;
  runs: NamedRun[];
}

export const namesIn = (runs: NamedRun[]): string[] => [...new Set(runs.map(({ name }) => name))];
export const runsOf = ({ runs }: Heat, name: string): NamedRun[] => runs.filter((run) => run.name === name);
export const scoreOf = ({ scores }: Run): number => mean(scores);

/** The original's score on each seed's test tasks. */
export const baselinesOf = ({ runs }: Heat): number[] =>
  [...new Map(runs.map(({ seed, baseline }) => [seed, mean(baseline)]))].sort(([a], [b]) => a - b).map(([, it]) => it);

const thousands = (tokens: number[]): string => `${(mean(tokens) / 1000).toFixed(1)}k`;
const tokensOf = (runs: Run[], spend: "search" | "found"): number[] => runs.map((run) => run[spend].tokens);
const bySeed = (values: number[], format: (value: number) => string): string =>
  `${format(mean(values))} (${values.map(format).join(", ")})`;

function scoreTable(heats: Heat[]): string {
  const cells = (runs: Run[]): string[] =>
    runs.length > 0 ? [bySeed(runs.map(scoreOf), score), thousands(tokensOf(runs, "search"))] : ["", ""];
  const names = namesIn(heats.flatMap(({ runs }) => runs));
  return table(
    ["Optimizer", ...heats.flatMap(({ title }) => [title, "Tokens"])],
    [
      ["None", ...heats.flatMap((heat) => [bySeed(baselinesOf(heat), score), ""])],
      ...names.map((name) => [name, ...heats.flatMap((heat) => cells(runsOf(heat, name)))]),
    ],
  );
}

/** Of the rivals that gained on our seeds, the one with the highest mean; of equals, the cheapest. */
function bestRival(heat: Heat, ours: NamedRun[]): NamedRun[] | undefined {
  const level = (runs: Run[]): number => mean(runs.map(scoreOf));
  return namesIn(heat.runs)
    .filter((name) => name !== OURS)
    .map((name) => runsOf(heat, name).filter((run) => ours.some(({ seed }) => seed === run.seed)))
    .filter((runs) => runs.length === ours.length && level(runs) > mean(runs.map(({ baseline }) => mean(baseline))))
    .sort((a, b) => level(b) - level(a) || mean(tokensOf(a, "found")) - mean(tokensOf(b, "found")))[0];
}

/** A rival is charged only up to the moment that it found its result, and the product for its whole search. */
function targetRow(heat: Heat): string[] {
  const ours = runsOf(heat, OURS);
  const best = bestRival(heat, ours);
  const leads = ours.map((run, at) => scoreOf(run) - mean(best?.[at].scores ?? run.baseline));
  const spent = tokensOf(ours, "search");
  if (!best) return [heat.title, "None gained", bySeed(leads, signed), thousands(spent), "", "Not tested"];
  const found = tokensOf(best, "found");
  const saving = mean(found) / mean(spent);
  const outcome = mean(leads) >= 0 && saving >= 2 ? "Met" : "Missed";
  const tokens = `${thousands(spent)} / ${thousands(found)}`;
  return [heat.title, best[0].name, bySeed(leads, signed), tokens, `${saving.toFixed(2)}x`, outcome];
}

function holdoutRow(heat: Heat): string[] {
  const runs = runsOf(heat, OURS);
  const verdicts = runs.map(({ verdict }) => verdict).join(", ");
  return [heat.title, verdicts, thousands(runs.map(({ holdout }) => holdout.tokens))];
}

export function tablesOf(heats: Heat[]): string {
  const raced = heats.filter((heat) => runsOf(heat, OURS).length > 0);
  return `${[
    scoreTable(heats),
    table(
      ["Skill", "Best rival", "Our score less its", "Tokens: ours / its", "Saving", "Target"],
      raced.map(targetRow),
    ),
    table(["Skill", "Our verdicts", "Holdout tokens"], raced.map(holdoutRow)),
  ].join("\n\n")}\n`;
}
