// How often a run says "improved" when the true gain is known. Usage: npx tsx bench/verdicts.ts [runs] [words in a case's name]
import { pairedInterval } from "../src/scoring/statistics.ts";
import { type Play, simulateRun } from "./sim/in-process.ts";
import { attempt } from "./sim/proposer.ts";
import { reply } from "./sim/roles.ts";
import { chance, World, type WorldSettings } from "./sim/world.ts";

const runs = Number(process.argv[2] ?? 400);
/** The search was tuned on seeds below this. */
const FIRST_SEED = 1000;
const FOUR = { conventions: 4, perTask: 4, fixRate: 1, harmRate: 0 };

/** Joins each reply's edits into one, so that a single edit carries a gain that is spread over every criterion. */
const oneEdit: Play = (world, prompt, draw) => {
  if (!prompt.fields?.edits) return reply(world, prompt, draw);
  const replace = world.conventions.map((name) => attempt(world, "", name, draw).replace).join("\n");
  return JSON.stringify({ edits: [{ find: "", replace, fixes: world.conventions, reason: "All four are missed." }] });
};

/** The worst case for the verdict: any edit works wonders in the search, and does nothing on the holdout. */
const fooled: Play = (world, prompt, draw, onHoldout) => {
  if (prompt.fields || onHoldout) return reply(world, prompt, draw);
  const lacking = Number(prompt.system.includes("in mind"));
  return reply(new World({ ...world.settings, lacking }, world.seed), prompt, draw);
};

const CASES: [name: string, settings: Partial<WorldSettings>, play?: Play][] = [
  ["No gain: the judge is pure noise", { ...FOUR, known: 0, judgeNoise: 1 }],
  ["No gain: every proposal is useless", { ...FOUR, known: 0, lacking: 0.5, fixRate: 0 }],
  ["No gain: the search is always fooled", { ...FOUR, known: 0, lacking: 0.5, fixRate: 0 }, fooled],
  ["Gain 0.15: one of four criteria, 0.2 to 0.8", { ...FOUR, known: 3, lacking: 0.2, stated: 0.8 }],
  ["Gain 0.15: all four criteria, 0.5 to 0.65", { ...FOUR, known: 0, lacking: 0.5, stated: 0.65 }, oneEdit],
];

const share = (count: number, of: number) => `${count} of ${of} (${((100 * count) / of).toFixed(1)}%)`;

for (const [name, settings, play] of CASES.filter(([each]) => each.includes(process.argv[3] ?? ""))) {
  const verdicts: string[] = [];
  for (let run = 0; run < runs; run++)
    verdicts.push((await simulateRun(new World(settings, FIRST_SEED + run), {}, play)).result.verdict);
  const count = (...wanted: string[]) => verdicts.filter((verdict) => wanted.includes(verdict)).length;
  console.log(
    `${name}: improved in ${share(count("improved"), runs)}; reached the holdout in ${runs - count("unchanged")}`,
  );
}

// The holdout test by itself: 24 tasks, two answers an arm, four criteria.
const TRIALS = 10_000;
for (const gain of [0, 0.15]) {
  const score = (rate: number, ...draw: unknown[]) =>
    [0, 1, 2, 3, 4, 5, 6, 7].filter((grade) => chance(draw, grade) < rate).length / 8;
  const wins = Array.from({ length: TRIALS }, (_, trial) =>
    pairedInterval(
      Array.from({ length: 24 }, (_, task) => score(0.5 + gain, trial, task, "new") - score(0.5, trial, task, "old")),
    ),
  ).filter((interval) => (interval?.low ?? 0) > 0).length;
  console.log(`The holdout test alone, 0.5 to ${0.5 + gain}: improved in ${share(wins, TRIALS)}`);
}
