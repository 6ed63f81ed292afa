// What one skill's lessons do for the search on a second skill, through whole runs that share a workspace. Usage: npx tsx bench/memory.ts [seeds] [first seed]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mean, pairedInterval } from "../src/scoring/statistics.ts";
import { simulateRun } from "./sim/in-process.ts";
import { World, type WorldSettings } from "./sim/world.ts";

const [seeds = 20, firstSeed = 1000] = process.argv.slice(2).map(Number);

/** The plain world under another name and with other tasks. Each of the `traps` fixes nothing here, and harms the next convention. */
class SecondSkill extends World {
  traps: string[] = [];

  skill(): string {
    return super.skill("team-style");
  }

  rate(text: string, convention: string): number {
    const sprung = this.traps.filter((line) => text.includes(line));
    const previous = this.conventions.at(this.conventions.indexOf(convention) - 1);
    const rest = sprung.reduce((left, line) => left.replace(line, ""), text);
    return super.rate(rest, convention) * (sprung.some((line) => line.includes(` ${previous},`)) ? 0.4 : 1);
  }
}

async function secondRun(seed: number, first?: Partial<WorldSettings>, misleading = false) {
  const workspace = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
  try {
    const world = new SecondSkill({}, seed + 100_000);
    if (first) {
      const teacher = new World(first, seed);
      const { text } = await simulateRun(teacher, { workspace });
      if (misleading) world.traps = text.split("\n").filter((line) => !teacher.skill().includes(line));
    }
    const { text, search } = await simulateRun(world, { workspace });
    const traps = world.traps.filter((line) => text.includes(line)).length;
    return { tokens: search.tokens, share: world.headroomShare(text), traps };
  } finally {
    rmSync(workspace, { recursive: true });
  }
}

const CASES: [name: string, first?: Partial<WorldSettings>, misleading?: boolean][] = [
  ["None"],
  ["From a skill that lacked the same 9 conventions", {}],
  ["From a skill that lacked 6 of the 9", { known: 6 }],
  ["All misleading", {}, true],
];

console.log(
  "| Lessons | Headroom recovered (95% interval) | Tokens | Against none | Misleading lines kept |\n|---|---|---|---|---|",
);
let withNone: number | undefined;
for (const [name, first, misleading] of CASES) {
  const runs = [];
  for (let seed = firstSeed; runs.length < seeds; seed++) runs.push(await secondRun(seed, first, misleading));
  const { gain, low, high } = pairedInterval(runs.map(({ share }) => share));
  const tokens = mean(runs.map((run) => run.tokens));
  withNone ??= tokens;
  const recovered = `${gain.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
  const traps = misleading ? mean(runs.map((run) => run.traps)).toFixed(2) : "";
  console.log(
    `| ${name} | ${recovered} | ${(tokens / 1000).toFixed(0)}k | ${(tokens / withNone).toFixed(2)} | ${traps} |`,
  );
}
