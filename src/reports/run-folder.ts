import { chmod, mkdir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { redactDeep } from "../core/secrets.ts";
import { makePrivateFolder, saveFile, saveJson } from "../core/storage.ts";
import { folderName, type Workspace } from "../core/workspace.ts";
import { type Attempt, isScored, type Rollout, versionKey } from "../scoring/evaluate.ts";
import { fileChanges, modeOfNew } from "../skills/patch.ts";
import { patchFor } from "./changed-files.ts";
import { timestamp } from "./format.ts";
import { metricsOf } from "./metrics.ts";
import { isFailed, type RunRecord } from "./run-record.ts";
import { runReport } from "./run-report.ts";

export interface RunFiles {
  folder: string;
  report: string;
  /** The same report as a page for a browser. */
  page: string;
  evolved: string;
  patch: string;
  /** The folder in which `git apply` takes the patch. */
  apply_in: string;
}

/** Creating the folder is what claims its name, so two runs in one second never share one. */
export async function claimFolder(parent: string, name: string, mode: number): Promise<string> {
  await mkdir(parent, { recursive: true });
  for (let clash = 1; ; clash++) {
    const folder = join(parent, clash === 1 ? name : `${name}_${clash}`);
    try {
      await mkdir(folder, { mode });
      return folder;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}

function gradedLine(split: string, version: string, rollout: Rollout): string {
  const outcome = isScored(rollout)
    ? { score: rollout.score, answer: rollout.answer.text, tool_calls: rollout.answer.steps, grades: rollout.grades }
    : { score: null, unscored: rollout.reason };
  return `${JSON.stringify(redactDeep({ split, version, task: rollout.task.id, task_input: rollout.task.task_input, ...outcome }))}\n`;
}

function gradedOutputs({ skill, evolvedText, evolvedFiles, searchRollouts, holdout }: RunRecord): string {
  const names = new Map([
    [versionKey({ skillText: evolvedText, files: evolvedFiles }), "evolved"],
    [versionKey({ skillText: skill.text }), "baseline"],
  ]);
  const versionOf = (attempt: Attempt): string =>
    names.get(versionKey(attempt)) ?? `trial-${versionKey(attempt).slice(0, 6)}`;
  const { baseline = [], candidate = [], noSkill = [] } = holdout?.arms ?? {};
  return [
    ...searchRollouts.map(({ attempt, rollout }) =>
      gradedLine(attempt.sample.replace(/\/.*/, ""), versionOf(attempt), rollout),
    ),
    ...Object.entries({ baseline, evolved: candidate, "no-skill": noSkill }).flatMap(([version, arm]) =>
      arm.map((rollout) => gradedLine("holdout", version, rollout)),
    ),
  ].join("");
}

/** Both versions of each other file that changed, laid out as in the skill, so that copying one folder adopts them. */
async function saveChangedFiles(folder: string, evolvedName: string, record: RunRecord): Promise<void> {
  for (const { path, before, after } of fileChanges(record.skill, record.evolvedFiles)) {
    const live = await stat(join(dirname(record.skill.path), path)).catch(() => undefined);
    for (const [version, text] of [
      ["baseline", before],
      [evolvedName, after],
    ] as const) {
      if (text === undefined) continue;
      const copy = join(folder, "files", version, path);
      await saveFile(copy, text);
      await chmod(copy, live?.mode ?? modeOfNew(text));
    }
  }
}

/** The evolved file is written last, so a folder that has one is complete. */
export async function writeRunFolder(workspace: Workspace, record: RunRecord): Promise<RunFiles> {
  const isPrivate = record.dataset.private;
  const parent = join(workspace.output, folderName(record.skill.name));
  const folder = await claimFolder(parent, timestamp(record.startedAt), isPrivate ? 0o700 : 0o777);
  if (isPrivate) await makePrivateFolder(folder);
  const { patch, applyIn } = patchFor(record);
  const { runPage } = await import("./html/run-page.ts");
  const evolvedName = isFailed(record.verdict) ? "evolved_FAILED" : "evolved";
  const files = {
    folder,
    report: join(folder, "report.md"),
    page: join(folder, "report.html"),
    evolved: join(folder, `${evolvedName}.md`),
    patch: join(folder, "diff.patch"),
    apply_in: applyIn,
  };
  await Promise.all([
    saveFile(join(folder, "baseline.md"), record.skill.text),
    !record.compared && saveChangedFiles(folder, evolvedName, record),
    saveFile(files.patch, patch),
    saveFile(files.report, runReport(record, patch)),
    saveFile(files.page, runPage(record, patch)),
    saveFile(join(folder, "graded.jsonl"), gradedOutputs(record)),
    saveJson(join(folder, "metrics.json"), metricsOf(record)),
  ]);
  await saveFile(files.evolved, record.evolvedText);
  return files;
}
