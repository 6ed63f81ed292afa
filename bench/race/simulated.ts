import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diffLines } from "diff";
import { sum } from "../../src/scoring/statistics.ts";
import { latency, startServer } from "../sim/server.ts";
import { World } from "../sim/world.ts";
import { WORLDS } from "../sim/worlds.ts";
import type { Course, Entrant, Spend, Trace } from "./course.ts";
import { closePeers } from "./python.ts";
import { rival } from "./rival.ts";

/** A rival's budget, in graded answers of the baseline skill. */
const BUDGET_ANSWERS = 600;
/** The product's default for a hosted provider. */
const CONCURRENCY = 16;

/** What is true of a text, and what it cost to find. */
export interface Standing extends Spend {
  /** The share of the headroom. */
  gain: number;
  idleLines: number;
  /** Lines added and lines removed. */
  diffLines: number;
}

/** One optimizer's run on one seed of one world. */
export interface Run extends Omit<Trace, "points"> {
  points: Standing[];
}

const validateBaseline = rival(async ({ score, body, val }) => void (await score(val.map((task) => ({ body, task })))));

function measured(world: World, trace: Trace): Run {
  const points = trace.points.map(({ text, ...spend }) => ({
    ...spend,
    gain: world.headroomShare(text),
    idleLines: world.idleLines(text),
    diffLines: sum(diffLines(world.skill(), text).map((part) => (part.added || part.removed ? part.count : 0))),
  }));
  return { ...trace, points };
}

/** The simulated worlds as courses, behind one server. Runs go one at a time. */
export async function openTrack() {
  const server = await startServer();
  const folder = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
  const budgets = new Map<string, number>();

  function enter(id: string, seed: number, holdoutTasks: number): { world: World; course: Course } {
    const world = new World(WORLDS[id].settings, seed);
    const tasks = world.tasks(36 + holdoutTasks).map((task) => ({ ...task, source: "golden" }));
    const splits = { train: tasks.slice(0, 24), val: tasks.slice(24, 36), holdout: tasks.slice(36) };
    const skillPath = join(folder, "SKILL.md");
    writeFileSync(skillPath, world.skill());
    server.enter(world);
    const { models } = server;
    return {
      world,
      course: { skillPath, splits, seed, models, latency, concurrency: CONCURRENCY, budget: budgets.get(id) },
    };
  }

  async function budgetOf(id: string): Promise<number> {
    if (!budgets.has(id)) {
      const { course } = enter(id, 0, 0);
      const { search } = await validateBaseline(course);
      budgets.set(id, Math.round((BUDGET_ANSWERS * search.tokens) / course.splits.val.length));
    }
    return budgets.get(id);
  }

  return {
    async run(entrant: Entrant, id: string, seed: number, holdoutTasks = 24): Promise<Run> {
      await budgetOf(id);
      const { world, course } = enter(id, seed, holdoutTasks);
      const trace = await entrant(course);
      const counted = trace.search.tokens + (trace.holdout?.tokens ?? 0);
      if (counted !== server.billed())
        throw new Error(`Counted ${counted} tokens; the server billed ${server.billed()}.`);
      return measured(world, trace);
    },
    close(): void {
      closePeers();
      server.close();
      rmSync(folder, { recursive: true });
    },
  };
}
