import { timestamp } from "../format.ts";
import { figureBlocks } from "../goals/account.ts";
import type { RunRecord } from "../run-record.ts";
import { background, spendInWords } from "../run-report.ts";
import { answersSection } from "./answers.ts";
import { changeSection, codeSection, filesOf } from "./change.ts";
import { spendChart } from "./charts.ts";
import { fromMarkdown } from "./from-markdown.ts";
import { holdoutSection } from "./grid.ts";
import { folded, html, said } from "./markup.ts";
import { page, type Section } from "./page.ts";
import { verdictCard } from "./verdict-card.ts";

function goalSection({ account }: RunRecord): Section {
  return { id: "goal", label: "Goal", heading: "The goal", body: account && fromMarkdown(figureBlocks(account)) };
}

function spendSection(record: RunRecord): Section {
  const chart = spendChart(record);
  const cached = record.usage.used.calls > record.usage.paid.calls;
  return {
    id: "spend",
    label: "Spend",
    heading: "Score against spend",
    body:
      chart &&
      html`<p class="quiet">This run paid ${spendInWords(record)}.${cached && " The chart counts those as if paid."}</p>${chart}`,
  };
}

/** With no diff to read, how the run went is what a reader came for. */
function backgroundSection(record: RunRecord, isAllThereIs: boolean): Section {
  const parts = background(record).filter(([, blocks]) => blocks.some(Boolean));
  return {
    id: "details",
    label: "Details",
    heading: "Details",
    body: html`<div class="list">${parts.map(([heading, blocks]) => folded(heading, fromMarkdown(blocks), isAllThereIs))}</div>`,
  };
}

/** report.html: what a reader needs in order to decide on a merge, the weightiest first. */
export function runPage(record: RunRecord, patch: string): string {
  const { skill, holdout, compared, draft, startedAt, verdict } = record;
  const files = filesOf(record, patch);
  const started = timestamp(startedAt).replace(/(....)(..)(..)_(..)(..)../, "$1-$2-$3 $4:$5");
  return page({
    title: `${skill.name}: ${verdict}`,
    kicker: `${compared ? "comparison" : draft ? "draft" : "run"} of ${started}`,
    heading: said(skill.name),
    lead: verdictCard(record, files),
    sections: [
      codeSection(record, files),
      goalSection(record),
      changeSection(record, files, patch),
      ...(holdout ? [answersSection(holdout), holdoutSection(holdout)] : []),
      spendSection(record),
      backgroundSection(record, files.length === 0),
    ],
  });
}
