// Time and peak memory of --dry-run, as the median of whole processes. Run `npm run build` first.
//
//   npx tsx bench/dry-run.ts [folder of skills to try one by one]
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { COMMAND, type Measured, measure, medianOf } from "./measure.ts";
import { World } from "./sim/world.ts";

const RUNS = 9;
const home = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));

async function dryRuns(flagLists: string[][]) {
  const runs = [];
  for (const flags of flagLists) runs.push(await measure([COMMAND, "--dry-run", ...flags], home));
  return runs;
}

function summary(runs: Measured[]) {
  const passed = runs.filter((run) => run.status === 0).length;
  return `${medianOf(runs).seconds.toFixed(2)} s, ${Math.max(...runs.map((run) => run.megabytes)).toFixed(0)} MB, ${passed} of ${runs.length} passed`;
}

for (let index = 0; index < 400; index++) {
  const folder = join(home, ".hermes/skills", `skill-${index}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, "SKILL.md"),
    new World({ padding: index === 1 ? 100_000 : 10_000 }).skill(`skill-${index}`),
  );
}
for (const count of [60, 6000]) {
  writeFileSync(
    join(home, `${count}.jsonl`),
    new World()
      .tasks(count)
      .map((task) => JSON.stringify(task))
      .join("\n"),
  );
}
const CASES = {
  "A 10 KB skill by name, among 400": ["--skill", "skill-0"],
  "A 100 KB skill": ["--skill", "skill-1"],
  "With 60 golden tasks": ["--skill", "skill-0", "--dataset-path", "60.jsonl"],
  "With 6,000 golden tasks": ["--skill", "skill-0", "--dataset-path", "6000.jsonl"],
};
for (const [name, flags] of Object.entries(CASES))
  console.log(`${name}: ${summary(await dryRuns(Array(RUNS).fill(flags)))}`);

for (const folder of process.argv.slice(2)) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
    (path) => basename(path) === "SKILL.md",
  );
  const runs = await dryRuns(paths.map((path) => ["--skill", join(folder, path)]));
  console.log(`${folder}: ${summary(runs)}`);
  for (const [index, run] of runs.entries()) if (run.status !== 0) console.log(`  ${paths[index]}: ${run.message}`);
}
rmSync(home, { recursive: true });
