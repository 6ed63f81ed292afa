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
import { type Heat, tablesOf } from "./tables.ts";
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
  .option("--seed <number>", "chooses the split and the draws", wholeNumber(0), 1000)
  .option("--base-url <url>", "where serve.ts listens", "http://127.0.0.1:8770/background/v1")
  .option("--out <folder>", "where the replies, runs, tables and figure go", join(tmpdir(), "evolve-skill-real"))
  .parse()
  .opts();

const server = { url: baseUrl, cacheFolder: join(out, "replies") };
const fileOf = (id: string, name: string): string => join(out, "runs", `${id}.${name}.${seed}.json`);

for (const id of skill) {
  for (const name of optimizer.filter((each) => !existsSync(fileOf(id, each)))) {
    console.error(`${id}: ${name}`);
    await saveJson(fileOf(id, name), await race(server, id, name, seed));
  }
}
closePeers();

const heats: Heat[] = Object.entries(TRACKS)
  .map(([id, { title }]) => {
    const names = Object.keys(ENTRANTS).filter((name) => existsSync(fileOf(id, name)));
    return { title, runs: names.map((name) => ({ name, ...JSON.parse(readFileSync(fileOf(id, name), "utf8")) })) };
  })
  .filter(({ runs }) => runs.length > 0);
const tables = tablesOf(heats);
await saveFile(join(out, "tables.md"), tables);
await saveFile(join(out, "real.svg"), figureOf(heats));
console.log(tables);
