// How often each named goal ends "improved" when the truth is known. Usage: npx tsx bench/goals.ts [runs] [first seed]
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { seededRandom } from "../src/core/random.ts";
import type { Budget } from "../src/models/budget.ts";
import type { Model } from "../src/models/chat.ts";
import { planEvolve } from "../src/pipeline/plan.ts";
import { carryOut } from "../src/pipeline/run.ts";
import { cautiousInterval, QUALITY_MARGIN } from "../src/scoring/saving.ts";
import { mean, pairedInterval } from "../src/scoring/statistics.ts";
import { bloatedWorld, type GoalWorld, SKILL_PATH, slowWorld, triggerWorld, usageOf } from "./goals/worlds.ts";
import { chance } from "./sim/world.ts";

const runs = Number(process.argv[2] ?? 40);
/** The searches were tuned on seeds below the default. */
const firstSeed = Number(process.argv[3] ?? 1000);
const TRIALS = 2000;

const forEachRole = <T>(value: T) => ({ optimizer: value, eval: value, judge: value, writer: value });

async function run(goal: string, world: GoalWorld, seed: number) {
  const workspace = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
  const model =
    (budget: Budget): Model =>
    async (request) => {
      const reply = world.play(request);
      const usage = usageOf(request, reply);
      await budget.replay(String(chance(request)), usage);
      return { text: "", toolCalls: [], ...reply, usage };
    };
  try {
    for (const [path, text] of Object.entries({ ...world.files, "tasks.json": JSON.stringify(world.tasks) })) {
      mkdirSync(dirname(join(workspace, path)), { recursive: true });
      writeFileSync(join(workspace, path), text);
    }
    const [datasetPath, skillsDirs] = [join(workspace, "tasks.json"), [join(workspace, ".hermes", "skills")]];
    const plan = await planEvolve({ skill: "house", skillsDirs, datasetPath, workspace, goal, seed });
    const models = (budget: Budget) => forEachRole(model(budget));
    const connection = { prices: forEachRole(null), models, close: async () => {} };
    const result = await carryOut(plan, { connection, signal: new AbortController().signal, emit: () => {} });
    const folder = join(result.folder, "files", result.verdict === "regressed" ? "evolved_FAILED" : "evolved");
    const files = result.changed_files.map((path) => [path, readFileSync(join(folder, path), "utf8")]);
    const after = world.trueScore(readFileSync(result.evolved, "utf8"), Object.fromEntries(files));
    const answers = readFileSync(join(result.folder, "graded.jsonl"), "utf8").split("\n").length - 1;
    return { ...result, answers, change: after - world.trueScore(world.files[SKILL_PATH], {}) };
  } finally {
    rmSync(workspace, { recursive: true });
  }
}

const USUAL = { stated: 0.9, harmRate: 0.2, hiddenLoss: 0, useless: false };
const [TOKENS, TIME] = ["improve_token_efficiency", "reduce_timeout"];
const CASES: [goal: string, name: string, world: typeof bloatedWorld, settings: Partial<typeof USUAL>][] = [
  [TOKENS, "bloated", bloatedWorld, {}],
  [TOKENS, "bloated, noisy answers (0.7)", bloatedWorld, { stated: 0.7 }],
  [TOKENS, "any change loses 0.05", bloatedWorld, { harmRate: 0, hiddenLoss: 0.05 }],
  [TOKENS, "nothing saves", bloatedWorld, { harmRate: 0, useless: true }],
  [TIME, "slow", slowWorld, {}],
  [TIME, "any change loses 0.05", slowWorld, { harmRate: 0, hiddenLoss: 0.05 }],
  [TIME, "nothing saves", slowWorld, { harmRate: 0, useless: true }],
  ["triggering", "topics after character 57", triggerWorld, {}],
  ["triggering", "no proposal helps", triggerWorld, { useless: true }],
];

const figure = (values: number[], digits: number) => mean(values)?.toFixed(digits) ?? "-";

console.log(`Whole runs at default settings, ${runs} each`);
console.log("goal | world | improved, unproven, unchanged, regressed | saving | true change of score | answers");
for (const [goal, name, world, settings] of CASES) {
  const results = [];
  for (let seed = firstSeed; seed < firstSeed + runs; seed++)
    results.push(await run(goal, world(seed, { ...USUAL, ...settings }), seed));
  const verdicts = ["improved", "unproven", "unchanged", "regressed"].map(
    (wanted) => results.filter(({ verdict }) => verdict === wanted).length,
  );
  const savings = results.flatMap((result) => result.goal_figures?.saving ?? []);
  const [changes, answers] = [results.map(({ change }) => change), results.map((result) => result.answers)];
  console.log(
    [goal, name, verdicts.join(", "), figure(savings, 2), figure(changes, 3), figure(answers, 0)].join(" | "),
  );
}

const random = seededRandom(firstSeed);
const score = (rate: number, grades: number) =>
  Array.from({ length: grades }, random).filter((draw) => draw < rate).length / grades;
/** One task's difference, and what its interval must lie above. Two answers an arm are twice the grades. */
const DIFFERENCES: [name: string, draw: (repeats: number) => number, bar: number][] = [
  ["no loss, 5 criteria at 0.9", (repeats) => score(0.9, 5 * repeats) - score(0.9, 5 * repeats), -QUALITY_MARGIN],
  ["no loss, 5 criteria at 0.7", (repeats) => score(0.7, 5 * repeats) - score(0.7, 5 * repeats), -QUALITY_MARGIN],
  ["no loss, 1 criterion at 0.9", (repeats) => score(0.9, repeats) - score(0.9, repeats), -QUALITY_MARGIN],
  ["loses 0.05, 5 criteria", (repeats) => score(0.85, 5 * repeats) - score(0.9, 5 * repeats), -QUALITY_MARGIN],
  ["loses 0.05, 1 criterion", (repeats) => score(0.85, repeats) - score(0.9, repeats), -QUALITY_MARGIN],
  ["loses 0.05: one task in 20 fails outright", () => (random() < 0.05 ? -1 : 0), -QUALITY_MARGIN],
  ["saves nothing: noise", () => random() - random(), 0],
  ["saves nothing: 3% a task, and one in 34 costs double", () => (random() < 1 / 34 ? -0.99 : 0.03), 0],
];

console.log(`\nThe share of ${TRIALS} holdouts that pass one test (in brackets, by the usual paired interval)`);
for (const [name, draw, bar] of DIFFERENCES) {
  const cells = [24, 80, 120, 200].map((tasks) => {
    const holdouts = Array.from({ length: TRIALS }, () =>
      Array.from({ length: tasks }, () => draw(tasks > 120 ? 1 : 2)),
    );
    const [ours, usual] = [cautiousInterval, pairedInterval].map((interval) =>
      ((100 * holdouts.filter((differences) => interval(differences, 1).low > bar).length) / TRIALS).toFixed(1),
    );
    return `${tasks} tasks ${ours}% (${usual}%)`;
  });
  console.log([name, ...cells].join(" | "));
}
