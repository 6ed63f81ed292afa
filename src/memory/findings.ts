import { join } from "node:path";
import { readCached } from "../core/json.ts";
import { saveJson } from "../core/storage.ts";
import type { Workspace } from "../core/workspace.ts";
import { type Findings, findings, type RunEvent } from "./journal-events.ts";

const FILE = "findings.json";
export const NO_FINDINGS: Findings = { kept: [], rejected: [] };

export const savePrivateFindings = (folder: string, found: Findings): Promise<void> =>
  saveJson(join(folder, FILE), found);

/** A private run with the findings from its folder. Deleting the folder is how a user makes them forgotten. */
export function withPrivateFindings(run: RunEvent, workspace: Workspace): RunEvent {
  if (!run.private) return run;
  return { ...run, ...findings.safeParse(readCached(join(workspace.root, run.folder, FILE))).data };
}
