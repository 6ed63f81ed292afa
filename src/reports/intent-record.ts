import type { Interval } from "../scoring/statistics.ts";

export const INTENTS = ["repair", "optimize", "innovate", "explore"] as const;
export type IntentName = (typeof INTENTS)[number];

/** Why a run is made. It is in fixed words, so that it can go to the journal. */
export interface Reason {
  name: IntentName;
  /** Triggers' names, and `no_gain`. */
  signals: string[];
  why: string;
}

/** What a plan promises of its run. */
export interface IntentStatement extends Reason {
  /** What the run does because of its intent. */
  approach: string[];
  scope: string;
  validation: string[];
  stop: string[];
}

/** What the skill as it is did on training tasks, before a repair. */
export interface Reproduction {
  tasks: number;
  /** The criteria whose failure recurred. With none, the repair stopped. */
  failures: { criterion: string; statement: string; failed: number; of: number }[];
}

/** The holdout's criteria that the skill already met, task by task. */
export interface OrdinaryCheck {
  tasks: number;
  tasks_worse: number;
  baseline_score: number;
  evolved_score: number;
  interval: Interval;
  /** `shown` makes the verdict `regressed`, and `likely` keeps it from being `improved`. */
  harm: "none" | "likely" | "shown";
}

export interface IntentRecord extends IntentStatement {
  reproduction: Reproduction | null;
  /** Null when the intent asks for no such check, no holdout was run, or the skill met none of its criteria. */
  ordinary: OrdinaryCheck | null;
}

export const NOT_REPRODUCED = "the failure could not be reproduced";

/** The others change a skill for some requests, and must leave the rest as they were. */
export const checksOrdinary = ({ name }: Reason): boolean => name !== "optimize";
