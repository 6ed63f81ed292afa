import type { Task } from "../core/task.ts";
import { LABEL_PREFIX } from "./dataset.ts";

const MAX_LABELS = 200;
/** A name and not a sentence: one short line of at most five words, with no closing mark. */
const LABEL = /^(?=.{1,60}$)(?:\S+ ){0,4}\S*[^\s.!。！]$/u;
const CHINESE_PROSE = /[，；]|\p{sc=Han}{13}/u;

/**
 * Where the answers are a few short labels that repeat, code can check them: no judge, and failures group by label.
 * Changes the tasks in place and returns the labels, or none if the answers are anything else.
 */
export function checkAnswersAsLabels(tasks: Task[]): string[] {
  const spellings = new Map<string, string>();
  for (const task of tasks) {
    const answer = task.expected_behavior ?? "";
    if (LABEL.test(answer) && !CHINESE_PROSE.test(answer) && !spellings.has(keyOf(task)))
      spellings.set(keyOf(task), answer);
  }
  if (spellings.size < 2 || spellings.size > Math.min(MAX_LABELS, tasks.length / 2)) return [];
  if (tasks.some((task) => task.criteria?.length || !spellings.has(keyOf(task)))) return [];

  for (const task of tasks) {
    const label = spellings.get(keyOf(task)) ?? "";
    task.criteria = [
      { id: `${LABEL_PREFIX}${label}`, text: `The answer is exactly "${label}"`, check: { op: "equals", arg: label } },
    ];
    delete task.expected_behavior;
  }
  return [...spellings.values()];
}

/** One label typed in another case or width, or with a full stop, is still that label. */
function keyOf({ expected_behavior: answer = "" }: Task): string {
  return answer
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[.。]$/, "");
}
