import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../core/errors.ts";
import { digest } from "../core/hash.ts";
import { readCached } from "../core/json.ts";
import { makePrivateFolder, saveFile, saveJson } from "../core/storage.ts";
import { SPLIT_NAMES, type Splits } from "../core/task.ts";
import { folderName, type Workspace } from "../core/workspace.ts";
import type { Skill } from "../skills/skill.ts";
import type { Dataset, Pinned } from "./dataset.ts";
import { hasSplitFiles, readSplitFolder, splitFile } from "./task-files.ts";

/** Kept beside the splits: digests of what we wrote, to tell it from the user's work, and whether the save ended. */
const RECEIPT = ".written.json";
const receiptSchema = z.object({ complete: z.boolean(), digests: z.array(z.string()) });
type Receipt = z.infer<typeof receiptSchema>;

export function datasetFolder(workspace: Workspace, skill: Skill, source: "synthetic" | "sessiondb"): string {
  const folder = join(workspace.datasets, skill.datasetName ?? folderName(skill.name));
  return source === "sessiondb" ? join(folder, "sessiondb") : folder;
}

/** The saved tasks with any edits of the user's; undefined if there are none, or their save was interrupted. */
export async function loadSaved(folder: string, pinned: Pinned): Promise<Dataset | undefined> {
  if (!hasSplitFiles(folder) || !readReceipt(folder).complete) return undefined;
  return readSplitFolder(folder, pinned);
}

/** Replaces only files that are still as we wrote them. Until the last step, `loadSaved` sees no dataset. */
export async function saveDataset(folder: string, splits: Splits, options: { private: boolean }): Promise<void> {
  const files = SPLIT_NAMES.map((name) => ({
    path: splitFile(folder, name),
    content: splits[name].map((task) => `${JSON.stringify(task)}\n`).join(""),
  }));
  const ours = readReceipt(folder).digests;
  for (const { path } of files) {
    if (existsSync(path) && !ours.includes(digest(await readFile(path, "utf8")))) {
      throw new UsageError(`${path} holds your own tasks or edits, so it was not replaced`, {
        hint: `To have new tasks written, move train.jsonl, val.jsonl and holdout.jsonl out of ${folder}.`,
      });
    }
  }

  if (options.private) await makePrivateFolder(folder);
  const digests = files.map(({ content }) => digest(content));
  await saveJson(join(folder, RECEIPT), { complete: false, digests: [...ours, ...digests] } satisfies Receipt);
  for (const { path, content } of files) await saveFile(path, content);
  await saveJson(join(folder, RECEIPT), { complete: true, digests } satisfies Receipt);
}

/** With no readable receipt, every file counts as the user's. */
function readReceipt(folder: string): Receipt {
  return receiptSchema.safeParse(readCached(join(folder, RECEIPT))).data ?? { complete: true, digests: [] };
}
