import { counted, dollars, elapsed, percent, score, signed } from "../format.ts";
import type { Holdout, RunRecord } from "../run-record.ts";
import { faultBlocks, noticeBlocks } from "../run-report.ts";
import { verdictInWords } from "../verdict.ts";
import { rankedTasks } from "./answers.ts";
import { linesChanged } from "./change.ts";
import { type Estimate, intervalChart } from "./charts.ts";
import { fromMarkdown } from "./from-markdown.ts";
import type { ChangedFile } from "./hunks.ts";
import { type Content, html, type Markup, said } from "./markup.ts";
import { tile } from "./page.ts";

/** Every interval that the verdict rests on: a saving has its own, and lets the score fall by a margin. */
function estimatesOf({ holdout, account }: RunRecord): Estimate[] {
  if (!holdout?.interval) return [];
  const level = `${percent(holdout.confidence)} interval`;
  const quality = { ...holdout.interval, title: `Change in score, ${level}`, format: signed };
  if (!account || !("saving" in account.metrics)) return [quality];
  const { saving: gain, saving_interval, quality_margin } = account.metrics;
  const [low, high] = saving_interval;
  return [
    { gain, low, high, title: `Saving, ${level}`, format: percent },
    { ...quality, margin: -quality_margin },
  ];
}

function holdoutTiles(holdout: Holdout): Content {
  const trends = rankedTasks(holdout).map(({ trend }) => trend);
  const count = (wanted: string): number => trends.filter((trend) => trend === wanted).length;
  const worse = count("worse") > 0 ? html`<a class="worse" href="#answers">${count("worse")} worse</a>` : "0 worse";
  return [
    tile(
      "Score",
      `${score(holdout.baselineScore)} → ${score(holdout.candidateScore)}`,
      `on ${counted(trends.length, "task")}`,
    ),
    tile("Tasks", worse, `${count("better")} better, ${count("same")} same`),
  ];
}

function tiles({ holdout, usage: { paid }, seconds }: RunRecord, files: ChangedFile[]): Markup {
  const cost = paid.cost === null ? "unknown" : dollars(paid.cost);
  return html`<dl class="tiles">
    ${holdout?.interval && holdoutTiles(holdout)}
    ${files.length > 0 && tile("Lines", linesChanged(files), `in ${counted(files.length, "file")}`)}
    ${tile("Cost", cost, `${counted(paid.calls, "call")}, ${elapsed(seconds)}`)}
  </dl>`;
}

export function verdictCard(record: RunRecord, files: ChangedFile[]): Markup {
  // The verdict's own word is the heading, and a sentence follows it.
  const words = verdictInWords(record).replace(/^\w+: (.)/, (_, first: string) => first.toUpperCase());
  const [headline = "", ...grounds] = words.split(/(?<=\.) (?!Do not)/);
  const estimates = estimatesOf(record);
  return html`<section class="card ${record.verdict}" aria-labelledby="verdict">
    <div class="verdict">
      <div>
        <h2 id="verdict">${record.verdict}</h2>
        <p class="headline">${said(headline)}</p>
        ${grounds.length > 0 && html`<p class="quiet">${said(grounds.join(" "))}</p>`}
        ${fromMarkdown(faultBlocks(record))}
      </div>
      ${estimates.length > 0 && html`<div>${estimates.map(intervalChart)}</div>`}
    </div>
    ${tiles(record, files)}
    ${record.notices.length > 0 && html`<div class="notices"><p class="label">Notices</p>${fromMarkdown(noticeBlocks(record))}</div>`}
  </section>`;
}
