import { expect, test } from "vitest";
import { planEvolve } from "../../src/pipeline/plan.ts";
import { inProcess } from "../support/in-process.ts";
import { obedient, project, SKILL, SKILL_PATH } from "../support/project.ts";

const FULL = `${SKILL}${"Name the day and the place.\n".repeat(600)}`;
const BLOCK = `\n## Worked examples (evolve-skill)\n\n<example>\n\n${"An old answer. ".repeat(20)}\n</example>\n`;

const optimizerFor = (home: string, ...flags: string[]) =>
  inProcess(home, async (options) => (await planEvolve(options)).settings.optimizer, ["--skill", "notes", ...flags]);

test("mipro is refused, for free, on a skill that may not grow", async () => {
  const { evolve, requests } = await project(obedient(), { [SKILL_PATH]: FULL });
  const { code, stdout } = await evolve("--optimizer", "mipro");
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stdout).toContain("may grow by 0 characters");
});

test("its own earlier examples are room enough", async () => {
  const { home } = await project(obedient(), { [SKILL_PATH]: FULL + BLOCK });
  expect(await optimizerFor(home, "--optimizer", "mipro")).toBe("mipro");
});

test("an exploration of such a skill takes no optimizer that only adds", async () => {
  const { home, evolve } = await project(
    ({ model }) => (model === "proposer" ? { json: { edits: [], newSkill: "" } } : "A note."),
    {
      [SKILL_PATH]: FULL,
    },
  );
  for (const optimizer of ["edits", "gepa"]) await evolve("--optimizer", optimizer, "--iterations", "1");
  expect(await optimizerFor(home, "--intent", "explore")).toBe("edits");
});
