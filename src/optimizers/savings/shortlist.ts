import { excerpt } from "../../core/excerpt.ts";
import { criteriaOf, type Task } from "../../core/task.ts";
import { percent } from "../../reports/format.ts";
import type { RejectedEdit } from "../../reports/run-record.ts";
import { isScored, type Rollout } from "../../scoring/evaluate.ts";
import { describeCriterion } from "../../scoring/grade.ts";
import { type Arms, COSTS, type CostName, savingsIn } from "../../scoring/saving.ts";
import { mean, sum } from "../../scoring/statistics.ts";
import type { Search } from "../search.ts";
import { type Cut, keepingDetail, tokensRemoved, whyUnusable } from "./cut.ts";
import { culpritOf, type Symptom, straySymptoms, widespreadSymptoms } from "./harm.ts";
import { Trials } from "./trials.ts";

/** The tasks on which a cut that is not plainly a saving has to show one by itself. */
const SOLO_TASKS = 12;
const LEAST_SOLO_SAVING = 0.02;

/** A mean saving with its standard error. */
interface Saving {
  share: number;
  error: number;
}

function whyHarmful({ criterion, tasks }: Symptom): string {
  const failed = tasks.flatMap(criteriaOf).find(({ id }) => id === criterion);
  return `with it, answers failed: ${excerpt(failed ? describeCriterion(failed) : criterion, 160)}`;
}

/** Reading a file takes one more turn, which sends the whole prompt again. Not reading it saves its text on each turn. */
function isReadTooOften(file: string, cuts: Cut[], rollouts: Rollout[]): boolean {
  const removed = sum(cuts.filter(({ moved }) => moved?.file === file).map(tokensRemoved));
  const balance = rollouts.filter(isScored).map(({ answer: { steps, tokens } }) => {
    const turns = steps.length + 1;
    return steps.some((step) => step.arguments.includes(file)) ? -(tokens ?? 0) / turns : removed * turns;
  });
  return sum(balance) < 0;
}

/** The cuts that have saved without costing quality so far, and the tests that a new one must pass to join them. */
export class Shortlist {
  kept: Cut[] = [];
  readonly rejected: RejectedEdit[] = [];
  readonly trials: Trials;
  private readonly search: Search;
  private readonly cost: CostName;

  constructor(search: Search, cost: CostName) {
    this.search = search;
    this.cost = cost;
    this.trials = new Trials(search);
  }

  savingIn(arms: Arms): Saving {
    const savings = savingsIn(arms, COSTS[this.cost]);
    const share = mean(savings) ?? 0;
    return {
      share,
      error: Math.sqrt(sum(savings.map((each) => (each - share) ** 2))) / Math.max(1, savings.length - 1),
    };
  }

  async consider(proposals: Cut[], panel: Task[]): Promise<void> {
    await this.admit(await this.promising(this.screened(proposals), panel.slice(0, SOLO_TASKS)), panel);
  }

  /** Tests what is kept on other tasks, and drops what harms those. */
  async recheck(tasks: Task[]): Promise<void> {
    await this.harmless(this.kept, tasks);
  }

  private reject(cut: Cut, why: string): void {
    this.rejected.push({ edit: cut.edit, why });
    this.kept = this.kept.filter((other) => other !== cut);
  }

  /** The free checks. */
  private screened(proposals: Cut[]): Cut[] {
    const passed: Cut[] = [];
    for (const proposal of proposals) {
      const { find, replace } = proposal.edit;
      if (this.rejected.some(({ edit }) => edit.find === find && edit.replace === replace)) continue;
      const others = [...this.kept, ...passed];
      const cut = keepingDetail(this.search, others, proposal);
      const why = "why" in cut ? cut.why : whyUnusable(this.search, [...others, cut]);
      if (why) this.reject(proposal, why);
      else if ("edit" in cut) passed.push(cut);
    }
    return passed;
  }

  /** Fewer tokens in the skill is a saving on its face. Any other cut has to show one alone. */
  private async promising(cuts: Cut[], tasks: Task[]): Promise<Cut[]> {
    const doubtful = cuts.filter((cut) => this.cost !== "tokens" || tokensRemoved(cut) <= 0);
    const sets = doubtful.map((cut) => [...this.kept, cut]);
    const [baseline = [], ...arms] = await this.trials.run([this.kept, ...sets], tasks);
    const idle = doubtful.filter((_, index) => {
      const { share, error } = this.savingIn({ baseline, candidate: arms[index] ?? [] });
      return share < Math.max(LEAST_SOLO_SAVING, 1.3 * error);
    });
    for (const cut of idle) this.reject(cut, "it saved nothing that could be told from chance");
    return cuts.filter((cut) => !idle.includes(cut));
  }

  /** Tests the cuts all at once, and in halves only when together they cost more than they save. */
  private async admit(cuts: Cut[], panel: Task[]): Promise<void> {
    if (cuts.length === 0) return;
    const survivors = await this.harmless(this.applicable([...this.kept, ...cuts]), panel);
    const added = survivors.filter((cut) => cuts.includes(cut));
    const { share, error } = this.savingIn(await this.trials.compare(this.kept, survivors, panel));
    const [only] = added;
    if (!only || share + error >= 0) this.kept = survivors;
    else if (added.length === 1) this.reject(only, `with it, tasks took ${percent(-share)} more`);
    else {
      const half = Math.ceil(added.length / 2);
      await this.admit(added.slice(0, half), panel);
      await this.admit(added.slice(half), panel);
    }
  }

  /** A cut may rest on an earlier one, and then goes with it. */
  private applicable(cuts: Cut[]): Cut[] {
    if (!whyUnusable(this.search, cuts)) return cuts;
    const usable: Cut[] = [];
    for (const cut of cuts) {
      if (whyUnusable(this.search, [...usable, cut])) this.reject(cut, "it rested on an edit that was rejected");
      else usable.push(cut);
    }
    return usable;
  }

  /** What is left once a pass over the tasks drops nothing. Stray failures are mostly noise, so only one pass follows them up. */
  private async harmless(cuts: Cut[], tasks: Task[], isFirstPass = true): Promise<Cut[]> {
    if (cuts.length === 0) return cuts;
    const arms = await this.trials.compare([], cuts, tasks);
    let left = cuts;
    const drop = (cut: Cut, why: string): void => {
      this.reject(cut, why);
      left = this.applicable(left.filter((other) => other !== cut));
    };
    const strays = isFirstPass ? await straySymptoms(this.trials, cuts, arms) : [];
    for (const symptom of [...widespreadSymptoms(arms), ...strays]) {
      const culprit = await culpritOf(this.trials, left, symptom);
      if (culprit) drop(culprit, whyHarmful(symptom));
    }
    for (const cut of cuts) {
      if (cut.moved && left.includes(cut) && isReadTooOften(cut.moved.file, cuts, arms.candidate))
        drop(cut, "the file was read so often that moving the text cost more than it saved");
    }
    return left.length === cuts.length ? cuts : this.harmless(left, tasks, false);
  }
}
