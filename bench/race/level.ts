import { mean } from "../../src/scoring/statistics.ts";
import { chance } from "../sim/world.ts";
import type { Run, Standing } from "./simulated.ts";

export const AXES = ["tokens", "seconds", "dollars"] as const;
export type Axis = (typeof AXES)[number];

/** Each optimizer's runs on one world, seed by seed. */
export type Field = Record<string, Run[]>;

/** The best rival has levelled off once it has this share of the gain that it ends with. */
const LEVEL = 0.95;
const RESAMPLES = 400;

export const finalOf = (run: Run): Standing => run.points.at(-1);
export const finalGain = (runs: Run[]): number => mean(runs.map((run) => finalOf(run).gain));
export const wholeCost = (runs: Run[], axis: Axis): number => mean(runs.map((run) => run.search[axis]));
export const standingAt = (run: Run, axis: Axis, cut: number): Standing =>
  run.points.findLast((point) => point[axis] <= cut);

export const targetOf = (rivals: Field): number => LEVEL * Math.max(...Object.values(rivals).map(finalGain));

/** The mean gain if every run were stopped at the same cut, for each cut at which that changes. */
export function curveOf(runs: Run[], axis: Axis): { cut: number; gain: number }[] {
  const steps = runs
    .flatMap(({ points }) =>
      points.slice(1).map((point, at) => ({ cut: point[axis], by: point.gain - points[at].gain })),
    )
    .sort((a, b) => a.cut - b.cut);
  let gain = 0;
  return steps
    .map(({ cut, by }) => {
      gain += by / runs.length;
      return { cut, gain };
    })
    .filter(({ cut }, at) => steps[at + 1]?.cut !== cut);
}

export interface Reach {
  name: string;
  /** The mean spend. Infinite when the gain is never reached. */
  cost: number;
  cut?: number;
}

const cheapest = (reaches: Reach[]): Reach =>
  reaches.reduce((best, each) => (each.cost < best.cost ? each : best), { name: "", cost: Number.POSITIVE_INFINITY });

/** The rival that reaches a mean gain soonest, when it is stopped at just the right moment. */
export function rivalsReach(rivals: Field, axis: Axis, gain: number): Reach {
  return cheapest(
    Object.entries(rivals).flatMap(([name, runs]) => {
      const cut = curveOf(runs, axis).find((step) => step.gain >= gain)?.cut;
      return cut === undefined ? [] : [{ name, cut, cost: mean(runs.map((run) => Math.min(cut, run.search[axis]))) }];
    }),
  );
}

/** The cheapest setting whose whole runs reach a mean gain. */
export function wholeRunsReach(settings: Field, axis: Axis, gain: number): Reach {
  return cheapest(
    Object.entries(settings)
      .filter(([, runs]) => finalGain(runs) >= gain)
      .map(([name, runs]) => ({ name, cost: wholeCost(runs, axis) })),
  );
}

/** A figure with its 95% bootstrap interval. Each resample takes the same seeds from every optimizer. */
export function withInterval(fields: Field[], figure: (...fields: Field[]) => number): [number, number, number] {
  const seeds = Object.values(fields[0])[0].length;
  const values = Array.from({ length: RESAMPLES }, (_, resample) => {
    const picks = Array.from({ length: seeds }, (_, at) => Math.floor(chance(resample, at) * seeds));
    const resampled = (field: Field): Field =>
      Object.fromEntries(Object.entries(field).map(([name, runs]) => [name, picks.map((pick) => runs[pick])]));
    return figure(...fields.map(resampled));
  }).sort((a, b) => a - b);
  return [figure(...fields), values[Math.floor(0.025 * RESAMPLES)], values[Math.ceil(0.975 * RESAMPLES) - 1]];
}
