import type { SplitName } from "../core/task.ts";
import type { Role, Usage } from "../models/chat.ts";
import type { Comparison } from "../scoring/comparison.ts";
import type { Attempt, Rollout, Scored } from "../scoring/evaluate.ts";
import type { Tally } from "../scoring/tally.ts";
import type { Edit, Fault, Skill, SkillFiles } from "../skills/skill.ts";
import type { ScriptRepair } from "./changed-files.ts";
import type { GoalAccount } from "./goals/account.ts";
import type { IntentRecord } from "./intent-record.ts";

export const VERDICTS = ["improved", "unproven", "unchanged", "regressed", "invalid"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const EVAL_SOURCES = ["synthetic", "golden", "sessiondb"] as const;
export type EvalSource = (typeof EVAL_SOURCES)[number];

/** How the criteria that an edit moved fared on training tasks, without it and with it. */
export interface Evidence {
  criteria: string[];
  without: Tally;
  with: Tally;
  example?: { before: Scored; after: Scored };
}

export interface KeptEdit {
  edit: Edit;
  evidence: Evidence;
}

export interface RejectedEdit {
  edit: Edit;
  why: string;
}

export interface Holdout extends Comparison {
  repeats: number;
  /** The cap left some of the holdout's tasks out. */
  cutByCap: boolean;
  arms: Record<"baseline" | "candidate" | "noSkill", Rollout[]>;
  /** Other candidates that these tasks had judged before. */
  earlierCandidates: number;
  /** Skills that share the error rate with this one, in an audit; 1 for a run by itself. */
  skillsCompared: number;
}

/** The chances at a win that share one error rate, this one included. */
export const comparisonsOf = (holdout: Pick<Holdout, "earlierCandidates" | "skillsCompared">): number =>
  (holdout.earlierCandidates + 1) * holdout.skillsCompared;

/** A score that the run saw, and all that it had used by then, cached replies included. */
export interface Milestone {
  stage: "search" | "holdout";
  label: string;
  score: number;
  tokens: number;
  cost: number | null;
  calls: number;
}

/** All that a finished run knows. The run folder and the journal entry are both written from it. */
export interface RunRecord {
  skill: Skill;
  evolvedText: string;
  /** The skill's other files that changed. */
  evolvedFiles: SkillFiles;
  scriptRepair?: ScriptRepair;
  /** Set when the two versions were given, so that nothing is proposed: what each is called. */
  compared?: { a: string; b: string };
  /** Set when the new text was drafted from requests, with no search: a skill of its own, or a section of this one. */
  draft?: "skill" | "section";
  verdict: Verdict;
  /** Null for a comparison. */
  intent: IntentRecord | null;
  startedAt: Date;
  seconds: number;
  seed: number;
  goal: string | undefined;
  /** A named goal's own words and figures. */
  account?: GoalAccount | null;
  optimizer: string;
  runner: string;
  models: Record<Role, string>;
  dataset: { source: EvalSource; path: string; sizes: Record<SplitName, number>; private: boolean; judged: boolean };
  search: { rounds: number; stopped: string; cutByCap: boolean; trainScore: number | null };
  /** The edits in `evolvedText`; none for a rewrite. */
  kept: KeptEdit[];
  rejected: RejectedEdit[];
  baselineFaults: Fault[];
  /** What made the candidate invalid: constraints, and the user's gate. */
  faults: Fault[];
  holdout: Holdout | null;
  /** Every answer graded before the holdout. */
  searchRollouts: { attempt: Attempt; rollout: Rollout }[];
  /** `used` includes replies from the cache; `paid` is what this run sent. */
  usage: { used: Usage; paid: Usage };
  trace: Milestone[];
  notices: string[];
}

export const isFailed = (verdict: Verdict): boolean => verdict === "regressed" || verdict === "invalid";
