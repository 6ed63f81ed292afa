import { UsageError } from "../core/errors.ts";
import { digest } from "../core/hash.ts";
import { redact } from "../core/secrets.ts";
import { type Workspace, workspaceAt } from "../core/workspace.ts";
import { claimedWhenBuilt, placeTasks } from "../datasets/owner.ts";
import { sizesOf, type TaskPlan } from "../datasets/task-plan.ts";
import { candidatesJudged, pinnedTasks, testsOf } from "../memory/history.ts";
import { readJournal } from "../memory/journal.ts";
import type { JournalEvent, TestEvent } from "../memory/journal-events.ts";
import type { Role } from "../models/chat.ts";
import { knownPrices } from "../models/prices.ts";
import { LOCAL_MODEL, modelIds, modelNames } from "../models/settings.ts";
import type { Reason } from "../reports/intent-record.ts";
import type { PlanSummary } from "../reports/plan-summary.ts";
import { baselineFaults, refuseCredentials } from "../skills/constraints.ts";
import { unreadableReferences } from "../skills/files.ts";
import { findSkill } from "../skills/find.ts";
import { loadPromptFile } from "../skills/load.ts";
import type { Fault, Skill, SkillFiles } from "../skills/skill.ts";
import { type Estimate, estimateRun, shapeOf } from "./estimate.ts";
import type { Goal, Outlook } from "./goals/goal.ts";
import { isNamedGoal } from "./goals/names.ts";
import { goalOf } from "./goals/registry.ts";
import { type Intent, planIntent } from "./intents/intent.ts";
import { statementOf } from "./intents/statement.ts";
import type { EvolveOptions, RunSettings } from "./options.ts";
import { openFolder, scriptNotices } from "./skill-folder.ts";

const FEWEST = { train: 2, holdout: 2 };

/** One of the two things that a comparison tests. */
export interface Side {
  label: string;
  /** The skill whose other files it has. */
  home: Skill;
  /** Null for no skill. */
  text: string | null;
  /** Files that it has besides those, as a draft may. */
  files?: SkillFiles;
  /** Answers for this side in place of the eval model. */
  model?: string;
}

export type Sides = Record<"a" | "b", Side>;

/** What a run will do. Making it needs no key and no network, and costs nothing. */
export interface Plan {
  skill: Skill;
  workspace: Workspace;
  settings: RunSettings;
  intent: Intent;
  goal: Goal;
  models: Record<Role, string>;
  tasks: TaskPlan;
  journal: JournalEvent[];
  /** The skill's earlier runs and comparisons, oldest first. */
  tests: TestEvent[];
  /** Set when two given versions are compared, and there is no search. */
  sides?: Sides;
  baselineFaults: Fault[];
  estimate: Estimate;
  outlook: Outlook;
  notices: string[];
}

/** The models as reports and the journal name them. */
export function namesOf({ models, settings }: Pick<Plan, "models" | "settings">): Record<Role, string> {
  const { runner, scorer } = settings;
  return { ...modelNames(models), ...(runner && { eval: "your runner" }), ...(scorer && { judge: "your scorer" }) };
}

function findTarget(options: EvolveOptions): Promise<Skill> {
  if (options.skill !== undefined && options.file === undefined) return findSkill(options.skill, options);
  if (options.file !== undefined && options.skill === undefined) return loadPromptFile(options.file);
  throw new UsageError("Name one thing to evolve.", {
    hint: "Pass --skill NAME, --file PATH or --audit-all; --help has examples.",
  });
}

export function refuseTooFewTasks(tasks: TaskPlan): void {
  const { train, val, holdout } = sizesOf(tasks);
  if (train >= FEWEST.train && holdout >= FEWEST.holdout) return;
  const problem = `Too few tasks in ${tasks.path}: ${train} to train on, ${val} to validate and ${holdout} held out.`;
  throw new UsageError([problem, ...tasks.notices].join("\n"), {
    hint: "Proving a gain takes at least 15 different tasks, and 60 is better. Add some, or use --eval-source synthetic.",
  });
}

async function checkCommands(skill: Skill, settings: RunSettings): Promise<void> {
  if (settings.gateCommand || settings.runTests)
    (await import("../scoring/gate.ts")).checkGateSettings(skill, settings);
  if (settings.agent) (await import("../scoring/command-runner.ts")).checkAgent(settings.agent);
}

