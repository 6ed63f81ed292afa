import { relative, sep } from "node:path";
import type { AuditRecord, HealthStatus } from "../audit-record.ts";
import { auditSections, auditTitle } from "../audit-report.ts";
import { STATUSES, scoreChange, spending } from "../audit-summary.ts";
import { proposalInWords } from "../discovery-record.ts";
import { counted } from "../format.ts";
import { readablePage } from "../page-path.ts";
import { fromMarkdown } from "./from-markdown.ts";
import { type Content, html, type Markup, said, verbatim } from "./markup.ts";
import { page, type Section, tile } from "./page.ts";

interface Row {
  name: string;
  folder: string;
  tone: string;
  result: string;
  note: string;
}

/** Relative, so that it holds when the workspace moves. */
const linkTo = (runFolder: string, from: string): Markup =>
  verbatim(relative(from, readablePage(runFolder)).split(sep).map(encodeURIComponent).join("/"));

function rowList(rows: Row[], from: string): Content {
  const view = ({ name, folder, tone, result, note }: Row): Markup => html`<div class="row">
    <a href="${linkTo(folder, from)}">${said(name)}</a>
    <span class="quiet">${note}</span> <span class="move ${tone}">${result}</span>
  </div>`;
  return rows.length > 0 && html`<div class="list">${rows.map(view)}</div>`;
}

function linkSections({ proposals, evolved, discovery }: AuditRecord, from: string): Section[] {
  const waiting = proposals.map((each) => ({
    ...each,
    tone: each.verdict,
    result: proposalInWords(each),
    note: `${each.proposed_at.slice(0, 10)}${each.state === "stale" ? "; the skill has changed since" : ""}`,
  }));
  const runs = [
    ...evolved.map((each) => ({ ...each, result: `${each.outcome} ${scoreChange(each)}`, note: each.intent.name })),
    ...discovery.kinds.map((each) => ({ ...each, name: each.skill ?? "draft", result: each.outcome, note: "draft" })),
  ];
  const others = runs.flatMap(({ folder, outcome, ...row }) =>
    folder && !proposals.some((proposal) => proposal.folder === folder) ? { ...row, folder, tone: outcome } : [],
  );
  return [
    { id: "review", label: "Review", heading: "To review", body: rowList(waiting, from) },
    { id: "runs", label: "Runs", heading: "Other runs", body: rowList(others, from) },
  ];
}

function overview(record: AuditRecord): Markup {
  const { skills, proposals } = record;
  const statusTile = (status: HealthStatus): Markup => {
    const count = skills.filter((skill) => skill.status === status).length;
    const figure = count > 0 ? html`<span class="${status}">${count}</span>` : count;
    return tile(status, figure, `of ${counted(skills.length, "skill")}`);
  };
  return html`<section class="card">
    <div class="verdict"><div>
      <h2>${proposals.length > 0 ? counted(proposals.length, "proposal") : "Nothing"} to review</h2>
      <p class="quiet">${spending(record)}</p>
    </div></div>
    <dl class="tiles">${STATUSES.map(statusTile)}</dl>
  </section>`;
}

/** What waits for a review, linked to its pages, and then the Markdown report's own sections. `folder` is where it is saved. */
export function auditPage(record: AuditRecord, folder: string): string {
  const title = auditTitle(record);
  const sections = auditSections({ ...record, proposals: [] }).map(([first = "", ...blocks], index): Section => {
    const heading = first.replace("## ", "");
    return { id: `part-${index}`, label: heading, heading, body: blocks.length > 0 && fromMarkdown(blocks) };
  });
  return page({
    title,
    kicker: `the last ${counted(record.window_days, "day")}`,
    heading: title,
    lead: overview(record),
    sections: [...linkSections(record, folder), ...sections],
  });
}
