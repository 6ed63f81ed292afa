// The rivals' settings, compared on the tuning seeds. Usage: node bench/race/bundled.mjs bench/race/tune.ts [seeds] [rival]
import { axGepa } from "./ax-gepa.ts";
import { bestOf, rewrite } from "./controls.ts";
import type { Entrant } from "./course.ts";
import { gepa, skillOpt } from "./entrants.ts";
import { finalGain, rivalsReach } from "./level.ts";
import { openTrack } from "./simulated.ts";

const [seeds = "8", only = ""] = process.argv.slice(2);

/** Each world, and a gain that good settings reach in it. */
const GAINS = { plain: 0.75, "pass-fail": 0.6, traceable: 0.9 };

const trials = <T>(name: string, make: (settings: T) => Entrant, grid: T[]): [string, Entrant][] =>
  grid.map((settings) => [`${name} ${JSON.stringify(settings)}`, make(settings)]);

const selection = "current_best";
const TRIALS = [
  ...trials("gepa", gepa, [
    { minibatch: 3 },
    { minibatch: 8 },
    ...[3, 5, 8, 12].map((minibatch) => ({ minibatch, selection })),
    ...[3, 8].flatMap((minibatch) => [2, 4].map((parallel) => ({ minibatch, parallel, selection }))),
    { minibatch: 4, parallel: 4, validated: 4, selection },
  ]),
  ...trials("skillopt", skillOpt, [
    {},
    { editBudget: 4, trainTasks: 8, metric: "soft" },
    ...[8, 16, 24].map((trainTasks) => ({ editBudget: 12, trainTasks, metric: "soft" })),
    ...[2, 6].map((editBudget) => ({ editBudget, trainTasks: 12, metric: "soft" })),
    ...[4, 8, 16].map((trainTasks) => ({ editBudget: 12, trainTasks, gate: "off", nights: 12 })),
  ]),
  ...trials("ax-gepa", axGepa, [{ minibatch: 4 }, { minibatch: 8 }, { minibatch: 12 }]),
  ...trials("best-of-n", ({ count, ...rest }) => bestOf(count, rest), [
    { count: 4 },
    { count: 16 },
    { count: 16, trainTasks: 12 },
    { count: 40 },
  ]),
  ...trials("rewrite", rewrite, [{}, ...[2, 4, 8, 16].map((trainTasks) => ({ trainTasks, rounds: 12 }))]),
];

const track = await openTrack();
console.log(
  `Settings | ${Object.entries(GAINS)
    .map(([id, gain]) => `${id}: final; tokens, seconds to ${gain}`)
    .join(" | ")}`,
);
for (const [name, entrant] of TRIALS.filter(([name]) => name.startsWith(only))) {
  const cells = [];
  for (const [id, gain] of Object.entries(GAINS)) {
    const runs = [];
    for (let seed = 0; seed < Number(seeds); seed++) runs.push(await track.run(entrant, id, seed));
    const costs = (["tokens", "seconds"] as const).map((axis) => rivalsReach({ runs }, axis, gain).cost.toFixed(0));
    cells.push(`${finalGain(runs).toFixed(2)}; ${costs.join(", ")}`);
  }
  console.log([name, ...cells].join(" | "));
}
track.close();
