import { join, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { digest } from "../../core/hash.ts";
import { readCached } from "../../core/json.ts";
import { makePrivateFolder, saveJson } from "../../core/storage.ts";
import type { Workspace } from "../../core/workspace.ts";
import { datasetFolder } from "../../datasets/store.ts";
import type { Thresholds } from "../../health/thresholds.ts";
import type { JournalEvent } from "../../memory/journal-events.ts";
import { modelIds } from "../../models/settings.ts";
import { OPTIMIZERS, type OptimizerName } from "../../optimizers/registry.ts";
import type { Reason } from "../../reports/intent-record.ts";
import { hasRoomToAdd } from "../../skills/rules/size.ts";
import type { Skill } from "../../skills/skill.ts";
import { isNamedGoal } from "../goals/names.ts";
import { DEFAULTS, type EvolveOptions, type RunSettings, withDefaults } from "../options.ts";
import { type Grounds, reasonForRun, requestedIn } from "./choose.ts";
import { recordedFindings } from "./signals.ts";
import { foundNoFailure, type Tries, triesOn } from "./tries.ts";

/** A reason, with all that it changes in a run. It is plain JSON, since a run saves it at its first start. */
export interface Intent extends Reason {
  /** Equal for commands that repeat one another. */
  key: string;
  /** Settings that the user left open. */
  sets: Pick<EvolveOptions, "optimizer" | "goal">;
  /** The folder, among the skill's datasets, of tasks that are written for this intent. */
  newTasks?: string;
  /** For an exploration: the skill's TODOs and stale parts. */
  looseEnds?: string[];
  /** For a repair: the only criteria that show its failure. */
  targets?: string[];
}

interface Situation {
  skill: Skill;
  /** The config file's thresholds hold for a single run too. */
  options: EvolveOptions & { thresholds?: Partial<Thresholds> };
  workspace: Workspace;
  journal: JournalEvent[];
}

const ONLY_ADD: OptimizerName[] = ["mipro", "genome"];

const fileOf = ({ cache }: Workspace, key: string): string => join(cache, "intents", `${key}.json`);

function refuseClash({ intent = "optimize", goal }: RunSettings): void {
  if (intent === "optimize" || !isNamedGoal(goal)) return;
  throw new UsageError(`The goal ${goal} is a way to optimize, so it does not go with the intent ${intent}.`, {
    hint: "Leave out --intent or --goal.",
  });
}

function leastTried({ gainless }: Tries, skill: Skill): OptimizerName {
  const tried = gainless.length > 0 ? gainless.map(({ optimizer }) => optimizer) : [DEFAULTS.optimizer];
  const times = (name: string): number => tried.filter((each) => each === name).length;
  const able = (Object.keys(OPTIMIZERS) as OptimizerName[]).filter(
    (name) => hasRoomToAdd(skill) || !ONLY_ADD.includes(name),
  );
  return able.reduce((best, name) => (times(name) < times(best) ? name : best));
}

async function intentOf(reason: Reason, signals: Grounds, situation: Situation, key: string): Promise<Intent> {
  const { skill, options } = situation;
  const { evalSource, datasetPath, seed, goal: given } = withDefaults(options);
  // Tasks that the user named or that come from conversations are never swapped for others.
  const mayWrite = evalSource === "synthetic" && !datasetPath;

  if (reason.name === "innovate") {
    // A request is the user's own words, which leave the machine only when conversations may.
    const goal = given ?? (evalSource === "sessiondb" ? requestedIn(signals.findings) || undefined : undefined);
    const newTasks = goal && mayWrite ? `innovate-${digest(goal).slice(0, 6)}` : undefined;
    return { ...reason, key, sets: { goal }, newTasks };
  }
  if (reason.name !== "explore") return { ...reason, key, sets: {} };
  const { gainless } = signals.tries;
  const showedNothing = gainless.length > 0 && gainless.every(foundNoFailure);
  const newTasks = showedNothing && mayWrite ? `explore-${seed}` : undefined;
  const optimizer = options.optimizer || newTasks ? undefined : leastTried(signals.tries, skill);
  const { looseEnds } = await import("./loose-ends.ts");
  return { ...reason, key, sets: { optimizer }, newTasks, looseEnds: await looseEnds(skill, Date.now()) };
}

/**
 * The intent that this command had when it first ran, or else the one that the journal calls for now. An audit, which
 * has read more than the journal, gives its own reason.
 */
export async function planIntent(
  situation: Situation,
  audits?: Reason,
): Promise<{ intent: Intent; settings: RunSettings; notices: string[] }> {
  const { skill, options, workspace, journal } = situation;
  const asked = withDefaults(options);
  refuseClash(asked);
  const { seed, goal, iterations, evalSource, datasetPath, agent } = asked;
  const command = [options.optimizer, seed, goal, iterations, evalSource, datasetPath && resolve(datasetPath), agent];
  const key = digest(skill.name, skill.text, modelIds(asked), command, audits ?? options.intent);

  const now = Date.now();
  const findings = audits ? [] : await recordedFindings(skill, { workspace, journal, now }, options.thresholds);
  const signals = { findings, tries: triesOn(skill, journal, now) };
  const reason = audits ?? reasonForRun(signals, asked);
  const saved: Partial<{ intent: Intent }> = readCached(fileOf(workspace, key));
  const intent = saved.intent ?? (await intentOf(reason, signals, situation, key));
  const outdated = `This command has run before and keeps its intent, so that it is not paid for again. The journal now calls for ${reason.name}: pass --intent ${reason.name}, or a new --seed.`;
  const folder = intent.newTasks && join(datasetFolder(workspace, skill, "synthetic"), intent.newTasks);
  const set = Object.entries({ ...intent.sets, datasetPath: folder }).filter(([, value]) => value !== undefined);
  return {
    intent,
    settings: withDefaults({ ...options, evalSource, ...Object.fromEntries(set) }),
    notices: intent.name === reason.name ? [] : [outdated],
  };
}

/** Keeps the intent for every repeat of its command, whatever the journal holds by then. */
export async function fixIntent({ intent, workspace }: { intent: Intent; workspace: Workspace }): Promise<void> {
  await makePrivateFolder(workspace.cache);
  await saveJson(fileOf(workspace, intent.key), { intent });
}
