import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { saveFile } from "../core/storage.ts";
import type { Workspace } from "../core/workspace.ts";
import { dollars, score } from "../reports/format.ts";
import { plain, table } from "../reports/markdown.ts";
import { readJournal } from "./journal.ts";
import type { RunEvent } from "./journal-events.ts";

const HEADING = "# Evolution log\n\nevolve-skill writes this page from journal.jsonl after every run.";

function row(run: RunEvent): string[] {
  const scores = run.evolvedScore === null ? "" : `${score(run.baselineScore)} to ${score(run.evolvedScore)}`;
  const cost = run.cost === null ? "unknown" : dollars(run.cost);
  return [run.at.slice(0, 16).replace("T", " "), plain(run.skill), run.verdict, scores, cost, plain(run.folder)];
}

/** Derives the log from the journal. A file of that name which somebody else wrote is left alone. */
export async function writeEvolutionLog(workspace: Workspace): Promise<void> {
  const path = join(workspace.evolution, "evolution_log.md");
  if (existsSync(path) && !(await readFile(path, "utf8")).replaceAll("\r", "").includes(HEADING)) return;
  const runs = (await readJournal(workspace)).filter((event) => event.type === "run");
  await saveFile(
    path,
    `${HEADING}\n\n${table(["When (UTC)", "Skill", "Verdict", "Holdout", "Cost", "Folder"], runs.map(row))}\n`,
  );
}
