import { join } from "node:path";
import { readCached } from "../core/json.ts";
import { saveJson } from "../core/storage.ts";
import type { Workspace } from "../core/workspace.ts";
import { type Findings, findings, type JournalEvent } from "./journal-events.ts";

const FILE = "findings.json";
export const NO_FINDINGS: Findings = { kept: [], rejected: [] };

export const savePrivateFindings = (folder: string, found: Findings): Promise<void> =>
  saveJson(join(folder, FILE), found);

/** The journal with each private run's findings from its folder. Deleting the folder makes them forgotten. */
export function withPrivateFindings(journal: JournalEvent[], workspace: Workspace): JournalEvent[] {
  return journal.map((event) =>
    event.type === "run" && event.private
      ? { ...event, ...findings.safeParse(readCached(join(workspace.root, event.folder, FILE))).data }
      : event,
  );
}
