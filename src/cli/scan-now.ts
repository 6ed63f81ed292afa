import { join } from "node:path";
import { Option } from "commander";
import { messageOf } from "../core/errors.ts";
import { amountOf, readCached } from "../core/json.ts";
import { workspaceAt } from "../core/workspace.ts";
import { printNote } from "./terminal.ts";

const BETWEEN_SCANS_MS = 600_000;

export const scanFlag = (): Option =>
  new Option("--scan", "after a high-priority correction, start a free audit in the background");

/** A dry run, so it never pays. The workspace is named only if the user named it, since that makes its config trusted. */
export async function startScan(named: string | undefined): Promise<void> {
  const workspace = workspaceAt(named);
  const path = join(workspace.cache, "last-scan.json");
  if (Date.now() - (amountOf(readCached(path).at) ?? 0) < BETWEEN_SCANS_MS) return;
  const { saveToCache } = await import("../memory/everyday/tally-index.ts");
  await saveToCache(workspace, path, JSON.stringify({ at: Date.now() }));
  const { spawn } = await import("node:child_process");
  const args = [process.argv[1] ?? "", "--audit-all", "--dry-run", ...(named ? ["--workspace", named] : [])];
  spawn(process.execPath, args, { detached: true, stdio: "ignore", windowsHide: true })
    .on("error", (error) => printNote(`The scan did not start: ${messageOf(error)}`))
    .unref();
}
