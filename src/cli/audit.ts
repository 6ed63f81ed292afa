import { type AuditResult, audit } from "../pipeline/audit/audit.ts";
import type { AuditOptions } from "../pipeline/audit/options.ts";
import { auditReport } from "../reports/audit-report.ts";
import { isFailed, VERDICTS } from "../reports/run-record.ts";
import { EXIT, interruptSignal } from "./exit.ts";
import { type Flags, optionsFrom } from "./options.ts";
import { printJson, printLines, printNote } from "./terminal.ts";

/** Cron shows only the exit code, so any part that failed sets it, after all the rest has run. */
function exitCodeOf({ evolved, discovery, notifier_error, assess_only }: AuditResult): number {
  const outcomes = assess_only ? [] : [...evolved, ...discovery.kinds].map(({ outcome }) => outcome);
  if (notifier_error || outcomes.includes("failed")) return EXIT.failed;
  const rejected = VERDICTS.filter(isFailed).some((verdict) => outcomes.includes(verdict));
  return rejected ? EXIT.rejected : EXIT.finished;
}

async function withProgressShown(options: AuditOptions): Promise<AuditResult> {
  const { withProgress } = await import("./progress.ts");
  return withProgress((onEvent) => audit({ ...options, onEvent }));
}

export async function auditAction(flags: Flags): Promise<void> {
  const options = { ...optionsFrom(flags), signal: interruptSignal() };
  const result = await (flags.dryRun ? audit(options) : withProgressShown(options));
  if (flags.json) {
    printJson(result);
    printNote(result.summary);
  } else printLines([auditReport(result), ...(result.page ? [`Report: ${result.page}`] : [])]);
  if (result.notifier_error) printNote(result.notifier_error);
  process.exitCode = exitCodeOf(result);
}
