import { CallFailed } from "../../core/errors.ts";
import type { ScriptRepair } from "../../reports/changed-files.ts";
import type { GateResult } from "../../scoring/gate.ts";
import { isScript } from "../../skills/editable.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit, SkillFiles } from "../../skills/skill.ts";
import type { Search } from "../search.ts";
import { proposeRepair, type RepairBrief } from "./propose.ts";

const ATTEMPTS = 3;

export interface RepairJob extends Pick<Search, "skill" | "seed" | "proposer" | "faultsOf" | "emit"> {
  /** The scripts that may change. */
  scripts: SkillFiles;
  /** Runs the user's check on a copy with these files; nothing when it passes. */
  check(files: SkillFiles): Promise<GateResult | undefined>;
}

/** What is wrong with a set of edits. Code that breaks a constraint is never run. */
async function whyNot({ skill, scripts, faultsOf, check }: RepairJob, edits: Edit[]): Promise<string | undefined> {
  const { text, files, failed } = applyEdits({ ...skill, editable: scripts }, edits);
  if (text !== skill.text || !Object.keys(files).every(isScript)) return "Only the scripts shown may change.";
  const why = failed[0]?.why ?? faultsOf(text, files)[0]?.message;
  if (why) return why;
  const failure = await check(files);
  return failure && `The check still fails:\n${failure.output}`;
}

/** An edit stays only if the check fails without it, which also exposes a check that failed by chance. */
async function neededEdits(job: RepairJob, edits: Edit[]): Promise<Edit[]> {
  let needed = edits;
  for (const edit of edits) {
    const others = needed.filter((other) => other !== edit);
    if ((await whyNot(job, others)) === undefined) needed = others;
  }
  return needed;
}

/** Edits to the scripts that turn the user's failing check into a passing one. No score is asked: the check decides. */
export async function repairScripts(job: RepairJob): Promise<ScriptRepair | undefined> {
  const { skill, scripts, seed, proposer, emit } = job;
  const failure = await job.check({});
  if (!failure) return undefined;

  emit({ type: "stage", stage: "gate", detail: "your check fails on the skill as it is; repairing its scripts" });
  const { command, output } = failure;
  const failed: RepairBrief["failed"] = [];
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const brief = { scripts, command, output, failed, sample: `${seed}/scripts/${attempt}` };
    const proposed = await proposeRepair(proposer, brief).catch((error: unknown) => {
      if (error instanceof CallFailed) return undefined;
      throw error;
    });
    if (!proposed) continue;
    if (proposed.length === 0) break;
    const why = await whyNot(job, proposed);
    if (why !== undefined) {
      failed.push({ edits: proposed, why });
      continue;
    }
    const edits = await neededEdits(job, proposed);
    if (edits.length > 0) return { command, output, edits, files: applyEdits(skill, edits).files };
    emit({ type: "notice", message: "Your check failed and then passed on the same files, so no script was changed." });
    return undefined;
  }
  emit({ type: "notice", message: "Your check fails on the skill as it is, and no edit to its scripts made it pass." });
  return undefined;
}
