import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeWhole } from "../../core/storage.ts";
import type { Workspace } from "../../core/workspace.ts";
import { readEveryday } from "../../memory/everyday/read.ts";
import type { Signal } from "../../memory/everyday/signals.ts";
import { dropIndex } from "../../memory/everyday/tally-index.ts";
import { writeEvolutionLog } from "../../memory/evolution-log.ts";
import { keepFromGit } from "../../memory/private-files.ts";
import { plain, table } from "../../reports/markdown.ts";
import { errorsIn } from "./alike.ts";

const MOST_ROWS = 500;
const BYLINE = "evolve-skill writes this page from its memory at every audit.";
const TITLES = { "LEARNINGS.md": "Learnings", "ERRORS.md": "Errors", "FEATURE_REQUESTS.md": "Feature requests" };
const COLUMNS = ["Last seen (UTC)", "About", "What", "Instead", "Cause", "Times", "Priority", "Status", "From"];
const WITHHELD = "The words are left out, since evolution/.gitignore does not list this page.";

function row(
  { at, subject, kind, text, fix = "", cause, times, urgent, status, source }: Signal,
  quotes: boolean,
): string[] {
  const when = new Date(at).toISOString().slice(0, 16).replace("T", " ");
  const why = kind === "correction" || kind === "error" ? cause : "";
  return [
    when,
    subject,
    quotes ? text : "",
    quotes ? fix : "",
    why,
    String(times),
    urgent ? "high" : "",
    status,
    source,
  ].map(plain);
}

/** The names that git is told to ignore here. */
async function ignoredNames(workspace: Workspace): Promise<string[]> {
  return readFileSync(await keepFromGit(workspace), "utf8")
    .split("\n")
    .map((line) => line.trim().replace(/^\//, ""));
}

/** Derives the three pages, and returns their paths. A file of such a name which somebody else wrote is left alone. */
export async function writePages(workspace: Workspace): Promise<string[]> {
  const { signals, outcomes } = readEveryday(workspace);
  const contents: Record<string, Signal[]> = {
    "LEARNINGS.md": signals.filter(({ kind }) => kind === "correction" || kind === "tip"),
    "ERRORS.md": errorsIn(signals, outcomes),
    "FEATURE_REQUESTS.md": signals.filter(({ kind }) => kind === "request"),
  };
  const ignored = await ignoredNames(workspace);
  const written: string[] = [];
  for (const [name, title] of Object.entries(TITLES)) {
    const path = join(workspace.evolution, name);
    if (existsSync(path) && !readFileSync(path, "utf8").includes(BYLINE)) continue;
    const quotes = ignored.includes(name) || ignored.includes("*");
    const all = (contents[name] ?? []).toSorted((a, b) => b.at - a.at);
    const rows = all.slice(0, MOST_ROWS).map((signal) => row(signal, quotes));
    const notes = [
      BYLINE,
      all.length > MOST_ROWS && `It shows the latest ${MOST_ROWS} of ${all.length}.`,
      !quotes && WITHHELD,
    ];
    const body = rows.length > 0 ? table(COLUMNS, rows) : "Nothing yet.";
    writeWhole(path, `# ${title}\n\n${notes.filter(Boolean).join(" ")}\n\n${body}\n`, { mode: 0o600 });
    written.push(path);
  }
  return written;
}

/** Derives all of evolution/ from the journal again, and returns the everyday pages that it wrote. */
export async function rebuildDerivedFiles(workspace: Workspace): Promise<string[]> {
  await dropIndex(workspace);
  await writeEvolutionLog(workspace);
  return writePages(workspace);
}
