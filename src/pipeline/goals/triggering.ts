import { join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { estimateTokens } from "../../core/tokens.ts";
import { datasetFolder } from "../../datasets/store.ts";
import type { TaskPlan } from "../../datasets/task-plan.ts";
import { loadTriggerTests, planTriggerTasks } from "../../datasets/triggering/plan.ts";
import { counted } from "../../reports/format.ts";
import { triggerAccount } from "../../reports/goals/triggering.ts";
import { pickRunner } from "../../scoring/pick-runner.ts";
import { descriptionFaults, withDescription } from "../../skills/description.ts";
import { HERMES_SHOWS, isHiddenFromModel, type Library, libraryOf, listingOf } from "../../skills/library.ts";
import type { Skill } from "../../skills/skill.ts";
import type { RunSettings } from "../options.ts";
import type { TaskContext } from "../task-source.ts";
import type { Goal } from "./goal.ts";
import { qualityGoal } from "./quality.ts";

const SEARCH_PICKS = 320;

function refuseUnsuited(skill: Skill, { agent, runner, evalSource }: RunSettings): void {
  const refuse = (problem: string, hint: string): never => {
    throw new UsageError(`The goal triggering ${problem}.`, { hint });
  };
  if (skill.kind === "file") refuse("is for skills: no model picks a prompt file", "Name a skill with --skill.");
  if (descriptionFaults(skill, withDescription(skill, "A description")).length > 0)
    refuse(`needs valid frontmatter, which ${skill.path} lacks`, "Give it a name and a description between --- lines.");
  if (isHiddenFromModel(skill))
    refuse(
      `cannot help ${skill.name}, which no model may pick`,
      "Remove disable-model-invocation from its frontmatter.",
    );
  if (agent || runner)
    refuse("asks the eval model to pick a skill, and runs no agent", `Leave out ${agent ? "--agent" : "your runner"}.`);
  if (evalSource === "sessiondb")
    refuse(
      "does not take its requests from conversations",
      "Pass --eval-source synthetic, or your own with --dataset-path.",
    );
}

function libraryNotice({ skill, others }: Library): string {
  if (others.length === 0)
    return "No other skill was found for its host, so the model picks this skill or none. --skills-dir names a library.";
  const cut = skill.host === "hermes" ? `, each cut at ${HERMES_SHOWS} characters as Hermes cuts it` : "";
  return `The model is sent the descriptions of ${counted(others.length + 1, "skill")}${cut}. Writing requests also sends the opening of the nearest few.`;
}

function tasksFor(library: Library, { skill, workspace, settings, pinned, splitSeed }: TaskContext): Promise<TaskPlan> {
  const { datasetPath, seed } = settings;
  if (settings.evalSource === "golden")
    return loadTriggerTests(skill, datasetPath, { ...settings, seed: splitSeed ?? seed, pinned });
  const path = datasetPath ?? join(datasetFolder(workspace, skill, "synthetic"), "triggering");
  return planTriggerTasks(library, path, {
    count: settings.tasks,
    renew: settings.refreshTasks === "always",
    seed,
    pinned,
  });
}

/** A description under which the skill is picked for its own requests, and not for its neighbours'. */
export async function triggeringGoal(skill: Skill, settings: RunSettings): Promise<Goal> {
  refuseUnsuited(skill, settings);
  const library = await libraryOf(skill, settings);
  const quality = qualityGoal(skill, settings);
  return {
    ...quality,
    scope: "the description, and nothing else",
    async planTasks(context) {
      const tasks = await tasksFor(library, context);
      return { ...tasks, notices: [libraryNotice(library), ...tasks.notices] };
    },
    standIn: {
      runner: (model) => pickRunner(library, model),
      promptTokens: 120 + 6 * library.others.length + estimateTokens(listingOf(skill.host, [skill, ...library.others])),
      answerTokens: 12,
    },
    optimize: async (search) =>
      (await import("../../optimizers/triggering/optimizer.ts")).optimizeDescription(search, library),
    searchAnswers: (trainTasks) => Math.min(SEARCH_PICKS, 7 * trainTasks),
    constraints(tasks) {
      const usual = quality.constraints(tasks);
      // The description's own rules take the place of the one that freezes the frontmatter.
      return (text) => [...descriptionFaults(skill, text), ...usual(text).filter(({ rule }) => rule !== "frontmatter")];
    },
    design: (affordable, holdoutTasks) => ({ ...quality.design(affordable, holdoutTasks), noSkill: false }),
    account: (record) => triggerAccount(record, library),
  };
}