/** What the user would otherwise learn only after waiting or paying. */
function warnings(skill: Skill, tasks: TaskPlan, settings: RunSettings): string[] {
  const { toolTokens, judgedCriteria } = shapeOf(tasks);
  const writingCalls = "workload" in tasks ? tasks.workload.calls : 0;
  return [
    writingCalls >= settings.maxCalls &&
      `Writing the tasks alone takes about ${writingCalls} calls. Raise --max-calls, or lower --tasks.`,
    judgedCriteria > 0 &&
      !settings.scorer &&
      modelIds(settings).judge === LOCAL_MODEL &&
      "These tasks need a judge, and the embedded model is too weak to pass the judge's self-test. Use tasks with code checks, or another --judge-model.",
    settings.agent &&
      toolTokens > 0 &&
      "Your agent uses its own tools, so the tasks' recorded tool results are not served.",
    skill.ownedByHost && `Its host owns this skill (${skill.ownedByHost}), so merge into a copy of your own.`,
  ].flatMap((warning) => warning || []);
}

/** The score follows the criteria, so a goal that they do not ask for cannot win. */
function goalNotices({ goal, evalSource, datasetPath }: RunSettings, tasks: TaskPlan): string[] {
  if (!goal || isNamedGoal(goal) || evalSource !== "synthetic" || datasetPath || !("splits" in tasks)) return [];
  return [
    "The saved tasks keep their criteria. Unless they were written for this goal, add a criterion for it, or have new tasks written with --eval-source synthetic --dataset-path NEW_FOLDER.",
  ];
}

export async function planFor(found: Skill, given: EvolveOptions, reason?: Reason): Promise<Plan> {
  const options = { ...given, goal: given.goal && redact(given.goal) };
  const workspace = workspaceAt(options.workspace);
  const journal = await readJournal(workspace);
  const place = placeTasks(found, workspace, journal);
  const placed = { ...found, datasetName: place.datasetName };
  const { intent, settings, notices } = await planIntent({ skill: placed, options, workspace, journal }, reason);
  const skill = await openFolder({ skill: placed, workspace, settings, intent });
  refuseCredentials(skill);
  if (settings.optimizer === "mipro") (await import("../optimizers/mipro/room.ts")).refuseFullSkill(skill);
  await checkCommands(skill, settings);
  const tests = testsOf(journal, skill);
  // A later seed must not move the tasks that a run left unused, or repeating that run would pay.
  const splitSeed = tests.find(({ source }) => source === "golden")?.seed;
  const goal = await goalOf(skill, settings);
  const planned = await goal.planTasks({ skill, workspace, settings, pinned: pinnedTasks(tests), splitSeed });
  const tasks = claimedWhenBuilt(planned, skill, workspace);
  refuseTooFewTasks(tasks);

  const holdout = goal.design(Number.POSITIVE_INFINITY, sizesOf(tasks).holdout);
  const models = modelIds(settings);
  const trial = { baseline: digest(skill.text), seed: settings.seed, evalModel: namesOf({ models, settings }).eval };
  const comparisons = 1 + ("splits" in tasks ? candidatesJudged(tests, tasks.splits.holdout, trial) : 0);
  const outlook = goal.outlook(holdout, shapeOf(tasks).criteria, comparisons);
  return {
    skill,
    workspace,
    settings,
    intent,
    goal,
    models,
    tasks,
    journal,
    tests,
    baselineFaults: baselineFaults(skill),
    estimate: estimateRun({ skill, tasks, settings, goal }, await knownPrices(settings, workspace.cache)),
    outlook,
    notices: [
      ...notices,
      ...(options.datasetPath || settings.evalSource !== "synthetic" ? [] : place.notices),
      ...tasks.notices,
      ...(reason ? [] : goalNotices(settings, tasks)),
      ...(await unreadableReferences(skill)),
      ...scriptNotices({ skill, workspace, settings, intent }),
      ...(outlook.provable ? [] : [outlook.statement]),
      ...warnings(skill, tasks, settings),
    ],
  };
}

export async function planEvolve(options: EvolveOptions): Promise<Plan> {
  return planFor(await findTarget(options), options);
}

export function summaryOf(plan: Plan): PlanSummary {
  const { skill, settings, tasks, estimate } = plan;
  return {
    dry_run: true,
    skill_name: skill.name,
    skill_path: skill.path,
    intent: plan.sides ? null : statementOf(plan),
    optimizer: plan.sides ? "none" : settings.optimizer,
    models: plan.models,
    tasks: { source: settings.evalSource, path: tasks.path, ready: "splits" in tasks, ...sizesOf(tasks) },
    goal: settings.goal ?? "quality",
    provable: plan.outlook.provable,
    detectable_gain: plan.outlook.detectableGain,
    estimate: { cost_usd: estimate.cost, calls: estimate.calls, tokens: estimate.tokens, over_cap: estimate.overCap },
    cap: { cost_usd: settings.maxCost, calls: settings.maxCalls },
    faults: plan.baselineFaults,
    notices: plan.notices,
  };
}
