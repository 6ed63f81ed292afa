import { mean } from "../../src/scoring/statistics.ts";
import { WORLDS } from "../sim/worlds.ts";
import {
  AXES,
  type Axis,
  type Field,
  finalGain,
  finalOf,
  rivalsReach,
  standingAt,
  targetOf,
  wholeCost,
  wholeRunsReach,
  withInterval,
} from "./level.ts";
import type { Run, Standing } from "./simulated.ts";

/** One world's runs. `ours` is the default optimizer: at its default settings, and stopped after fewer rounds. */
export interface Heat {
  id: string;
  rivals: Field;
  ours: Field;
  /** The product's other optimizers, which are shown and take no part in the ratios. */
  others: Field;
}

export const DEFAULT = "edits";
export const hasHeadroom = ({ id }: { id: string }): boolean => id !== "no-headroom";
export const isRaced = (heat: Heat): boolean => hasHeadroom(heat) && DEFAULT in heat.ours && targetOf(heat.rivals) > 0;

const table = (header: string[], rows: string[][]): string =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

const SHOW: Record<Axis, (value: number) => string> = {
  tokens: (value) => `${(value / 1000).toFixed(0)}k`,
  seconds: (value) => `${value.toFixed(0)} s`,
  dollars: (value) => `$${value.toFixed(3)}`,
};

/** A ratio of zero stands for a gain that we never reach. */
const times = (ratio: number): string =>
  ratio === 0 ? "never" : Number.isFinite(ratio) ? `${ratio.toFixed(1)}x` : "∞";
const ratioCell = ([ratio, low, high]: number[]): string => `${times(ratio)} (${times(low)} to ${times(high)})`;
const average = (standings: Standing[], figure: keyof Standing): string =>
  mean(standings.map((standing) => standing[figure])).toFixed(1);
const median = (values: number[]): number => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
};

function gainCell(runs: Run[]): string {
  const [gain, low, high] = withInterval([{ runs }], (resampled) => finalGain(resampled.runs));
  return `${gain.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`.replaceAll("-0.00", "0.00");
}

/** How many times more the rivals spend than we do, to reach the target. */
function advantage(rivals: Field, ours: Field, axis: Axis): number {
  const target = targetOf(rivals);
  return rivalsReach(rivals, axis, target).cost / wholeRunsReach(ours, axis, target).cost;
}

function targetTable(heats: Heat[], axis: Axis): string {
  const rows = heats.map(({ id, rivals, ours }) => {
    const target = targetOf(rivals);
    const [theirs, own] = [rivalsReach(rivals, axis, target), wholeRunsReach(ours, axis, target)];
    return [
      WORLDS[id].title,
      target.toFixed(2),
      `${SHOW[axis](theirs.cost)} (${theirs.name})`,
      own.name ? `${SHOW[axis](own.cost)} (${own.name})` : "not reached",
      ratioCell(withInterval([rivals, ours], (a, b) => advantage(a, b, axis))),
      times(advantage(rivals, { [DEFAULT]: ours[DEFAULT] }, axis)),
    ];
  });
  const summary = (name: string, of: (ratios: number[]) => number): string[] => {
    const overWorlds = (...fields: Field[]): number =>
      of(heats.map((_, at) => advantage(fields[2 * at], fields[2 * at + 1], axis)));
    const fields = heats.flatMap(({ rivals, ours }) => [rivals, ours]);
    const byDefault = heats.flatMap(({ rivals, ours }) => [rivals, { [DEFAULT]: ours[DEFAULT] }]);
    return [`**${name}**`, "", "", "", ratioCell(withInterval(fields, overWorlds)), times(overWorlds(...byDefault))];
  };
  return table(
    ["World", "Target gain", "Cheapest rival", "Ours", "Rival ÷ ours (95% interval)", "At our defaults"],
    [...rows, summary("Median world", median), summary("Worst world", (ratios) => Math.min(...ratios))],
  );
}

function defaultsTable(heats: Heat[]): string {
  const rows = heats.map(({ id, rivals, ours }) => {
    const runs = ours[DEFAULT];
    const best = Object.keys(rivals).reduce((a, b) => (finalGain(rivals[b]) > finalGain(rivals[a]) ? b : a));
    const { name, cut } = rivalsReach(rivals, "tokens", targetOf(rivals));
    const [own, theirs] = [runs.map(finalOf), rivals[name].map((run) => standingAt(run, "tokens", cut))];
    const matched = AXES.map((axis) => rivalsReach(rivals, axis, finalGain(runs)).cost);
    return [
      WORLDS[id].title,
      gainCell(runs),
      `${gainCell(rivals[best])}, ${best}`,
      AXES.map((axis) => SHOW[axis](wholeCost(runs, axis))).join(", "),
      matched.every(Number.isFinite) ? AXES.map((axis, at) => SHOW[axis](matched[at])).join(", ") : "not reached",
      AXES.map((axis) => SHOW[axis](mean(runs.map((run) => run.holdout[axis])))).join(", "),
      ...(["idleLines", "diffLines"] as const).map((figure) => `${average(own, figure)} / ${average(theirs, figure)}`),
    ];
  });
  const header = ["World", "Our gain", "Best rival's final gain", "Our search", "Rivals, to our gain", "Our holdout"];
  return table([...header, "Idle lines: ours / rival's", "Diff lines: ours / rival's"], rows);
}

/** A rival offers any text that it changed as a better one; the product says so only with its verdict. */
const claimsGain = (run: Run): boolean => (run.verdict ? run.verdict === "improved" : finalOf(run).diffLines > 0);

function everyOptimizerTable(heats: Heat[]): string {
  const rows = heats.flatMap(({ id, rivals, ours, others }) =>
    Object.entries({ ...(ours[DEFAULT] && { [DEFAULT]: ours[DEFAULT] }), ...others, ...rivals }).map(([name, runs]) => [
      WORLDS[id].title,
      name,
      gainCell(runs),
      ...AXES.map((axis) => SHOW[axis](wholeCost(runs, axis))),
      average(runs.map(finalOf), "idleLines"),
      average(runs.map(finalOf), "diffLines"),
      `${runs.filter((run) => claimsGain(run) && finalOf(run).gain < 1e-9).length} of ${runs.length}`,
    ]),
  );
  const costs = ["Tokens", "Time", "Dollars"];
  return table(["World", "Optimizer", "Final gain", ...costs, "Idle lines", "Diff lines", "False gains"], rows);
}

/** The results as Markdown. Comparisons need both sides, so a run of one optimizer gets only the last tables. */
export function tablesOf(heats: Heat[]): string {
  const open = heats.filter(hasHeadroom);
  const raced = heats.filter(isRaced);
  const sections: [title: string, heats: Heat[], draw: (heats: Heat[]) => string][] = [
    ["Tokens to the gain where the best rival levels off", raced, (each) => targetTable(each, "tokens")],
    ["Time to the gain where the best rival levels off", raced, (each) => targetTable(each, "seconds")],
    ["Dollars to the gain where the best rival levels off", raced, (each) => targetTable(each, "dollars")],
    ["At default settings", raced, defaultsTable],
    ["With no headroom", heats.filter((heat) => !hasHeadroom(heat)), everyOptimizerTable],
    ["Every optimizer at the end of its run", open, everyOptimizerTable],
  ];
  return sections
    .filter(([, each]) => each.length > 0)
    .map(([title, each, draw]) => `### ${title} (simulated)\n\n${draw(each)}\n`)
    .join("\n");
}
