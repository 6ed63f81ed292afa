// What each optimizer recovers in simulated worlds, and what it spends. Usage: npx tsx bench/search.ts [seeds] [first seed] [optimizers]
import type { OptimizerName } from "../src/optimizers/registry.ts";
import { pairedInterval } from "../src/scoring/statistics.ts";
import { simulateRun } from "./sim/in-process.ts";
import { World, type WorldSettings } from "./sim/world.ts";

const [seeds = "20", firstSeed = "1000", optimizers = "edits,gepa"] = process.argv.slice(2);

const WORLDS: Record<string, Partial<WorldSettings>> = {
  Plain: {},
  "One pass or fail a task": { passFail: true, perTask: 2 },
  "Rules that need one another": { chained: true },
  "Claims aimed at the wrong criterion": { misaimed: 0.5 },
  "Lines that must go": { forbidden: 4 },
  "Noisy judge": { judgeNoise: 0.3 },
  "Weak proposer": { fixRate: 0.2, harmRate: 0.3 },
};

const average = (values: number[]) => values.reduce((total, value) => total + value, 0) / values.length;

console.log(
  "| World | Optimizer | Headroom recovered (95% interval) | Answers | Tokens | Idle lines |\n|---|---|---|---|---|---|",
);
for (const [name, settings] of Object.entries(WORLDS)) {
  for (const optimizer of optimizers.split(",") as OptimizerName[]) {
    const runs = [];
    for (let seed = Number(firstSeed); runs.length < Number(seeds); seed++) {
      const world = new World(settings, seed);
      const { text, search } = await simulateRun(world, { optimizer });
      runs.push({ ...search, share: world.headroomShare(text), idle: world.idleLines(text) });
    }
    const { gain, low, high } = pairedInterval(runs.map((run) => run.share));
    const [answers, tokens, idle] = ["answers", "tokens", "idle"].map((figure) =>
      average(runs.map((run) => run[figure])),
    );
    const recovered = `${gain.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
    console.log(
      `| ${name} | ${optimizer} | ${recovered} | ${answers.toFixed(0)} | ${(tokens / 1000).toFixed(0)}k | ${idle.toFixed(1)} |`,
    );
  }
}
