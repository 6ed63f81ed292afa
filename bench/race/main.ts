// The product against its rivals in simulated worlds. docs/benchmark.md has the method.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import { wholeNumber } from "../../src/cli/run-flags.ts";
import { WORLDS } from "../sim/worlds.ts";
import type { Entrant } from "./course.ts";
import { RIVALS } from "./entrants.ts";
import { figureOf, PLOTTED } from "./figure.ts";
import type { Axis, Field } from "./level.ts";
import { product } from "./product.ts";
import { openTrack, type Run } from "./simulated.ts";
import { DEFAULT, type Heat, hasHeadroom, isRaced, tablesOf } from "./tables.ts";

/** A rate of 5% cannot be told from none in 20 runs. */
const SEEDS_FOR_FALSE_GAINS = 5;
/** A shortened run is there for its search, so it gets the least holdout that the product accepts. */
const LEAST_HOLDOUT = 2;

const SHORTENED = Object.fromEntries(
  [1, 2, 3, 4, 6].map((iterations) => [`${DEFAULT}-${iterations}`, product({ iterations })]),
);
const OTHERS: Record<string, Entrant> = { mipro: product({ optimizer: "mipro" }) };
const NAMES = Object.keys({ [DEFAULT]: 0, ...OTHERS, ...RIVALS });

const options = new Command("npm run bench --")
  .addOption(new Option("--world <names...>", "only these worlds").choices(Object.keys(WORLDS)))
  .addOption(new Option("--optimizer <names...>", "only these optimizers").choices(NAMES))
  .option("--seeds <count>", "runs for each world and optimizer", wholeNumber(2), 20)
  .option("--first-seed <number>", "seeds below 1000 are for tuning", wholeNumber(0), 1000)
  .option("--out <folder>", "where the runs, tables and figures go", join(tmpdir(), "evolve-skill-race"))
  .option("--reuse <names...>", "read these optimizers' runs from --out where it has them")
  .parse()
  .opts();
const { world: worlds = Object.keys(WORLDS), optimizer: chosen = NAMES, reuse = [], firstSeed, out } = options;

const track = await openTrack();
mkdirSync(join(out, "runs"), { recursive: true });

async function runsOf(id: string, name: string, entrant: Entrant, optimizer: string): Promise<Run[]> {
  const seeds = options.seeds * (name === DEFAULT && !hasHeadroom({ id }) ? SEEDS_FOR_FALSE_GAINS : 1);
  const file = join(out, "runs", `${id}.${name}.${firstSeed}+${seeds}.json`);
  if (reuse.includes(optimizer) && existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));
  console.error(`${id}: ${name}`);
  const runs: Run[] = [];
  for (let seed = firstSeed; runs.length < seeds; seed++)
    runs.push(await track.run(entrant, id, seed, name in SHORTENED ? LEAST_HOLDOUT : undefined));
  writeFileSync(file, JSON.stringify(runs));
  return runs;
}

async function fieldOf(id: string, entrants: Record<string, Entrant>): Promise<Field> {
  const field: Field = {};
  for (const [name, entrant] of Object.entries(entrants)) {
    const optimizer = name in SHORTENED ? DEFAULT : name;
    if (chosen.includes(optimizer)) field[name] = await runsOf(id, name, entrant, optimizer);
  }
  return field;
}

const heats: Heat[] = [];
for (const id of worlds) {
  heats.push({
    id,
    ours: await fieldOf(id, { [DEFAULT]: product(), ...(hasHeadroom({ id }) && SHORTENED) }),
    // mipro refuses a skill that may not grow.
    others: id === "large" ? {} : await fieldOf(id, OTHERS),
    rivals: await fieldOf(id, RIVALS),
  });
}
track.close();

const tables = tablesOf(heats);
writeFileSync(join(out, "results.md"), tables);
console.log(tables);
const raced = heats.filter(isRaced);
if (raced.length > 0)
  for (const axis of Object.keys(PLOTTED) as Axis[])
    writeFileSync(join(out, `simulated-${axis}.svg`), figureOf(raced, axis));
console.error(`Saved in ${out}`);
