import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { runCommand } from "../support/command.ts";
import { project, SKILL, SKILL_PATH } from "../support/project.ts";

const GENOME = ["--optimizer", "genome"];
const read = (path) => readFileSync(path, "utf8");
const sections = (text) => text.match(/\(genome g\w+\)/g) ?? [];
const generationsIn = (journal) =>
  journal
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === "generation");
const helpedBy = (habit) => (request) => (habit.test(request.system) ? "A note. DONE" : "A note.");

describe("--optimizer genome", () => {
  it("finds the habit that helps with no proposer, repeats for free, and hands its genome to advise", async () => {
    const { evolve, requests, home } = await project(helpedBy(/Check every requirement/));
    const { json } = await evolve(...GENOME);
    const evolved = read(json.evolved);
    expect([json.verdict, evolved.startsWith(SKILL), sections(evolved).length]).toEqual(["improved", true, 1]);
    expect(new Set(requests.map(({ model }) => model))).toEqual(new Set(["answerer"]));
    // One full pass for ten genomes would be 120 answers.
    expect(requests.filter(({ system }) => sections(system).length > 0).length).toBeLessThan(90);

    const paid = requests.length;
    const advice = async () => (await runCommand(home, ["advise", "notes", "--json"])).json.genome;
    const offered = await advice();
    expect(offered.advice.join(" ")).toContain("Check every requirement");
    await runCommand(home, ["record", "notes", "success"]);
    expect(read((await evolve(...GENOME)).json.evolved)).toBe(evolved);
    expect(requests.length).toBe(paid);
  });

  it("writes in the skill's language, and replaces its section in a later run that goes on from the population", async () => {
    const skill =
      "---\nname: notes\ndescription: 寫筆記。\n---\n\n# 筆記\n\n請為這個問題寫一則簡短的筆記。\n".replaceAll(
        "\n",
        "\r\n",
      );
    let habit = /再核對一次/;
    const {
      evolve,
      home,
      read: readHome,
    } = await project((request) => helpedBy(habit)(request), { [SKILL_PATH]: skill });
    const first = read((await evolve(...GENOME)).json.evolved);
    writeFileSync(join(home, SKILL_PATH), `${first}- 這是後來加的規則。\r\n`);
    habit = first.includes("只給結果") ? /附上理由和細節/ : /只給結果/;
    const second = read((await evolve(...GENOME, "--seed", "1")).json.evolved);

    expect(sections(second)).toHaveLength(1);
    expect(second).toMatch(habit);
    expect([second.startsWith(skill), second.endsWith("- 這是後來加的規則。\r\n")]).toEqual([true, true]);
    expect(second).not.toMatch(/(?<!\r)\n/);
    const [before, after] = generationsIn(readHome("evolution/journal.jsonl"));
    expect(after.generation).toBeGreaterThan(before.generation);
  });

  it("changes nothing when no genome helps, after a stuck generation", async () => {
    const { evolve } = await project(() => "A note.");
    const { json } = await evolve(...GENOME, "--iterations", "9");
    expect([json.verdict, json.iterations]).toEqual(["unchanged", 3]);
  });

  it("races fewer genomes under a tight cap, and still ends in a verdict", async () => {
    const { evolve, requests } = await project(helpedBy(/Check every requirement/));
    const { json } = await evolve(...GENOME, "--max-calls", "50");
    expect(json.verdict).toBe("improved");
    expect(requests.length).toBeLessThanOrEqual(50);
  });

  it("pays for nothing when the section cannot fit", async () => {
    const { evolve, requests } = await project(() => "A note.", { [SKILL_PATH]: SKILL + "Be kind.\n".repeat(2000) });
    const { json, stderr } = await evolve(...GENOME);
    expect([json.verdict, requests.length]).toEqual(["unchanged", 0]);
    expect(stderr).toContain("No genome can be written into this skill");
  });
});
