import { appendFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import * as storage from "../../src/core/storage.ts";
import { workspaceAt } from "../../src/core/workspace.ts";
import { splitTasks } from "../../src/datasets/split.ts";
import { datasetFolder, loadSaved, saveDataset } from "../../src/datasets/store.ts";
import { tempFolder } from "../support/folders.ts";
import { jsonl, numberedTasks, skillIn } from "./support.ts";

const pinned = new Map();
const splitsOf = (count) => splitTasks(numberedTasks(count), { seed: 1, pinned });
const save = (folder, count) => saveDataset(folder, splitsOf(count), { private: false });

test("what was saved loads unchanged, and can be replaced while it is untouched", async () => {
  const folder = join(tempFolder(), "new");
  expect(await loadSaved(folder, pinned)).toBeUndefined();
  await save(folder, 10);
  await save(folder, 20);
  expect(await loadSaved(folder, pinned)).toEqual({ splits: splitsOf(20), path: folder, notices: [] });
});

test("the user's edit is used and never overwritten", async () => {
  const folder = tempFolder();
  await save(folder, 10);
  appendFileSync(join(folder, "val.jsonl"), jsonl([{ task_input: "Mine", criteria: ["Is kind"] }]));
  await expect(save(folder, 20)).rejects.toThrow("val.jsonl holds your own tasks");
  const { splits } = await loadSaved(folder, pinned);
  expect(splits.train).toEqual(splitsOf(10).train);
  expect(splits.val.at(-1).task_input).toBe("Mine");
});

test("a lone file of the user's stops both loading and saving", async () => {
  const folder = tempFolder({ "holdout.jsonl": "mine" });
  await expect(loadSaved(folder, pinned)).rejects.toThrow("lacks train.jsonl and val.jsonl");
  await expect(save(folder, 10)).rejects.toThrow("not replaced");
  expect(readdirSync(folder)).toEqual(["holdout.jsonl"]);
});

test("an interrupted save is no dataset, and the next one completes it", async () => {
  const folder = tempFolder();
  await save(folder, 10);
  const { saveFile } = storage;
  vi.spyOn(storage, "saveFile").mockImplementationOnce(saveFile).mockRejectedValueOnce(new Error("disk full"));
  await expect(save(folder, 20)).rejects.toThrow("disk full");
  expect(await loadSaved(folder, pinned)).toBeUndefined();
  await save(folder, 30);
  expect((await loadSaved(folder, pinned)).splits).toEqual(splitsOf(30));
});

test("mined tasks go to a private folder that git ignores", async () => {
  const root = tempFolder();
  const folder = datasetFolder(workspaceAt(root), skillIn(root), "sessiondb");
  expect(folder).toBe(join(root, "datasets/skills/triage/sessiondb"));
  await saveDataset(folder, splitsOf(10), { private: true });
  expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe("*\n");
  expect(statSync(folder).mode & 0o077).toBe(0);
});
