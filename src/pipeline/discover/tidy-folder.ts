import { join, relative } from "node:path";
import { digest } from "../../core/hash.ts";
import { redact } from "../../core/secrets.ts";
import { shellWord } from "../../core/shell.ts";
import { saveFile } from "../../core/storage.ts";
import { folderName, type Workspace } from "../../core/workspace.ts";
import { saveDecision } from "../../memory/discoveries.ts";
import type { TidyReport } from "../../reports/discovery-record.ts";
import { timestamp } from "../../reports/format.ts";
import { fenced, plain } from "../../reports/markdown.ts";
import { claimFolder } from "../../reports/run-folder.ts";
import { lineEndOf, withLf } from "../../skills/lines.ts";
import { mergerPatch, removalPatch } from "../../skills/patch.ts";
import { withSlashes, withTilde } from "../../skills/paths.ts";
import type { Skill } from "../../skills/skill.ts";
import { reportOf, type Surplus } from "./tidy.ts";

/** A paragraph, or a fenced block with the blank lines in it. */
const BLOCK = /(?:^[ \t]*(`{3,}|~{3,})[\s\S]*?^[ \t]*\1.*\n?|^.*\S.*\n?)+/gm;

/** The skill with a section at its end, in its own line ends. */
export function withSection({ text }: Skill, section: string): string {
  return text + `${text.endsWith("\n") ? "" : "\n"}\n${section.trim()}\n`.replaceAll("\n", lineEndOf(text));
}

/** What a twin says that the kept skill does not. Code and tables go whole; of prose and lists, the new lines. */
function missingFrom(kept: Skill, twin: Skill): string {
  const known = new Set(kept.text.split("\n").map((line) => line.trim()));
  const blocks =
    withLf(twin.text.slice(twin.bodyStart))
      .replace(/^\s*# .*/, "")
      .match(BLOCK) ?? [];
  return blocks
    .flatMap((block) => {
      const fresh = block.split("\n").filter((line) => line.trim() && !known.has(line.trim()));
      if (fresh.length === 0) return [];
      return /^\s*(?:```|~~~|\|)/m.test(block) ? block.trimEnd() : fresh.join("\n");
    })
    .join("\n\n");
}

function mergedText(kept: Skill, twin: Skill): string {
  const missing = missingFrom(kept, twin);
  return missing ? withSection(kept, `## From ${twin.name}\n\n${missing}`) : kept.text;
}

function caveatOf({ skill, worth, into }: Surplus): string {
  if (into) {
    return `No model wrote or tested this. The lines that only ${plain(skill.name)} has go to the end of ${plain(into.name)}, so check that they do not contradict it. Where both have a file of one name, ${plain(into.name)} keeps its own, as it does its description.`;
  }
  return worth
    ? "That holds for those tasks and that model. Easy tasks hide a gain, and only --agent runs a skill's scripts."
    : "That is what this machine's conversations show. Keep it if you use it elsewhere, or seldom.";
}

/** Writes a patch and a report under output/, and remembers that it did. */
export async function proposeTidying(surplus: Surplus, workspace: Workspace): Promise<TidyReport> {
  const { skill, why, worth, into } = surplus;
  const report = reportOf(surplus);
  const text = into ? mergedText(into, skill) : "";
  const { patch, applyIn } = await (into ? mergerPatch(into, text, skill) : removalPatch(skill));
  const folder = await claimFolder(join(workspace.output, folderName(skill.name)), timestamp(new Date()), 0o777);
  const patchPath = join(folder, "diff.patch");
  const page = [
    `# ${plain(skill.name)}: ${into ? `merge into ${plain(into.name)}` : "retire"}`,
    `**${worth ? "Measured" : "Not measured"}:** ${plain(why)}. ${caveatOf(surplus)}`,
    `Nothing has been touched. This deletes ${plain(skill.path)} and the text files beside it, apart from its tasks, and \`apply -R\` brings them back:`,
    fenced(`git -C ${shellWord(applyIn)} apply ${shellWord(patchPath)}`, "sh"),
    "To keep the skill, and not be asked again:",
    fenced(`evolve-skill status --dismiss ${shellWord(folder)}`, "sh"),
    ...(into && text !== into.text ? ["## What is added", fenced(text.slice(into.text.length).trim())] : []),
  ];
  await saveFile(join(folder, "report.md"), redact(`${page.join("\n\n")}\n`));
  await saveFile(patchPath, patch);
  await saveDecision(workspace, {
    action: report.action,
    skill: skill.name,
    path: skill.path,
    proposal: {
      folder: withSlashes(relative(workspace.root, folder)),
      verdict: "unproven",
      baseline: digest(skill.text),
      baselineScore: worth?.withSkill ?? null,
      evolvedScore: worth?.without ?? null,
      into: into && withTilde(into.path),
    },
  });
  return { ...report, folder };
}
