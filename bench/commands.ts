// Every command and the library, on a small home and on one ten times as large. Run `npm run build` first.
//
//   npx tsx bench/commands.ts [runs of each] [a pattern for the cases]
//
// The model answers at once, so the figures are the product's own. Each is the median of whole processes.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { startProvider } from "../test/support/provider.ts";
import { DAY, writeChat, writeFile } from "../test/support/usage.ts";
import { COMMAND, measure, medianOf } from "./measure.ts";
import { worldHandler } from "./sim/roles.ts";
import { chance, World, word } from "./sim/world.ts";

const [runs = "3", only = ""] = process.argv.slice(2);
const SMALL = { skills: 40, characters: 3000, conversations: 300, tasks: 60, earlierRuns: 100 };
const library = pathToFileURL(join(COMMAND, "../index.js")).href;
const words = (count: number, ...seed: unknown[]) =>
  Array.from({ length: count }, (_, at) => word(Math.floor(3000 * chance(seed, at)))).join(" ");
const jsonl = (lines: unknown[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

async function furnish(scale: number) {
  const home = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
  const world = new World({ padding: SMALL.characters * scale, fixRate: 0.8 }, 2000);
  const provider = await startProvider(worldHandler(world));
  provider.requests.push = () => 0;
  const times = (count: number) => Array.from({ length: count * scale }, (_, index) => index);

  writeFile(join(home, ".claude/skills/house-style/SKILL.md"), world.skill());
  for (const index of times(SMALL.skills)) {
    const folder = join(home, `.claude/skills/skill-${index}`);
    const text = `---\nname: skill-${index}\ndescription: ${words(12, index)}\n---\n\n${words(400, "body", index)}\n`;
    writeFile(join(folder, "SKILL.md"), text);
    if (index % 4 === 0) writeFile(join(folder, `scripts/run.${["py", "sh", "js"][index % 3]}`), "1\n");
  }
  for (const index of times(SMALL.conversations)) {
    const at = Date.now() - chance(index) * 6 * DAY;
    writeChat(home, { skill: `skill-${index % (SMALL.skills * scale)}`, at, request: words(12, "request", index) });
  }
  writeFile(join(home, "tasks.jsonl"), jsonl(world.tasks(SMALL.tasks * scale)));
  const genes = times(SMALL.earlierRuns).map((id) => ({
    type: "Gene",
    id: `g${id}`,
    strategy: [words(12, "gene", id)],
  }));
  writeFile(join(home, "genes.jsonl"), jsonl(genes));

  const models = ["--base-url", provider.url, "--model", "simulated"];
  const tasks = ["--dataset-path", "tasks.jsonl", ...models, "--max-calls", "5000"];
  await measure([COMMAND, "--skill", "house-style", ...tasks, "--workspace", "first"], home);
  const run = JSON.parse(readFileSync(join(home, "first/evolution/journal.jsonl"), "utf8").split("\n")[0]);
  const earlier = times(SMALL.earlierRuns).map((index) => ({
    ...run,
    key: `run-${index}`,
    skill: `skill-${index % (SMALL.skills * scale)}`,
    path: `~/.claude/skills/skill-${index % (SMALL.skills * scale)}/SKILL.md`,
    kept: run.kept.map((edit, at) => ({ ...edit, replace: words(12, "lesson", index, at) })),
  }));
  writeFile(join(home, "evolution/journal.jsonl"), jsonl(earlier));

  const options = { skill: "house-style", datasetPath: "tasks.jsonl", baseUrl: provider.url, model: "simulated" };
  const command = (...args: string[]) => [COMMAND, ...args];
  const call = (code: string) => ["--input-type=module", "-e", `await (await import("${library}")).${code}`];
  const evolving = ["--skill", "house-style", ...tasks, "--intent", "optimize"];
  const cases: Record<string, (seed: number) => string[]> = {
    "`--dry-run`": () => command(...evolving, "--dry-run"),
    "A run": (seed) => command(...evolving, "--seed", `${seed}`),
    "The same run again": () => command(...evolving),
    "`compare`": (seed) => command("compare", "none", "house-style", ...tasks, "--seed", `${seed}`),
    "`dataset`": (seed) =>
      command(
        "dataset",
        "--skill",
        "house-style",
        ...models,
        "--tasks",
        `${SMALL.tasks * scale}`,
        "--workspace",
        `w${seed}`,
      ),
    "`sessions`": () => command("sessions"),
    "`--audit-all --dry-run`": () => command("--audit-all", "--dry-run"),
    "`discover --dry-run`": () => command("discover", "--dry-run"),
    "`status`": () => command("status"),
    "`lessons`": () => command("lessons"),
    "`lessons --export`": (seed) => command("lessons", "--export", `export-${seed}`),
    "`lessons --import`": (seed) => command("lessons", "--import", "genes.jsonl", "--workspace", `w${seed}`),
    "`record`": () => command("record", "house-style", "success"),
    "`advise`": () => command("advise", "house-style"),
    "`doctor`": () => command("doctor", ...models),
    "`schedule`": () => command("schedule", "--dry-run"),
    "Library: `evolve`": (seed) =>
      call(`evolve(${JSON.stringify({ ...options, intent: "optimize", maxCalls: 5000, seed: 100 + seed })})`),
    "Library: `compare`": (seed) =>
      call(
        `compare(${JSON.stringify({ ...options, a: "none", b: options.skill, skill: undefined, maxCalls: 5000, seed: 100 + seed })})`,
      ),
    "Library: `audit`": () => call("audit({ dryRun: true })"),
    "`init`": () => command("init"),
  };
  return { home, cases, close: provider.close };
}

const homes = [await furnish(1), await furnish(10)];
console.log("| | Small: s | CPU s | MB | Ten times: s | CPU s | MB |\n|---|---|---|---|---|---|---|");
for (const name of Object.keys(homes[0].cases).filter((each) => new RegExp(only).test(each))) {
  const cells = [];
  for (const { home, cases } of homes) {
    const results = [];
    for (let seed = 0; seed < Number(runs); seed++) results.push(await measure(cases[name](seed), home));
    const failed = results.find(({ status }) => status !== 0);
    if (failed) throw new Error(`${name}: ${failed.message}`);
    const { seconds, cpuSeconds, megabytes } = medianOf(results);
    cells.push(seconds.toFixed(2), cpuSeconds.toFixed(2), megabytes.toFixed(0));
  }
  console.log(`| ${name} | ${cells.join(" | ")} |`);
}
for (const { home, close } of homes) {
  await close();
  rmSync(home, { recursive: true });
}
