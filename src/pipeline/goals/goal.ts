import type { Task } from "../../core/task.ts";
import type { TaskPlan } from "../../datasets/task-plan.ts";
import type { Model } from "../../models/chat.ts";
import type { Candidate, Optimizer, Search } from "../../optimizers/search.ts";
import type { GoalAccount } from "../../reports/goals/account.ts";
import type { Holdout, RunRecord } from "../../reports/run-record.ts";
import type { Runner } from "../../scoring/runner.ts";
import type { HoldoutDesign } from "../allowance.ts";
import type { TaskContext } from "../task-source.ts";

/** What a holdout of the planned size can show. */
export interface Outlook {
  /** False when no result on it could be `improved`. */
  provable: boolean;
  /** The smallest true gain in score that it should detect; null when it cannot, or the goal seeks none. */
  detectableGain: number | null;
  /** When provable, a clause that follows "Holdout"; otherwise a warning. */
  statement: string;
}

/** All that differs from one `--goal` to another. */
export interface Goal {
  /** What it may change, where that is not the skill's body and files. */
  scope?: string;
  planTasks(context: TaskContext): Promise<TaskPlan>;
  /** Answers the tasks in place of the skill, in one call of about this size. */
  standIn?: { runner(model: Model): Runner; promptTokens: number; answerTokens: number };
  optimize: Optimizer;
  /** The graded answers that its search usually takes, where they differ from those of a search for quality. */
  searchAnswers?(trainTasks: number): number;
  choose(search: Search, finalists: Candidate[]): Promise<Candidate | undefined>;
  /** `tasks` are those that the search may see. */
  constraints(tasks: Task[]): Search["faultsOf"];
  /** How many of the answers that the cap affords are kept from the search. */
  reserve(affordable: number, holdoutTasks: number): number;
  design(affordable: number, holdoutTasks: number): HoldoutDesign;
  outlook(design: HoldoutDesign, criteria: number, comparisons: number): Outlook;
  /** The holdout with this goal's verdict on it. */
  conclude(holdout: Holdout): Holdout;
  /** The goal's own words and figures; null when the scores say it all. */
  account(record: RunRecord): GoalAccount | null;
}
