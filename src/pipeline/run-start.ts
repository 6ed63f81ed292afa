import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { digest } from "../core/hash.ts";
import { makePrivateFolder, saveJson } from "../core/storage.ts";
import type { Splits } from "../core/task.ts";
import type { RunEvent } from "../memory/journal-events.ts";
import type { Spend } from "./allowance.ts";
import type { Plan } from "./plan.ts";

const savedStart = z.object({
  earlierRuns: z.number(),
  datasetSpend: z.object({ calls: z.number(), cost: z.number().nullable() }),
});

export interface RunStart {
  key: string;
  /** The runs that the journal held when this run was first started. */
  history: RunEvent[];
  /** What its dataset cost then, which stays counted against the cap. */
  datasetSpend: Spend;
}

/** Fixes what a run starts from, so that resuming or repeating it takes the same decisions and pays for none again. */
export async function fixStart(plan: Plan, splits: Splits, datasetSpend: Spend): Promise<RunStart> {
  const { optimizer, iterations, seed, goal, agent, baseUrl, maxAnswerTokens } = plan.settings;
  const key = digest(plan.skill.name, plan.skill.text, splits, plan.models, {
    optimizer,
    iterations,
    seed,
    goal,
    agent,
    baseUrl,
    maxAnswerTokens,
  });
  const path = join(plan.workspace.cache, "starts", `${key}.json`);
  const saved = await readFile(path, "utf8")
    .then((text) => savedStart.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (saved) return { key, history: plan.history.slice(0, saved.earlierRuns), datasetSpend: saved.datasetSpend };

  const first = plan.history.findIndex((run) => run.key === key);
  const history = first < 0 ? plan.history : plan.history.slice(0, first);
  await makePrivateFolder(plan.workspace.cache);
  await saveJson(path, { earlierRuns: history.length, datasetSpend });
  return { key, history, datasetSpend };
}
