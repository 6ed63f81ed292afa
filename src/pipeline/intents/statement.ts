import { basename } from "node:path";
import { sizesOf } from "../../datasets/task-plan.ts";
import { LOCAL_MODEL } from "../../models/settings.ts";
import { counted } from "../../reports/format.ts";
import { checksOrdinary, type IntentStatement, NOT_REPRODUCED } from "../../reports/intent-record.ts";
import { runsScripts } from "../../scoring/agents/presets.ts";
import { sizeLimit } from "../../skills/constraints.ts";
import { isScript } from "../../skills/editable.ts";
import type { Skill } from "../../skills/skill.ts";
import type { Plan } from "../plan.ts";

const when = (holds: unknown, sentence: string): string[] => (holds ? [sentence] : []);

/** `genome` has no proposer, and the embedded model writes its edits from one failed criterion at a time. */
const takesBrief = ({ settings: { optimizer }, models }: Plan): boolean =>
  optimizer !== "genome" && !(optimizer === "edits" && models.optimizer === LOCAL_MODEL);

function exploring(plan: Plan): string[] {
  const { sets, newTasks, looseEnds = [] } = plan.intent;
  const { optimizer } = plan.settings;
  const kept = newTasks ? optimizer : `your optimizer, ${optimizer}`;
  const reader = takesBrief(plan) ? "show the proposer" : "leave to you";
  return [
    ...when(newTasks, "use new tasks, since the earlier ones showed no failure"),
    sets.optimizer ? `search with ${optimizer} instead, since you chose no --optimizer` : `search with ${kept}`,
    ...when(takesBrief(plan), "ask the proposer to rethink the skill's steps, where a run usually patches them"),
    looseEnds.length > 0
      ? `${reader} what looks stale or unfinished: ${looseEnds.join("; ")}`
      : "no TODO or stale section was found",
  ];
}

function innovating(plan: Plan): string[] {
  const { goal } = plan.settings;
  const unnamed =
    "name the capability with --goal; a feature request's words are sent only with --eval-source sessiondb";
  return [
    ...when(takesBrief(plan), `ask the proposer to add ${goal ? `this: ${goal}` : "what the failing tasks need"}`),
    plan.intent.newTasks
      ? "use tasks that are written for the capability"
      : "the tasks have to show that it is missing",
    ...when(!goal, unnamed),
  ];
}

const scriptsOf = ({ editable = {} }: Skill): string[] => Object.keys(editable).filter(isScript);

function scopeOf({ skill, settings }: Plan): string {
  const scripts = scriptsOf(skill).length;
  return [
    `the body of ${basename(skill.path)}, which may grow by ${counted(sizeLimit(skill) - skill.text.length, "character")}`,
    ...when(skill.editable && settings.optimizer === "edits", "its Markdown files under references/"),
    ...when(scripts, `${counted(scripts, "file")} under scripts/`),
  ].join("; ");
}

/** What the plan's intent means for its run. */
export function statementOf(plan: Plan): IntentStatement {
  const { intent, settings, tasks } = plan;
  const { name, signals, why } = intent;
  const holdout = plan.goal.design(Number.POSITIVE_INFINITY, sizesOf(tasks).holdout).tasks;
  const rounds = settings.iterations ? `has had ${counted(settings.iterations, "round")}` : "has had its last round";
  const gateAlone = scriptsOf(plan.skill).length > 0 && !runsScripts(settings.agent);
  const approaches = {
    repair: ["first reproduce the failure with the skill as it is, on training tasks"],
    optimize: [],
    innovate: innovating(plan),
    explore: exploring(plan),
  };
  return {
    name,
    signals,
    why,
    approach: approaches[name],
    scope: plan.goal.scope ?? scopeOf(plan),
    validation: [
      "the constraints",
      ...when(settings.gateCommand, "your --gate-command"),
      ...when(settings.runTests, "the repository's tests"),
      `a paired test on up to ${counted(holdout, "holdout task")}${gateAlone ? ", unless only scripts change" : ""}`,
      ...when(checksOrdinary(intent), "no harm to what the skill already does right on them"),
    ],
    stop: [
      ...when(name === "repair", NOT_REPRODUCED),
      `the search has nothing left to try or ${rounds}`,
      "the rest of the cap is needed for the holdout",
    ],
  };
}
