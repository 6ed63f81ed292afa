import type { Task } from "../../core/task.ts";
import { isScored, type Rollout, type Scored } from "../../scoring/evaluate.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Search } from "../search.ts";

/** One answer to a training task; `repeat` tells draws of the same task apart. */
export interface Draw {
  task: Task;
  repeat: number;
}

/** Draws wanted from the baseline with `edits` applied. */
export interface Order {
  edits: Edit[];
  draws: Draw[];
}

export const firstDraws = (tasks: Task[]): Draw[] => tasks.map((task) => ({ task, repeat: 0 }));

const keyOf = ({ task, repeat }: Draw): string => `${repeat}/${task.id}`;

/** Every rollout of the search, by the text it ran, so that none is run twice. */
export class Ledger {
  private readonly byText = new Map<string, Map<string, Rollout>>();
  private readonly search: Search;

  constructor(search: Search) {
    this.search = search;
  }

  textOf(edits: Edit[]): string {
    return applyEdits(this.search.skill, edits).text;
  }

  private rolloutsOf(text: string): Map<string, Rollout> {
    const rollouts = this.byText.get(text) ?? new Map<string, Rollout>();
    this.byText.set(text, rollouts);
    return rollouts;
  }

  /** Runs, all at once, the draws that have not been run yet. */
  async fill(orders: Order[]): Promise<void> {
    const wanted = new Map<string, Map<string, Draw>>();
    for (const { edits, draws } of orders) {
      const text = this.textOf(edits);
      const missing = draws.filter((draw) => !this.rolloutsOf(text).has(keyOf(draw)));
      wanted.set(text, new Map([...(wanted.get(text) ?? []), ...missing.map((draw) => [keyOf(draw), draw] as const)]));
    }
    const attempts = [...wanted].flatMap(([skillText, draws]) =>
      [...draws].map(([key, { task, repeat }]) => ({ skillText, task, sample: `train/${repeat}`, key })),
    );
    const rollouts = await this.search.evaluate(attempts);
    for (const [index, { skillText, key }] of attempts.entries()) {
      const rollout = rollouts[index];
      if (rollout) this.rolloutsOf(skillText).set(key, rollout);
    }
  }

  /** The graded rollouts among these draws. */
  scored({ edits, draws }: Order): Scored[] {
    const rollouts = this.rolloutsOf(this.textOf(edits));
    return draws.map((draw) => rollouts.get(keyOf(draw))).filter(isScored);
  }
}
