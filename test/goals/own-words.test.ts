import { expect, test } from "vitest";
import { planEvolve } from "../../src/pipeline/plan.ts";
import { inProcess } from "../support/in-process.ts";
import { DONE_CHECK, jsonl, obedient, project, tasksWith } from "../support/project.ts";

test("the plan says when saved criteria stand in for a goal", async () => {
  const saved = ["train", "val", "holdout"].map((name, at) => [
    `datasets/skills/notes/${name}.jsonl`,
    jsonl(tasksWith([DONE_CHECK]).slice(10 * at, 10 * at + 10)),
  ]);
  const { home } = await project(obedient(), Object.fromEntries(saved));
  const notices = (...flags: string[]) =>
    inProcess(home, async (options) => (await planEvolve(options)).notices, ["--skill", "notes", ...flags]);
  const goal = ["--goal", "never name a price"];
  expect(await notices(...goal)).toEqual([expect.stringContaining("saved tasks keep their criteria")]);
  expect(await notices(...goal, "--eval-source", "synthetic", "--dataset-path", "new")).toEqual([]);
  expect(await notices()).toEqual([]);
});
