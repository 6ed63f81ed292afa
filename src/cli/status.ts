import { join } from "node:path";
import { Command } from "commander";
import { excerpt } from "../core/excerpt.ts";
import { workspaceAt } from "../core/workspace.ts";
import type { ProposalReport } from "../reports/audit-record.ts";
import { proposalInWords } from "../reports/discovery-record.ts";
import { counted } from "../reports/format.ts";
import { readablePage } from "../reports/page-path.ts";
import { examples, jsonFlag, workspaceFlag } from "./flags.ts";
import { type Flags, optionsFrom } from "./options.ts";
import { searchFlags } from "./run-flags.ts";
import { printJson, printLines } from "./terminal.ts";

function proposalLines(proposal: ProposalReport): string[] {
  const { name, path, proposed_at, state, goal, folder } = proposal;
  return [
    `${name}: ${proposalInWords(proposal)}, proposed on ${proposed_at.slice(0, 10)}`,
    `  Skill   ${path}${state === "stale" ? " (changed since, so the diff may not apply)" : ""}`,
    ...(goal ? [`  Goal    ${excerpt(goal, 100)}`] : []),
    `  Report  ${readablePage(folder)}`,
    `  Diff    ${join(folder, "diff.patch")}`,
    "",
  ];
}

async function showStatus(flags: Flags & { dismiss?: string }): Promise<void> {
  const { dismiss, waitingProposals } = await import("../pipeline/audit/review.ts");
  const { auditReports, pageBeside } = await import("../reports/audit-folder.ts");
  const workspace = workspaceAt(flags.workspace);
  const open = await waitingProposals(workspace, optionsFrom(flags));
  const dismissed = flags.dismiss === undefined ? [] : await dismiss(flags.dismiss, open, workspace);
  const proposals = open.filter((proposal) => !dismissed.includes(proposal));
  const lastAudit = (await auditReports(workspace)).at(-1)?.path ?? null;
  if (flags.json) return printJson({ proposals, dismissed, last_audit: lastAudit });
  printLines([
    ...dismissed.map(({ folder }) => `Dismissed ${folder}`),
    ...proposals.flatMap(proposalLines),
    proposals.length === 0
      ? `No proposals wait in ${workspace.root}.`
      : `${counted(proposals.length, "proposal")} to review. Each report says how to merge it. To turn one down, run evolve-skill status --dismiss NAME.`,
    ...(lastAudit ? [`Last audit: ${pageBeside(lastAudit)}`] : []),
  ]);
}

export function statusCommand(): Command {
  const command = new Command("status")
    .description("list the proposals that wait for your review")
    .addHelpText("after", examples("status", "status --dismiss daily-news"))
    .option("--dismiss <name|folder>", "turn down a skill's proposal, so that an audit may try that skill again");
  for (const flag of [workspaceFlag(), jsonFlag(), ...searchFlags()]) command.addOption(flag);
  return command.action(showStatus);
}
