import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { expect, it } from "vitest";

const LAYERS =
  "index.ts cli pipeline optimizers datasets health memory reports scoring models sessions skills core".split(" ");
const depthOf = (path) => LAYERS.indexOf(path.split(sep)[0]);
const sources = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".ts"));
const read = (path) => readFileSync(join("src", path), "utf8");

it("imports only down the layers", () => {
  const imports = sources.flatMap((path) =>
    [...read(path).matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)].map(([, target]) => [
      path,
      join(dirname(path), target),
    ]),
  );
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(([from, to]) => depthOf(from) < 0 || depthOf(to) < depthOf(from))).toEqual([]);
});

it("prints and exits only in the command line", () => {
  const prints = /\bconsole\.\w+\(|process\.(?:exit\(|std(?:out|err)\.write)/;
  expect(sources.filter((path) => !path.startsWith("cli") && prints.test(read(path)))).toEqual([]);
});
