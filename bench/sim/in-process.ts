import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { estimateTokens } from "../../src/core/tokens.ts";
import type { Budget } from "../../src/models/budget.ts";
import type { ChatRequest, Model } from "../../src/models/chat.ts";
import type { Connection } from "../../src/models/connect.ts";
import type { EvolveOptions } from "../../src/pipeline/options.ts";
import { planEvolve } from "../../src/pipeline/plan.ts";
import { carryOut } from "../../src/pipeline/run.ts";
import { forEachRole } from "../race/course.ts";
import { type Prompt, reply } from "./roles.ts";
import { chance, type World } from "./world.ts";

export type Play = (world: World, prompt: Prompt, draw: unknown, onHoldout?: boolean) => string;

/** The product's whole run on a simulated world, with function calls in place of HTTP so that thousands of runs are quick. */
export async function simulateRun(world: World, options: EvolveOptions = {}, play: Play = reply) {
  const workspace = mkdtempSync(join(tmpdir(), "evolve-skill-bench-"));
  const search = { tokens: 0, answers: 0 };
  const seen = new Set<string>();
  const model =
    (budget: Budget): Model =>
    async (request: ChatRequest) => {
      const key = String(chance(request));
      const [system, user] = [request.messages[0].content, request.messages.at(-1).content];
      const onHoldout = request.sample.includes("holdout");
      const text = play(world, { system, user, fields: request.schema?.properties }, key, onHoldout);
      const usage = {
        calls: 1,
        promptTokens: estimateTokens(system + user),
        completionTokens: estimateTokens(text),
        cost: 0,
      };
      await budget.replay(key, usage);
      if (!seen.has(key) && !onHoldout) {
        search.tokens += usage.promptTokens + usage.completionTokens;
        search.answers += Number(!request.schema);
      }
      seen.add(key);
      return { text, toolCalls: [], usage };
    };
  const connection: Connection = {
    prices: forEachRole(() => null),
    models: (budget) => forEachRole(() => model(budget)),
    close: async () => {},
  };
  try {
    const [skill, datasetPath] = [join(workspace, "SKILL.md"), join(workspace, "tasks.jsonl")];
    writeFileSync(skill, world.skill());
    writeFileSync(
      datasetPath,
      world
        .tasks(60)
        .map((task) => JSON.stringify(task))
        .join("\n"),
    );
    const plan = await planEvolve({ skill, datasetPath, workspace, seed: world.seed, ...options });
    const result = await carryOut(plan, { connection, signal: new AbortController().signal, emit: () => {} });
    return { result, search, text: readFileSync(result.evolved, "utf8") };
  } finally {
    rmSync(workspace, { recursive: true });
  }
}
