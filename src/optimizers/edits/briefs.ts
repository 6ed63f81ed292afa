import { estimateTokens } from "../../core/tokens.ts";
import type { Scored } from "../../scoring/evaluate.ts";
import { examplesOf, type Failure } from "../feedback.ts";

export const TRIES = { least: 2, most: 4 };
const FAILURES_A_CALL = 3;
const MOST_CALLS_A_TRY = 4;
/** Each call sends the skill and its files again, so a try is divided only while those copies stay within this many tokens. */
const REPEATED_TOKENS = 1200;
/** Beside a long skill, more examples add little to a call's cost. */
const SKILL_TOKENS_AN_EXAMPLE = 400;

/** What one call is asked about. */
export interface Share {
  failures: Failure[];
  examples: Scored[];
}

/**
 * How many edits to ask for, for each failure. Alternatives are cheap to test side by side and another round is slow,
 * so it is enough that, if every second edit works, less than one failure should be left.
 */
export function triesFor(failures: number): number {
  return Math.min(TRIES.most, Math.max(TRIES.least, Math.floor(Math.log2(failures)) + 1));
}

/** A model writes one edit after another, so a try is quicker when its failures are divided among calls made side by side. */
export function callsFor(failures: number, skillText: string): number {
  const affordable = 1 + Math.floor(REPEATED_TOKENS / estimateTokens(skillText));
  return Math.min(MOST_CALLS_A_TRY, affordable, Math.ceil(failures / FAILURES_A_CALL));
}

/** Divides failures among calls, and shows each call answers that the others have seen least. */
export class Briefs {
  private readonly shown: Scored[] = [];

  sharesOf(failures: Failure[], calls: number, skillText: string): Share[] {
    if (calls === 0) return [];
    // Failures that one answer shows go together.
    const [first] = examplesOf(failures, 1, this.shown);
    const shows = ({ failed }: Failure): number => Number(failed.some((rollout) => rollout === first));
    const rest = failures.toSorted((a, b) => shows(b) - shows(a));
    const own = rest.splice(0, Math.ceil(failures.length / calls));
    const wanted = Math.max(
      Math.round(own.length / FAILURES_A_CALL),
      Math.ceil(estimateTokens(skillText) / SKILL_TOKENS_AN_EXAMPLE),
    );
    const examples = examplesOf(own, wanted, this.shown);
    this.shown.push(...examples);
    return [{ failures: own, examples }, ...this.sharesOf(rest, calls - 1, skillText)];
  }
}
