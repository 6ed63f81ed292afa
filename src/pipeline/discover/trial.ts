import { join } from "node:path";
import { CapReached } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { shellWord } from "../../core/shell.ts";
import type { Workspace } from "../../core/workspace.ts";
import { datasetFolder, saveDataset } from "../../datasets/store.ts";
import type { Budget } from "../../models/budget.ts";
import type { Models } from "../../models/chat.ts";
import { modelIds } from "../../models/settings.ts";
import { counted } from "../../reports/format.ts";
import type { IntentRecord } from "../../reports/intent-record.ts";
import type { RunRecord } from "../../reports/run-record.ts";
import type { Fault } from "../../skills/skill.ts";
import { gateFaults } from "../candidate-checks.ts";
import { compareSides } from "../compare.ts";
import { planSides } from "../compare-plan.ts";
import type { RunSettings } from "../options.ts";
import { namesOf } from "../plan.ts";
import type { RunContext } from "../tracker.ts";
import type { Draft } from "./drafter.ts";
import type { Evidence } from "./evidence.ts";
import { writeTasks } from "./tasks.ts";

/** One kind's share of a discovery. `models` spend from `budget`. */
export interface Desk {
  settings: RunSettings;
  workspace: Workspace;
  context: RunContext;
  budget: Budget;
  models: Models;
  startedAt: Date;
}

export interface Trial {
  draft: Draft;
  job: string;
  evidence: Evidence;
  times: number;
}

function intentOf({ draft, evidence, times }: Trial): IntentRecord {
  const shown = counted(evidence.shown.length, "request");
  return {
    name: "innovate",
    signals: ["repeated_request"],
    why: `one kind of request came up ${counted(times, "time")}, and no skill served it`,
    approach: [`the draft is written from ${shown} and your corrections of their answers`],
    scope: draft.adds ? "one section at the end of the skill" : "one new skill",
    validation: [
      "the criteria and the invented tasks come from the same requests, and never from the draft",
      "invented tasks do not say how you like the answer, so part of a gain is in not having to say it",
      ...(draft.adds ? ["the skill's other requests are not tested, nor whether it is picked for these"] : []),
    ],
    stop: ["the one draft has been tested"],
    reproduction: null,
    ordinary: null,
  };
}

/** A draft that breaks a constraint gets no tasks, and is not paid for further. */
function invalid({ skill, text, files }: Draft, faults: Fault[], { settings }: Desk): Omit<RunRecord, Own> {
  return {
    skill,
    evolvedText: text,
    evolvedFiles: files,
    verdict: "invalid",
    seed: settings.seed,
    goal: undefined,
    optimizer: "none",
    runner: settings.agent ?? "chat",
    models: namesOf({ models: modelIds(settings), settings }),
    dataset: { source: "sessiondb", path: "", sizes: { train: 0, val: 0, holdout: 0 }, private: true, judged: true },
    search: { rounds: 0, stopped: "there was none", cutByCap: false, trainScore: null },
    kept: [],
    rejected: [],
    baselineFaults: [],
    faults,
    holdout: null,
    searchRollouts: [],
    trace: [],
    notices: [],
  };
}

async function tested({ draft, job, evidence }: Trial, desk: Desk): Promise<Omit<RunRecord, Own>> {
  const { settings, workspace, context, budget, models } = desk;
  const { skill, text, files, adds } = draft;
  const { tasks: count, seed } = settings;
  context.emit({ type: "stage", stage: "dataset", detail: "writing tasks from your requests" });
  const splits = await writeTasks(models.writer, { job, evidence, count, seed, emit: context.emit });
  const datasetPath = join(datasetFolder(workspace, skill, "synthetic"), `discovery-${digest(job).slice(0, 6)}`);
  await saveDataset(datasetPath, splits, { private: true });

  const left = {
    maxCost: settings.maxCost - budget.consumed.cost,
    maxCalls: settings.maxCalls - budget.consumed.calls,
  };
  const sides = {
    a: { label: "before", home: skill, text: adds ? skill.text : null },
    b: { label: "the draft", home: skill, text, files },
  };
  const plan = await planSides(skill, sides, { ...settings, ...left, evalSource: "golden", datasetPath });
  const record = await compareSides({ ...plan, settings: { ...plan.settings, evalSource: "sessiondb" } }, context);
  const { holdout, notices } = record;
  if (!holdout || (holdout.cutByCap && holdout.pairs.length < 2)) {
    throw new CapReached("The cap left no room to test the draft.", {
      hint: "Raise --max-cost or --max-calls and run it again; what was paid for is kept.",
    });
  }
  // Discovery does not come back to a draft, so the way on is a comparison.
  const further = `The cap left tasks out. To finish the test, give this folder's evolved.md to: evolve-skill compare ${adds ? shellWord(skill.path) : "none"} evolved.md --dataset-path ${shellWord(datasetPath)}`;
  return {
    ...record,
    compared: undefined,
    holdout: { ...holdout, cutByCap: false },
    notices: [...notices, ...(holdout.cutByCap ? [further] : [])],
  };
}

/** What is the same whether or not the draft was tested. */
type Own = "intent" | "startedAt" | "seconds" | "usage";

/** The free checks, the user's gate, and then the comparison with what there was before. */
export async function tryDraft(trial: Trial, desk: Desk): Promise<RunRecord> {
  const { draft } = trial;
  const { settings, context, budget, startedAt } = desk;
  let { faults } = draft;
  if (faults.length === 0 && settings.gateCommand) {
    context.emit({ type: "stage", stage: "gate", detail: "running your check on a copy" });
    faults = await gateFaults(draft.skill, draft, settings, context.signal);
  }
  const record = faults.length > 0 ? invalid(draft, faults, desk) : await tested(trial, desk);
  return {
    ...record,
    ...(draft.adds
      ? { draft: "section" }
      : { draft: "skill", skill: { ...draft.skill, text: "" }, baselineFaults: [] }),
    intent: intentOf(trial),
    usage: { used: budget.used, paid: budget.paid },
    startedAt,
    seconds: (Date.now() - startedAt.getTime()) / 1000,
  };
}
