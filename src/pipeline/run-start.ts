import { join } from "node:path";
import { digest } from "../core/hash.ts";
import { readCached } from "../core/json.ts";
import { makePrivateFolder, saveJson } from "../core/storage.ts";
import type { Splits } from "../core/task.ts";
import { claimTasks } from "../datasets/owner.ts";
import type { Spend } from "./allowance.ts";
import { namesOf, type Plan } from "./plan.ts";
import { type RunMemory, recall } from "./run-memory.ts";

export interface RunStart {
  key: string;
  /** What the journal held for this run when it was first started. */
  memory: RunMemory;
  /** What its dataset cost then, which stays counted against the cap. */
  datasetSpend: Spend;
}

/** Fixes what a run starts from, so that resuming or repeating it takes the same decisions and pays for none again. */
export async function fixStart(plan: Plan, splits: Splits, datasetSpend: Spend): Promise<RunStart> {
  const { skill, journal, workspace } = plan;
  const { optimizer, iterations, seed, goal, agent, baseUrl, maxAnswerTokens, evalSource } = plan.settings;
  if (evalSource !== "golden") claimTasks(plan.tasks.path, skill, workspace);
  const key = digest(skill.name, skill.text, skill.editable, splits, namesOf(plan), {
    intent: plan.sides ? "compare" : plan.intent.name,
    optimizer,
    iterations,
    seed,
    goal,
    agent,
    baseUrl,
    maxAnswerTokens,
  });
  const path = join(workspace.cache, "starts", `${key}.json`);
  const saved: Partial<RunStart> = readCached(path);
  if (saved.memory && saved.datasetSpend) return { key, memory: saved.memory, datasetSpend: saved.datasetSpend };

  const first = journal.findIndex((event) => event.type === "run" && event.key === key);
  const start = {
    key,
    memory: await recall(plan, first < 0 ? journal : journal.slice(0, first), splits),
    datasetSpend,
  };
  await makePrivateFolder(workspace.cache);
  await saveJson(path, start);
  return start;
}
