// Time and peak memory of --dry-run, as the median of whole processes. Run `npm run build` first.
//
//   npx tsx bench/dry-run.ts [folder of skills to try one by one]
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { World } from "./sim/world.ts";

const RUNS = 9;
const command = join(import.meta.dirname, "../dist/cli.js");
const home = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
const reportMemory = 'data:text/javascript,process.on("exit",()=>console.error("\\n"+process.resourceUsage().maxRSS))';

function dryRun(...flags: string[]) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ["--import", reportMemory, command, "--dry-run", ...flags], {
    cwd: home,
    env: { HOME: home },
    encoding: "utf8",
  });
  const lines = stderr.trim().split("\n");
  return {
    status,
    message: lines[0],
    seconds: (performance.now() - start) / 1000,
    megabytes: Number(lines.at(-1)) / 1024,
  };
}

function summary(runs: ReturnType<typeof dryRun>[]) {
  const median = runs.map((run) => run.seconds).sort((a, b) => a - b)[runs.length >> 1];
  const passed = runs.filter((run) => run.status === 0).length;
  return `${median.toFixed(2)} s, ${Math.max(...runs.map((run) => run.megabytes)).toFixed(0)} MB, ${passed} of ${runs.length} passed`;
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
  console.log(`${name}: ${summary(Array.from({ length: RUNS }, () => dryRun(...flags)))}`);

for (const folder of process.argv.slice(2)) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
    (path) => basename(path) === "SKILL.md",
  );
  const runs = paths.map((path) => dryRun("--skill", join(folder, path)));
  console.log(`${folder}: ${summary(runs)}`);
  for (const [index, run] of runs.entries()) if (run.status !== 0) console.log(`  ${paths[index]}: ${run.message}`);
}
rmSync(home, { recursive: true });
