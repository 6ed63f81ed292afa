// The product against its rivals on real models. Start serve.ts first. A run that is already in --out is not run again.
import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import { wholeNumber } from "../../src/cli/run-flags.ts";
import { saveFile, saveJson } from "../../src/core/storage.ts";
import { closePeers } from "../race/python.ts";
import { figureOf } from "./figure.ts";
import { ENTRANTS, race } from "./race.ts";
import { type Heat, type NamedRun, tablesOf } from "./tables.ts";
import { TRACKS } from "./tracks.ts";

const { skill, optimizer, seed, baseUrl, out } = new Command("npm run bench:real --")
  .addOption(
    new Option("--skill <names...>", "only these skills").choices(Object.keys(TRACKS)).default(Object.keys(TRACKS)),
  )
  .addOption(
    new Option("--optimizer <names...>", "only these optimizers")
      .choices(Object.keys(ENTRANTS))
      .default(Object.keys(ENTRANTS)),
  )
  .option("--seed <numbers...>", "each chooses a split and its draws", ["1000", "1001", "1002"])
  .option("--base-url <url>", "where serve.ts listens", "http://127.0.0.1:8770/background/v1")
  .option("--out <folder>", "where the replies, runs, tables and figure go", join(tmpdir(), "evolve-skill-real"))
  .parse()
  .opts();

const server = { url: baseUrl, cacheFolder: join(out, "replies") };
const seeds: number[] = seed.map(wholeNumber(0));
const fileOf = (id: string, name: string, seed: number): string => join(out, "runs", `${id}.${name}.${seed}.json`);

for (const seed of seeds) {
  for (const id of skill) {
    for (const name of optimizer.filter((each) => !existsSync(fileOf(id, each, seed)))) {
      console.error(`${id}, seed ${seed}: ${name}`);
      await saveJson(fileOf(id, name, seed), await race(server, id, name, seed));
    }
  }
}
closePeers();

const finished = (id: string, name: string): NamedRun[] =>
  seeds
    .filter((seed) => existsSync(fileOf(id, name, seed)))
    .map((seed) => ({ name, seed, ...JSON.parse(readFileSync(fileOf(id, name, seed), "utf8")) }));
const heats: Heat[] = Object.entries(TRACKS)
  .map(([id, { title }]) => ({ title, runs: Object.keys(ENTRANTS).flatMap((name) => finished(id, name)) }))
  .filter(({ runs }) => runs.length > 0);
const tables = tablesOf(heats);
await saveFile(join(out, "tables.md"), tables);
await saveFile(join(out, "real.svg"), figureOf(heats));
console.log(tables);
