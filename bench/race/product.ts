import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SPLIT_NAMES, type Splits } from "../../src/core/task.ts";
import { splitFile } from "../../src/datasets/task-files.ts";
import type { Budget } from "../../src/models/budget.ts";
import type { Model, Role } from "../../src/models/chat.ts";
import type { Connection } from "../../src/models/connect.ts";
import type { EvolveOptions } from "../../src/pipeline/options.ts";
import { planEvolve } from "../../src/pipeline/plan.ts";
import { carryOut } from "../../src/pipeline/run.ts";
import { type Entrant, forEachRole, NOTHING, type Spend } from "./course.ts";
import { Meter } from "./meter.ts";

function connectionThrough(meter: Meter): Connection {
  let first: Promise<unknown> | undefined;
  const model =
    (role: Role, budget: Budget): Model =>
    async (request) => {
      // The product's transport lets one call succeed before others start, and that wait counts.
      if (first) await first;
      const { key, reply } = meter.call(role, request);
      first ??= reply.catch(() => {});
      await budget.replay(key, (await reply).usage);
      return reply;
    };
  return {
    prices: forEachRole(() => null),
    models: (budget) => forEachRole((role) => model(role, budget)),
    close: async () => {},
  };
}

function writeSplits(folder: string, splits: Splits): string {
  mkdirSync(folder);
  for (const name of SPLIT_NAMES)
    writeFileSync(splitFile(folder, name), splits[name].map((task) => JSON.stringify(task)).join("\n"));
  return folder;
}

/** The product's whole run. It has one result, which arrives when validation ends. */
export function product(options: EvolveOptions = {}): Entrant {
  return async (course) => {
    const workspace = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
    try {
      const datasetPath = writeSplits(join(workspace, "tasks"), course.splits);
      const { skillPath: skill, seed, concurrency } = course;
      const plan = await planEvolve({
        ...course.options,
        ...options,
        skill,
        datasetPath,
        workspace,
        seed,
        concurrency,
      });
      const meter = new Meter(course);
      let beforeHoldout: Spend | undefined;
      const { evolved, verdict } = await carryOut(plan, {
        connection: connectionThrough(meter),
        signal: new AbortController().signal,
        emit: (event) => {
          if (event.type === "stage" && event.stage === "holdout") beforeHoldout ??= meter.spent;
        },
      });
      const [search, all] = [beforeHoldout ?? meter.spent, meter.spent];
      return {
        // Even a text that the holdout went on to reject: the rivals' results get no such second look.
        points: [
          { ...NOTHING, text: plan.skill.text },
          { ...search, text: readFileSync(evolved, "utf8") },
        ],
        search,
        holdout: {
          tokens: all.tokens - search.tokens,
          calls: all.calls - search.calls,
          dollars: all.dollars - search.dollars,
          seconds: all.seconds - search.seconds,
        },
        verdict,
      };
    } finally {
      rmSync(workspace, { recursive: true });
    }
  };
}
