import { dirname } from "node:path";
import { runsScripts } from "../scoring/agents/presets.ts";
import { isScript } from "../skills/editable.ts";
import { creationPatch, fileChanges, hunksOf, makePatch, type Patch } from "../skills/patch.ts";
import type { Edit, SkillFiles } from "../skills/skill.ts";
import { bullets, fenced, plain, section } from "./markdown.ts";
import type { RunRecord } from "./run-record.ts";

/** Edits to scripts, without any one of which the user's check fails. */
export interface ScriptRepair {
  command: string;
  /** What the check printed for the skill as it was. */
  output: string;
  edits: Edit[];
  files: SkillFiles;
}

export const ONLY_THE_GATE_TELLS =
  "Unproven: only scripts changed. Your check failed before the change and passes with it; no task ran the scripts, so no score can tell more. Read the code before you merge it.";

function repairEvidence({ command, output }: ScriptRepair): string[] {
  return [
    "Your check passed on the repaired scripts, and failed without any one of the edits. It shows nothing about inputs that it does not try. Before the repair:",
    fenced(`$ ${command}\n${output}`),
  ];
}

export const CODE_HEADING = "Changed code: read this first";
export const codeWarning = ({ compared }: RunRecord): string =>
  `${compared ? "This code differs from A to B" : "A model wrote this code"}. Once merged, it runs with your rights.`;

/** What is known of the changed code. */
export function codeEvidence({ scriptRepair, runner, holdout }: RunRecord): string[] {
  const scores =
    runner === "chat" || !runsScripts(runner)
      ? "No task ran this code, so the scores below say nothing about it."
      : "Your agent had this code in its copy of the skill when it answered the holdout's tasks.";
  return [...(scriptRepair ? repairEvidence(scriptRepair) : []), holdout ? scores : ""];
}

/** Every changed line of code, in full: no score makes it safe to merge unread. */
export function changedCode(record: RunRecord): string[] {
  const scripts = fileChanges(record.skill, record.evolvedFiles).filter(({ path }) => isScript(path));
  if (scripts.length === 0) return [];
  const reasons = record.scriptRepair?.edits.filter(({ reason }) => reason.trim()) ?? [];
  return section(`## ${CODE_HEADING}`, [
    codeWarning(record),
    ...scripts.flatMap((change) => [
      `### ${plain(change.path)}${change.before === undefined ? " (new)" : ""}`,
      fenced(hunksOf(change), "diff"),
    ]),
    bullets(reasons.map(({ reason }) => `Reason: ${plain(reason)}`)),
    ...codeEvidence(record),
  ]);
}

export const patchFor = ({ draft, skill, evolvedText, evolvedFiles }: RunRecord): Patch =>
  draft === "skill"
    ? creationPatch(dirname(skill.path), { "SKILL.md": evolvedText, ...evolvedFiles })
    : makePatch(skill, evolvedText, evolvedFiles);

export function howToAdopt(record: RunRecord): string {
  const { skill, evolvedFiles } = record;
  if (record.draft === "skill") {
    return `No skill has been created. To adopt the draft, \`git apply\` diff.patch in ${plain(patchFor(record).applyIn)}, which creates ${plain(dirname(skill.path))}. It was written from your conversations, so read it before you share it.`;
  }
  const paths = fileChanges(skill, evolvedFiles).map(({ path }) => plain(path));
  const copy = paths.length > 0 ? ` and the contents of files/evolved/ (${paths.join(", ")}) into its folder` : "";
  return `Your skill has not been touched. To adopt the change, copy evolved.md over it${copy}, or \`git apply\` diff.patch at the root of its repository (in its folder, if it has none).`;
}
