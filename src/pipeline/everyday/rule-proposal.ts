import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { excerpt } from "../../core/excerpt.ts";
import { digest } from "../../core/hash.ts";
import { inert } from "../../core/inert.ts";
import { shellWord } from "../../core/shell.ts";
import { makePrivateFolder, saveFile } from "../../core/storage.ts";
import type { Workspace } from "../../core/workspace.ts";
import { remedyFor } from "../../memory/everyday/causes.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import { counted } from "../../reports/format.ts";
import { fenced, plain, table } from "../../reports/markdown.ts";
import { lineEndOf } from "../../skills/lines.ts";
import { loadPromptFile } from "../../skills/load.ts";
import { creationPatch, makePatch } from "../../skills/patch.ts";

const MOST_RULES = 5;
const QUOTED_CHARACTERS = 160;
const HEADING = "## Known pitfalls";

/** A tool's error is anybody's text. In a code span it is no link, import or command. */
const quoted = (text: string): string => `\`${excerpt(inert(text), QUOTED_CHARACTERS).replaceAll("`", "'")}\``;

/** It shows a later audit that the rule has been merged, however it was reworded. */
const markOf = ({ id }: Signal): string => `<!-- evolve:rule ${id.slice(0, 8)} -->`;

function ruleFor({ kind, subject, text, fix, cause }: Signal): string {
  const where = subject ? ` in ${quoted(subject)} work` : "";
  const what = kind === "error" ? "This error keeps coming up" : "The user keeps making this correction";
  const remedy = kind === "error" && cause !== "unknown" ? remedyFor(cause) : "Do not let it happen again.";
  return `${what}${where}: ${quoted(text)}. ${fix ? `Instead: ${quoted(fix)}.` : remedy}`;
}

/** The nearest instructions that the agent in question reads, else a new file in the workspace. */
function targetFor(rules: Signal[], folders: string[], workspace: Workspace): string {
  const isClaude = rules.some(({ source }) => source === "claude-code");
  const names = isClaude ? ["CLAUDE.md", "AGENTS.md"] : ["AGENTS.md", "CLAUDE.md"];
  const paths = folders.flatMap((folder) => names.map((name) => join(folder, name)));
  return paths.find((path) => existsSync(path)) ?? join(workspace.root, isClaude ? "CLAUDE.md" : "AGENTS.md");
}

function withRules(text: string, rules: Signal[]): string {
  const lastHeading = text.match(/^#+ .*\S/gm)?.at(-1);
  const opening = lastHeading === HEADING ? [] : [...(text ? [""] : []), HEADING, ""];
  const lines = [
    ...(/[^\n]$/.test(text) ? [""] : []),
    ...opening,
    ...rules.map((rule) => `- ${ruleFor(rule)} ${markOf(rule)}`),
    "",
  ];
  return text + lines.join(lineEndOf(text));
}

function reportOn(rules: Signal[], target: string, commands: { apply: string; test: string }): string {
  const rows = rules.map(({ times, at, source, text }) => [
    String(times),
    new Date(at).toISOString().slice(0, 10),
    plain(source),
    plain(text),
  ]);
  return `${[
    `# Proposed rules for ${plain(target)}`,
    "**Not measured.** These belong to no skill and keep coming up. No model wrote or tested the rules. They quote conversations and tools, so read them, and reword them, before they go into a file that you share.",
    table(["Times", "Last seen", "From", "What"], rows),
    "To merge them as they are:",
    fenced(commands.apply, "sh"),
    "To search for a wording that a holdout proves, which sends the file and the rules to your provider:",
    fenced(commands.test, "sh"),
  ].join("\n\n")}\n`;
}

async function propose(repeated: Signal[], target: string, workspace: Workspace): Promise<string[]> {
  const file = existsSync(target) ? await loadPromptFile(target) : undefined;
  const baseline = file?.text ?? "";
  const rules = repeated.filter((rule) => !baseline.includes(markOf(rule))).slice(0, MOST_RULES);
  if (rules.length === 0) return [];
  const text = withRules(baseline, rules);
  const { patch, applyIn } = file
    ? makePatch(file, text)
    : creationPatch(dirname(target), { [basename(target)]: text });
  // The same rules for the same text are the same proposal, however many audits find them.
  const folder = join(workspace.output, "_rules", digest(target, baseline, rules.map(markOf).sort()).slice(0, 8));
  const [patchPath, reportPath, proposedPath] = [
    join(folder, "diff.patch"),
    join(folder, "report.md"),
    join(folder, "proposed.md"),
  ];
  const commands = {
    apply: `git -C ${shellWord(applyIn)} apply ${shellWord(patchPath)}`,
    test: `evolve-skill --file ${shellWord(file ? target : proposedPath)} --goal ${shellWord(rules.map(ruleFor).join(" "))}`,
  };
  await makePrivateFolder(dirname(folder));
  await Promise.all([
    saveFile(patchPath, patch),
    saveFile(proposedPath, text),
    saveFile(reportPath, reportOn(rules, target, commands)),
  ]);
  return [`${counted(rules.length, "rule")} proposed for ${target}, not measured: ${reportPath}`];
}

/** Writes a patch for AGENTS.md or CLAUDE.md under output/, and returns a notice of it. The file itself is never written. */
export async function proposeRules(repeated: Signal[], folders: string[], workspace: Workspace): Promise<string[]> {
  if (repeated.length === 0) return [];
  try {
    return await propose(repeated, targetFor(repeated, folders, workspace), workspace);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return [`No rules were proposed for the repeated errors. ${error.message}`];
  }
}
