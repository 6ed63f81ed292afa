import { criteriaOf, type Task } from "../../core/task.ts";

const TASKS_A_CRITERION = 2;
const FEWEST_TASKS = 6;

export const bearsOn = (task: Task, criteria: string[]): boolean =>
  criteriaOf(task).some(({ id }) => criteria.includes(id));

/** Up to `most` tasks from the pool, as few as show each criterion several times. */
export function choosePanel(pool: Task[], most: number): Task[] {
  const seen = new Map<string, number>();
  const worth = (task: Task): number =>
    criteriaOf(task).reduce((total, { id }) => total + Math.max(0, TASKS_A_CRITERION - (seen.get(id) ?? 0)), 0);
  const left = new Set(pool);
  const panel: Task[] = [];
  while (panel.length < most && left.size > 0) {
    const best = [...left].reduce((a, b) => (worth(b) > worth(a) ? b : a));
    if (worth(best) === 0 && panel.length >= FEWEST_TASKS) break;
    for (const { id } of criteriaOf(best)) seen.set(id, (seen.get(id) ?? 0) + 1);
    left.delete(best);
    panel.push(best);
  }
  return panel;
}
