import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { makePrivateFolder, saveFile, saveJson } from "../core/storage.ts";
import type { Workspace } from "../core/workspace.ts";
import type { AuditRecord } from "./audit-record.ts";
import { auditReport } from "./audit-report.ts";
import { timestamp } from "./format.ts";

/** Of each kind. Dry runs are a kind of their own, so that they never push out the record of what was paid. */
const REPORTS_KEPT = 26;
const REPORT_NAME = /^\d{8}_\d{6}(.*)\.md$/;

const auditsFolder = (workspace: Workspace): string => join(workspace.evolution, "audits");

export const pageBeside = (report: string): string => report.replace(/md$/, "html");

/** The Markdown reports, oldest first. */
export async function auditReports(workspace: Workspace): Promise<{ path: string; kind: string }[]> {
  const folder = auditsFolder(workspace);
  const names = await readdir(folder).catch((): string[] => []);
  return names.sort().flatMap((name) => {
    const kind = REPORT_NAME.exec(name)?.[1];
    return kind === undefined ? [] : { path: join(folder, name), kind };
  });
}

/** Writes the report in Markdown, HTML and JSON, and returns the Markdown's path. It quotes conversations, so it is private. */
export async function writeAuditReport(workspace: Workspace, record: AuditRecord, suffix: string): Promise<string> {
  const kind = `${suffix}${record.assess_only === "dry run" ? "-dry-run" : ""}`;
  const base = join(auditsFolder(workspace), `${timestamp(new Date(record.at))}${kind}`);
  await makePrivateFolder(auditsFolder(workspace));
  const { auditPage } = await import("./html/audit-page.ts");
  await Promise.all([
    saveFile(`${base}.html`, auditPage(record, auditsFolder(workspace))),
    saveJson(`${base}.json`, record),
    saveFile(`${base}.md`, auditReport(record)),
  ]);
  const old = (await auditReports(workspace)).filter((report) => report.kind === kind).slice(0, -REPORTS_KEPT);
  for (const { path } of old)
    for (const file of [path, pageBeside(path), path.replace(/md$/, "json")]) await rm(file, { force: true });
  return `${base}.md`;
}
