import { excerpt } from "../../core/excerpt.ts";
import { literally } from "../../core/pattern.ts";
import { type Criterion, criteriaOf, type Task } from "../../core/task.ts";
import { describeCriterion } from "../../scoring/grade.ts";
import { requestInContext } from "../../scoring/request.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Failure } from "../feedback.ts";
import type { Search } from "../search.ts";
import type { Brief } from "./proposer.ts";

const LABELS_SHOWN = 3;
/** The calls that ask only for a rule about the form of a label. Later ones ask for each label's own rule too. */
const CALLS_FOR_FORM = 2;
export const BLANK = "___";
const FIGURE = /\w*\d\w*/g;

/** Meet a check, call a tool, give a value that differs between tasks, choose one label, or give a label and no more. */
export type Kind = "check" | "tool" | "value" | "label" | "form";

/** One rule to ask for. */
export interface Need extends Pick<Edit, "fixes" | "reason"> {
  kind: Kind;
  /** What the rule may repeat. */
  statement: string;
  prompt: string;
}

/** Whole words only, so that "50" does not hold "5". */
const patternOf = (value: string): RegExp => new RegExp(`(?<![a-z\\d])${literally(value)}(?![a-z\\d])`, "gi");

export const holds = (text: string, value: string): boolean => patternOf(value).test(text);

const blanked = (text: string, values: string[]): string =>
  values.reduce((rest, value) => rest.replace(patternOf(value), BLANK), text);

const criterionOf = (task: Task, id: string): Criterion | undefined => criteriaOf(task).find((it) => it.id === id);

const exactAnswerOf = (criterion?: Criterion): string[] =>
  criterion?.check?.op === "equals" ? [criterion.check.arg.trim()] : [];

/** Where a right answer can have found its facts. */
const sourcesOf = (task: Task): string[] => [
  ...(task.tools ?? []).flatMap(({ calls }) => calls.map(({ result }) => result)),
  requestInContext(task),
];

const jobOf = ({ skill }: Search): string => `Job: ${excerpt(skill.description || skill.text, 300)}`;

/** The values in a task's criterion that are its own answer: it supplies them, or the same criterion has others elsewhere. */
function ownValuesOf({ skill, train }: Search, task: Task, criterion: Criterion): string[] {
  const { id, check } = criterion;
  const statement = describeCriterion(criterion);
  const others = train.flatMap((other) => (other.id === task.id ? [] : (criterionOf(other, id) ?? [])));
  const wanted = check?.op === "contains" || check?.op === "equals" ? [check.arg] : [];
  return [...wanted, ...(statement.match(FIGURE) ?? [])].filter((value) => {
    if (!holds(statement, value) || holds(skill.text, value)) return false;
    const sharing = others.filter((other) => holds(describeCriterion(other), value)).length;
    if (sharing > 0 && sharing === others.length) return false;
    return sourcesOf(task).some((source) => holds(source, value)) || (sharing === 0 && others.length > 0);
  });
}

function needOf(search: Search, { criterion: id, failed, of }: Failure, attempt: number): Need[] {
  const task = failed[attempt % failed.length]?.task;
  const criterion = task && criterionOf(task, id);
  if (!criterion) return [];
  const own = ownValuesOf(search, task, criterion);
  const statement = blanked(describeCriterion(criterion), own);
  const need = { statement, fixes: [id], reason: `${failed.length} of ${of} answers failed: ${statement}` };
  if (own.length > 0) {
    // A model that has seen the value writes it into the rule.
    const source = sourcesOf(task).find((text) => own.some((value) => holds(text, value))) ?? task.task_input;
    const prompt = `${jobOf(search)}\nSource: ${excerpt(blanked(source, own), 300)}\nCheck: ${statement}`;
    return [{ ...need, kind: "value", prompt }];
  }
  if (search.train.every((other) => criteriaOf(other).map(describeCriterion).includes(statement)))
    return [{ ...need, kind: criterion.check?.op === "tool_called" ? "tool" : "check", prompt: `Check: ${statement}` }];
  // A check that only some tasks have needs a rule that says when it applies.
  const prompt = `Check: ${statement}\nRequest: ${excerpt(task.task_input, 300)}`;
  return [{ ...need, kind: criterion.check?.op === "equals" ? "label" : "check", prompt }];
}

/**
 * Where the skill names the labels and most failed answers are none of them, one cause lies behind every label's failures.
 * The answers are not shown, since a small model then writes its rule about the one that it sees.
 */
function formNeed(search: Search, { text, failures }: Brief): Need | undefined {
  const answers = search.train.flatMap((task) => criteriaOf(task).flatMap(exactAnswerOf));
  const labels = [...new Set(answers)].filter((answer) => holds(text, answer));
  const ofLabels = failures.filter(({ criterion, failed }) =>
    failed.some(({ task }) => exactAnswerOf(criterionOf(task, criterion)).some((answer) => labels.includes(answer))),
  );
  const given = ofLabels.flatMap(({ failed }) => failed.map(({ answer }) => answer.text.trim()));
  const misshapen = given.filter((answer) => !labels.includes(answer)).length;
  if (labels.length < 2 || misshapen <= given.length / 2) return undefined;
  const names = labels.slice(0, LABELS_SHOWN).map((label) => JSON.stringify(label));
  const statement = `The answer is one name alone, such as ${names.join(", ")}`;
  return {
    kind: "form",
    statement,
    prompt: `${jobOf(search)}\nCheck: ${statement}`,
    fixes: ofLabels.map(({ criterion }) => criterion),
    reason: `${misshapen} of ${given.length} failed answers were not a label alone.`,
  };
}

/** The rules that these failures call for, one for each cause. */
export function needsOf(search: Search, brief: Brief): Need[] {
  const { failures, attempt } = brief;
  const form = formNeed(search, brief);
  const covered = attempt <= CALLS_FOR_FORM ? (form?.fixes ?? []) : [];
  const others = failures.filter(({ criterion }) => !covered.includes(criterion));
  return [...(form ? [form] : []), ...others.flatMap((failure) => needOf(search, failure, attempt))];
}
