// Places are percentages of the drawing's size, so a chart fills any width and its text keeps its size.
import type { Interval } from "../../scoring/statistics.ts";
import { counted, dollars, score } from "../format.ts";
import { plain, table } from "../markdown.ts";
import type { Milestone, RunRecord } from "../run-record.ts";
import { fromMarkdown } from "./from-markdown.ts";
import { type Content, folded, html, type Markup, verbatim } from "./markup.ts";

const MOST_POINTS = 60;

const at = (share: number): Markup => verbatim(`${(share * 100).toFixed(2)}%`);

export interface Estimate extends Interval {
  title: string;
  format: (value: number) => string;
  /** What the interval must lie above, where that is not zero. */
  margin?: number;
}

/** An interval against zero, which is always in view with room on both sides. */
export function intervalChart({ title, gain, low, high, format, margin = 0 }: Estimate): Markup {
  const [least, most] = [Math.min(low, margin), Math.max(high, 0)];
  const x = (value: number): Markup => at(0.5 + (value - (least + most) / 2) / (1.5 * (most - least) || 1));
  const tone = low > margin ? "better" : high < 0 ? "worse" : "unsure";
  const range = `${format(low)} to ${format(high)}`;
  return html`<figure class="interval ${tone}">
    <figcaption><span class="label">${title}</span><b>${format(gain)}</b> <span class="quiet">${range}</span></figcaption>
    <svg height="64" role="img" aria-label="${range}, against zero">
      <line class="axis" x1="0" x2="100%" y1="22" y2="22"/>
      <line class="zero" x1="${x(0)}" x2="${x(0)}" y1="2" y2="42"/>
      ${margin < 0 && html`<line class="limit" x1="${x(margin)}" x2="${x(margin)}" y1="2" y2="42"/><text x="${x(margin)}" y="12" dx="-6" text-anchor="end">limit ${format(margin)}</text>`}
      <line class="range" x1="${x(low)}" x2="${x(high)}" y1="22" y2="22"/>
      <circle cx="${x(gain)}" cy="22" r="7"/>
      <text x="0" y="58">worse</text>
      <text x="${x(0)}" y="58" text-anchor="middle">0</text>
      <text x="100%" y="58" text-anchor="end">better</text>
    </svg>
  </figure>`;
}

/** The first, the last, and an even share of those between. */
function thinned(trace: Milestone[]): Milestone[] {
  const step = Math.ceil(trace.length / MOST_POINTS);
  return trace.filter((_, index) => index % step === 0 || index === trace.length - 1);
}

function milestoneTable(points: Milestone[]): string {
  const row = ({ stage, label, score: value, calls, tokens, cost }: Milestone): string[] => [
    `${stage}: ${plain(label)}`,
    score(value),
    ...[calls, tokens].map((count) => count.toLocaleString("en-US")),
    cost === null ? "unknown" : dollars(cost),
  ];
  return table(["Stage", "Score", "Calls", "Tokens", "Cost"], points.map(row));
}

/** Against dollars where the run had a price, and otherwise against tokens. */
export function spendChart({ trace, holdout, usage: { used } }: RunRecord): Content {
  if (trace.length === 0) return undefined;
  const total = used.cost || used.promptTokens + used.completionTokens || 1;
  const amount = (value: number): string => (used.cost ? dollars(value) : counted(Math.round(value), "token"));
  const x = ({ cost, tokens }: Milestone): Markup => at(((used.cost ? (cost ?? 0) : tokens) / total) * 0.98);
  const y = (value: number): number => Math.round(170 - 160 * Math.min(1, Math.max(0, value)));
  const search = thinned(trace.filter(({ stage }) => stage === "search"));
  const points = [...search, ...trace.filter(({ stage }) => stage === "holdout")];
  const steps = search.map((point, index) => {
    const last = search[index - 1];
    return (
      last && html`<line class="search" x1="${x(last)}" y1="${y(last.score)}" x2="${x(point)}" y2="${y(point.score)}"/>`
    );
  });
  const dots = points.map(
    (point) =>
      html`<circle class="${point.stage}" cx="${x(point)}" cy="${y(point.score)}" r="${point.stage === "holdout" ? 6 : 4}"><title>${score(point.score)}, ${point.label}</title></circle>`,
  );
  const before = holdout?.baselineScore ?? undefined;
  return html`<figure class="spend">
      <svg height="196" role="img" aria-label="Score against spend. The table below has the figures.">
        ${[0, 0.5, 1].map((level) => html`<line class="axis" x1="0" x2="100%" y1="${y(level)}" y2="${y(level)}"/><text x="-8" y="${y(level) + 4}" text-anchor="end">${level}</text>`)}
        ${before !== undefined && html`<line class="limit" x1="0" x2="100%" y1="${y(before)}" y2="${y(before)}"/>`}
        ${steps}${dots}
        <text x="0" y="192">0</text>
        <text x="49%" y="192" text-anchor="middle">${amount(total / 2)}</text>
        <text x="100%" y="192" text-anchor="end">${amount(total)}</text>
      </svg>
      <figcaption class="legend">
        <span><b class="search">○</b> the search's own estimates, which prove nothing</span>
        ${before !== undefined && html`<span><b class="holdout">●</b> holdout, after</span> <span><b>┄</b> holdout, before</span>`}
      </figcaption>
    </figure>
    ${folded("These points as a table", fromMarkdown([milestoneTable(points)]))}`;
}
