import { join } from "node:path";
import { redact } from "../../core/secrets.ts";
import { checkWritable, saveFile } from "../../core/storage.ts";
import { type Workspace, workspaceAt } from "../../core/workspace.ts";
import { timestamp } from "../../reports/format.ts";
import { fenced, plain } from "../../reports/markdown.ts";
import { claimFolder } from "../../reports/run-folder.ts";
import { listSkills } from "../../skills/find.ts";
import { rebuildDerivedFiles } from "../everyday/pages.ts";
import type { SharedOptions } from "../options.ts";
import type { Checkup, Problem } from "./checkup.ts";
import { checkJournal, checkSkills, checkStores } from "./files.ts";
import { checkProvider } from "./provider.ts";
import { checkScripts } from "./scripts.ts";

export interface DoctorOptions extends SharedOptions {
  /** Call no model. */
  dryRun?: boolean;
  repair?: boolean;
}

export interface Diagnosis {
  workspace: string;
  checkups: Checkup[];
  /** The derived files that were written again. */
  rebuilt: string[];
  /** The page that says what to do about each problem, beside the patches. */
  proposals: string | null;
}

async function writeProposals({ output }: Workspace, problems: Problem[]): Promise<string> {
  const folder = await claimFolder(join(output, "_doctor"), timestamp(new Date()), 0o700);
  const blocks = ["# What the doctor found", "Nothing of yours was changed, and no proposal here has been measured."];
  for (const [index, { where, message, remedy, fix }] of problems.entries()) {
    const patch = `${index + 1}.patch`;
    blocks.push(`## ${plain(where)}`, plain(message), fenced(remedy));
    if (!fix) continue;
    await saveFile(join(folder, patch), fix.patch);
    blocks.push(`${patch} does that: run git apply on it in ${plain(fix.applyIn)}.`);
  }
  const page = join(folder, "report.md");
  await saveFile(page, redact(`${blocks.join("\n\n")}\n`));
  return page;
}

/** Checks all that a run or an audit depends on. It writes only in the workspace. */
export async function diagnose(options: DoctorOptions): Promise<Diagnosis> {
  const { signal, repair } = options;
  const workspace = workspaceAt(options.workspace);
  if (repair) checkWritable([workspace.cache, workspace.output]);
  const listing = await listSkills(options);
  const journal = checkJournal(workspace);
  const [provider, stores, skills, scripts] = await Promise.all([
    checkProvider(options),
    checkStores({ paths: options.sessions, signal }),
    checkSkills(listing, workspace),
    checkScripts(listing.skills, signal),
  ]);
  const checkups = [...provider, stores, journal, skills, scripts];
  const problems = checkups.flatMap((checkup) => checkup.problems);
  return {
    workspace: workspace.root,
    checkups,
    rebuilt: repair ? await rebuildDerivedFiles(workspace) : [],
    proposals: repair && problems.length > 0 ? await writeProposals(workspace, problems) : null,
  };
}
