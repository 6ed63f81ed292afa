import { criteriaOf } from "../../core/task.ts";
import type { TaskPair } from "../../scoring/comparison.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { describeCriterion } from "../../scoring/grade.ts";
import { counted, score } from "../format.ts";
import { tellingAnswers, worseTasks } from "../holdout-figures.ts";
import type { Evidence, Holdout } from "../run-record.ts";
import { type Content, folded, html, type Markup, passage, said } from "./markup.ts";
import type { Section } from "./page.ts";

const MOST_TASKS = 200;
/** The first tasks are in view and have long excerpts. The rest are folded away, with short ones. */
const FIRST_TASKS = 8;
const REGRESSIONS_OPEN = 3;
const CHARACTERS = { first: 4000, rest: 600, label: 200 };
const MOST_GRADES = 5;

export interface RankedTask extends TaskPair {
  number: number;
  trend: "worse" | "better" | "same";
}

/** Losses from the worst, then gains from the best, then the rest. */
export function rankedTasks(holdout: Holdout): RankedTask[] {
  const worse = worseTasks(holdout);
  const gain = ({ baseline, candidate }: TaskPair): number => candidate - baseline;
  const others = holdout.pairs.filter((pair) => !worse.includes(pair)).sort((a, b) => gain(b) - gain(a));
  return [...worse, ...others].map((pair, index) => ({
    ...pair,
    number: index + 1,
    trend: index < worse.length ? "worse" : gain(pair) > 1e-9 ? "better" : "same",
  }));
}

export const tasksShown = (holdout: Holdout): RankedTask[] => rankedTasks(holdout).slice(0, MOST_TASKS);

/** The criteria that an answer missed, those that the other answer met first. */
function misses({ task, grades }: Scored, other: Scored): Content {
  const metByOther = (id: string): number => Number(other.grades.some(({ criterion, met }) => met && criterion === id));
  const missed = grades.filter(({ met }) => !met).sort((a, b) => metByOther(b.criterion) - metByOther(a.criterion));
  const items = missed.slice(0, MOST_GRADES).map(({ criterion: id, reason }) => {
    const criterion = criteriaOf(task).find((each) => each.id === id);
    const statement = criterion ? describeCriterion(criterion) : id;
    const why = reason !== statement && html` <span class="quiet">${said(reason, CHARACTERS.label)}</span>`;
    return html`<li>${said(statement, CHARACTERS.label)}${why}</li>`;
  });
  const rest = missed.length > MOST_GRADES && html`<li>and ${missed.length - MOST_GRADES} more</li>`;
  return missed.length > 0 && html`<ul class="missed" aria-label="Criteria missed">${items}${rest}</ul>`;
}

function side(label: string, rollout: Scored, other: Scored, most: number): Markup {
  const { answer, grades } = rollout;
  const tools = answer.steps.map(({ name }) => name).join(", ");
  return html`<div>
    <p class="label">${label} <span>met ${grades.filter(({ met }) => met).length} of ${grades.length}</span></p>
    ${tools && html`<p class="quiet">Called ${said(tools, CHARACTERS.label)}</p>`}
    ${passage(answer.text, most)}${misses(rollout, other)}
  </div>`;
}

export function beforeAndAfter({ before, after }: NonNullable<Evidence["example"]>, most: number): Markup {
  return html`<p class="label">Request</p>${passage(before.task.task_input, most / 2)}
    <div class="sides">${side("Before", before, after, most)}${side("After", after, before, most)}</div>`;
}

function taskView(holdout: Holdout, { task, number, trend, baseline, candidate }: RankedTask): Markup {
  const answers = tellingAnswers(holdout, task, trend === "worse" ? -1 : 1);
  const summary = html`<span class="number">${number}</span>
    <span class="request">${said(task.task_input, CHARACTERS.label)}</span>
    <span class="move ${trend}">${score(baseline)} → ${score(candidate)}</span>`;
  // A link to something inside a closed fold opens it.
  const body = html`<div id="task-${number}">
    ${answers && beforeAndAfter(answers, number <= FIRST_TASKS ? CHARACTERS.first : CHARACTERS.rest)}
    <p class="quiet">Task ${said(task.id, CHARACTERS.label)}</p>
  </div>`;
  return folded(summary, body, number <= (trend === "worse" ? REGRESSIONS_OPEN : 1));
}

export function answersSection(holdout: Holdout): Section {
  const tasks = tasksShown(holdout);
  const views = tasks.map((task) => taskView(holdout, task));
  const rest = views.slice(FIRST_TASKS);
  const leftOut = holdout.pairs.length - tasks.length;
  return {
    id: "answers",
    label: "Answers",
    heading: "Answers before and after",
    body:
      tasks.length > 0 &&
      html`<p class="quiet">
          ${tasks[0]?.trend === "worse" ? "The worst regressions come first, then the largest gains." : "No task got worse. The largest gains come first."}
          ${holdout.repeats > 1 && "Of a task's repeats, the two that differ most are shown."}
          graded.jsonl has every answer in full${leftOut > 0 && `, and ${counted(leftOut, "more task")}`}.
        </p>
        <div class="list tasks">${views.slice(0, FIRST_TASKS)}${rest.length > 0 && html`<details class="more"><summary>${counted(rest.length, "more task")}</summary>${rest}</details>`}</div>`,
  };
}
