import { expect, it } from "vitest";
import { runCommand } from "./support/command.ts";
import { tempFolder } from "./support/folders.ts";

it("gives every command examples, whose flags it has", async () => {
  const home = tempFolder({});
  const helpOf = async (...name) => (await runCommand(home, [...name, "--help"])).stdout;
  const main = await helpOf();
  const names = [...main.matchAll(/^ {2}([a-z]+) \[options\]/gm)].map(([, name]) => name);
  expect(names.length).toBeGreaterThan(10);
  for (const help of [main, ...(await Promise.all(names.map((name) => helpOf(name))))]) {
    const [options, examples] = help.split("\nExamples:\n");
    expect(examples, options).toContain("  evolve-skill ");
    const typed = examples.match(/^ {2}evolve-skill .*?(?= {2}|$)/gm).join(" ");
    for (const flag of typed.match(/--[a-z-]+/g) ?? []) expect(options).toContain(flag);
  }
});
