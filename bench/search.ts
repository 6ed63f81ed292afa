// What each optimizer recovers in simulated worlds, and what it spends. Usage: npx tsx bench/search.ts [seeds] [first seed] [optimizers]
import type { OptimizerName } from "../src/optimizers/registry.ts";
import { mean, pairedInterval } from "../src/scoring/statistics.ts";
import { simulateRun } from "./sim/in-process.ts";
import { World } from "./sim/world.ts";
import { WORLDS } from "./sim/worlds.ts";

const [seeds = "20", firstSeed = "1000", optimizers = "edits"] = process.argv.slice(2);

console.log(
  "| World | Optimizer | Headroom recovered (95% interval) | Answers | Tokens | Idle lines |\n|---|---|---|---|---|---|",
);
for (const { title, settings } of Object.values(WORLDS)) {
  for (const optimizer of optimizers.split(",") as OptimizerName[]) {
    const runs = [];
    for (let seed = Number(firstSeed); runs.length < Number(seeds); seed++) {
      const world = new World(settings, seed);
      const { text, search } = await simulateRun(world, { optimizer });
      runs.push({ ...search, share: world.headroomShare(text), idle: world.idleLines(text) });
    }
    const { gain, low, high } = pairedInterval(runs.map((run) => run.share));
    const [answers, tokens, idle] = ["answers", "tokens", "idle"].map((figure) => mean(runs.map((run) => run[figure])));
    const recovered = `${gain.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
    console.log(
      `| ${title} | ${optimizer} | ${recovered} | ${answers.toFixed(0)} | ${(tokens / 1000).toFixed(0)}k | ${idle.toFixed(1)} |`,
    );
  }
}
