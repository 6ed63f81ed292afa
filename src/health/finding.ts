import type { TriggerName } from "../reports/audit-record.ts";
import type { Thresholds } from "./thresholds.ts";
import type { Use } from "./use.ts";

/** Something that a user asked a skill to do, and it cannot. */
export interface FeatureRequest {
  text: string;
  at: number;
}

/** A trigger that tripped. */
export interface Finding {
  trigger: TriggerName;
  /** The evidence, for a person. It may quote a conversation, so it never goes to a model. */
  summary: string;
  /** The uses that it rests on. */
  uses: Use[];
  /** For a dead source: the link, as the skill spells it. */
  link?: string;
  /** For a feature request: each one that is open. */
  requests?: FeatureRequest[];
  /** A record tripped it, and it has waited for an audit since. */
  queued?: boolean;
  /** It may be chance, so it is reported, and neither makes the skill sick nor is paid for. */
  isolated?: boolean;
}

/** What the triggers on use look at. */
export interface Evidence {
  /** The judged uses within the window, oldest first. */
  recent: Use[];
  /** Those and earlier ones: a weekly job's third failure in a row began before the window did. */
  all: Use[];
  thresholds: Thresholds;
}

/** The items at the end of a list that all pass. */
export const lastRun = <T>(items: T[], passes: (item: T) => boolean): T[] =>
  items.slice(items.findLastIndex((item) => !passes(item)) + 1);

export const largest = <T>(lists: T[][]): T[] =>
  lists.reduce((most, list) => (list.length > most.length ? list : most), []);
