import { groupsOf } from "../../core/groups.ts";
import { isScored, type Rollout, type Scored } from "../../scoring/evaluate.ts";
import { rate, type Tally, tally } from "../../scoring/tally.ts";
import { share } from "../format.ts";
import { type SharedCriterion, sharedCriteria } from "../holdout-figures.ts";
import type { Holdout } from "../run-record.ts";
import { holdoutBlocks } from "../run-report.ts";
import { tasksShown } from "./answers.ts";
import { fromMarkdown } from "./from-markdown.ts";
import { type Content, html, type Markup, said } from "./markup.ts";
import type { Section } from "./page.ts";

const MOST_CRITERIA = 20;

/** Each has a sign as well as a colour. */
const CELLS = {
  worse: html`<td class="worse" title="Worse">▼</td>`,
  better: html`<td class="better" title="Better">▲</td>`,
  met: html`<td class="met" title="Always met">·</td>`,
  missed: html`<td class="missed" title="Still missed">×</td>`,
  unasked: html`<td></td>`,
};

function cellOf(before: Tally, after: Tally): Markup {
  if (before.of === 0) return CELLS.unasked;
  if (rate(after) !== rate(before)) return rate(after) > rate(before) ? CELLS.better : CELLS.worse;
  return rate(after) === 1 ? CELLS.met : CELLS.missed;
}

const gainOf = ({ baseline, candidate }: SharedCriterion): number => rate(candidate) - rate(baseline);

function grid(holdout: Holdout): Content {
  const tasks = tasksShown(holdout);
  const paired = new Set(holdout.pairs.map(({ task }) => task));
  const scoredIn = (arm: Rollout[]): Scored[] => arm.filter(isScored).filter(({ task }) => paired.has(task));
  const [before, after] = [scoredIn(holdout.arms.baseline), scoredIn(holdout.arms.candidate)];
  const [beforeOn, afterOn] = [groupsOf(before, ({ task }) => task.id), groupsOf(after, ({ task }) => task.id)];
  const row = (statement: string, ids: string[]): Markup => html`<tr>
    <th scope="row">${said(statement, 200)} <small>met ${share(tally(before, ids))} → ${share(tally(after, ids))}</small></th>
    ${tasks.map(({ task }) => cellOf(tally(beforeOn.get(task.id) ?? [], ids), tally(afterOn.get(task.id) ?? [], ids)))}
  </tr>`;

  const shared = sharedCriteria(holdout)
    .sort((a, b) => gainOf(a) - gainOf(b))
    .slice(0, MOST_CRITERIA);
  const all = new Set(before.flatMap(({ grades }) => grades.map(({ criterion }) => criterion)));
  const others = [...all].filter((id) => !shared.some((criterion) => criterion.id === id));
  // The list of answers has the same numbers, which spares the keyboard a stop at every column.
  const columns = tasks.map(
    ({ number }) => html`<th scope="col"><a href="#task-${number}" tabindex="-1">${number}</a></th>`,
  );
  return html`<div class="scroll" tabindex="0" role="region" aria-label="Criteria by task"><table class="grid">
      <thead><tr><th scope="col">Criterion, by task</th>${columns}</tr></thead>
      <tbody>
        ${shared.map(({ id, statement }) => row(statement, [id]))}
        ${others.length > 0 && row(shared.length > 0 ? "The task's other criteria" : "The task's own criteria", others)}
      </tbody>
    </table></div>
    <p class="legend">
      <span><b class="worse">▼</b> worse</span> <span><b class="better">▲</b> better</span>
      <span><b class="met">·</b> always met</span> <span><b class="missed">×</b> still missed</span>
      <span>A task's number leads to its answers.</span>
    </p>`;
}

export function holdoutSection(holdout: Holdout): Section {
  return {
    id: "holdout",
    label: "Holdout",
    heading: "The holdout",
    body: [holdout.pairs.length > 0 && grid(holdout), fromMarkdown(holdoutBlocks(holdout))],
  };
}
