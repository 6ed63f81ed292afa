import { DAY } from "../core/time.ts";
import type { ConversationSummary, ToolSummary, TurnSummary } from "../sessions/conversation.ts";
import { isOutageText, isSilent, resultFlaw } from "./results.ts";

/** One use of a skill, and how it went. Every figure and trigger is derived from these. */
export interface Use {
  /** Unix milliseconds. */
  at: number;
  /** `outage` is the model provider's failure; `unknown` was interrupted, or its end is not on record. */
  outcome: "completed" | "failed" | "outage" | "unknown";
  /** What a failed use ended on. */
  error?: string;
  /** The scheduled job that made it. */
  job?: string;
  seconds?: number;
  tools: ToolSummary[];
  /** The user's complaint about it. */
  correction?: string;
  /** What is wrong with a completed use's result. */
  flaw?: "empty" | "malformed";
  /** From 0 to 1, where someone recorded one. */
  score?: number;
  /** The job had nothing to report. */
  silent?: boolean;
}

/** A scheduled run with no answer may still be under way for this long. */
const STILL_RUNNING_MS = DAY / 24;

/** Only these say anything about the skill. */
export const isJudged = ({ outcome }: Use): boolean => outcome === "completed" || outcome === "failed";

export const isEffective = (use: Use): boolean => use.outcome === "completed" && !use.flaw && !use.correction;

export const between = (uses: Use[], from: number, to: number = Number.POSITIVE_INFINITY): Use[] =>
  uses.filter(({ at }) => at >= from && at < to);

function endOf({ failure, answer, tools }: TurnSummary, ended: boolean): Pick<Use, "outcome" | "error" | "flaw"> {
  if (failure?.kind === "interrupted") return { outcome: "unknown" };
  const error = failure?.message ?? tools.at(-1)?.error;
  if (failure?.kind === "provider" || isOutageText(answer) || isOutageText(error ?? "")) return { outcome: "outage" };
  if (error !== undefined) return { outcome: "failed", error };
  return answer || ended ? { outcome: "completed", flaw: resultFlaw(answer) } : { outcome: "unknown" };
}

/** The use that a conversation's turn made of its skills. `at` dates it. */
export function useInTurn(conversation: ConversationSummary, index: number, at: number, now: number): Use | undefined {
  const { job, path, turns } = conversation;
  const [turn, next] = [turns[index], turns[index + 1]];
  if (!turn || turn.copy) return undefined;
  const correction = next?.correction ? next.request : undefined;
  // A person may close a terminal before the answer; a job cannot. A job's output file is written when it ends.
  const ended = job ? path.endsWith(".md") || now - at > STILL_RUNNING_MS : correction !== undefined;
  return {
    at,
    job,
    seconds: turn.seconds,
    tools: turn.tools,
    correction,
    silent: job !== undefined && isSilent(turn.answer),
    ...endOf(turn, ended),
  };
}
