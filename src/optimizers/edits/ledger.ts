import type { Task } from "../../core/task.ts";
import type { Evidence } from "../../reports/run-record.ts";
import { type Attempt, isScored, type Scored, versionKey } from "../../scoring/evaluate.ts";
import { tally } from "../../scoring/tally.ts";
import { applyEdits } from "../../skills/edits.ts";
import type { Edit } from "../../skills/skill.ts";
import type { Search } from "../search.ts";

/** How far an edit's lost answers may outnumber its scored ones. */
const LOST = { times: 2, more: 2 };

/** One answer to ask for: a training task, and the edits to make to the skill. */
export interface Order {
  task: Task;
  edits: Edit[];
}

export interface Trial {
  edits: Edit[];
  rollout: Scored;
}

/** Every answer of the search. */
export class Ledger {
  readonly trials: Trial[] = [];
  /** Those whose answers were lost too. */
  readonly orders: Order[] = [];
  private readonly repeats = new Map<string, number>();
  private readonly search: Search;

  constructor(search: Search) {
    this.search = search;
  }

  private attemptFor({ task, edits }: Order): Attempt {
    const { text: skillText, files } = applyEdits(this.search.skill, edits);
    const key = `${versionKey({ skillText, files })}/${task.id}`;
    const repeat = this.repeats.get(key) ?? 0;
    this.repeats.set(key, repeat + 1);
    return { skillText, files, task, sample: `train/${repeat}` };
  }

  /** Runs the orders all at once, each as a new draw. */
  async run(orders: Order[]): Promise<void> {
    const rollouts = await this.search.evaluate(orders.map((order) => this.attemptFor(order)));
    this.orders.push(...orders);
    for (const [index, { edits }] of orders.entries()) {
      const rollout = rollouts[index];
      if (isScored(rollout)) this.trials.push({ edits, rollout });
    }
  }

  /** A lost answer changes no belief, so an edit that keeps losing them would be tested for ever. */
  losesAnswers(edit: Edit): boolean {
    const having = (some: Pick<Order, "edits">[]): number => some.filter(({ edits }) => edits.includes(edit)).length;
    const scored = having(this.trials);
    return having(this.orders) - scored > LOST.more + LOST.times * scored;
  }

  /** Plain counts on these criteria, leaving out the answers that ran with a rival, which would blur them. */
  evidenceFor(edit: Edit, criteria: string[], rivals: Edit[]): Evidence {
    const clean = this.trials.filter(({ edits }) => edits.includes(edit) || !edits.some((it) => rivals.includes(it)));
    const arm = (has: boolean): Scored[] =>
      clean.filter(({ edits }) => edits.includes(edit) === has).map(({ rollout }) => rollout);
    const [without, having] = [arm(false), arm(true)];
    const example = without
      .flatMap((before) => having.filter(({ task }) => task === before.task).map((after) => ({ before, after })))
      .find(({ before, after }) => tally([after], criteria).met > tally([before], criteria).met);
    return { criteria, without: tally(without, criteria), with: tally(having, criteria), ...(example && { example }) };
  }
}
